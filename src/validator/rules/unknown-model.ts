import { textOf } from "../../model/fields.js";
import { agentWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

export const unknownModel: ValidationRule = {
  id: "unknown-model",
  category: "advice",
  kinds: ["skill", "agent", "command"],
  summary: "The model is not one that the file's host knows.",
  explanation:
    "The file loads, and the host sends the name to its API as it is, so the first call fails. Behind a gateway that has names of its own, turn this rule off.",
  examples: { valid: [agentWith("model: sonnet"), agentWith("model: inherit")], invalid: [agentWith("model: sonet")] },
  check({ fields, adapter, adapters, vocabulary, kind }) {
    const model = textOf(fields.model);
    if (!model) return [];
    const own = vocabulary.isModel ?? adapter?.kinds.agent?.vocabulary?.isModel;
    // A skill is for every host, but only the one that honours its `model` has a say.
    const isModel = kind === "skill" ? adapters[0]?.kinds.agent?.vocabulary?.isModel : own;
    if (!isModel || isModel(model)) return [];
    const hint = "Use one of the host's own models, or leave the key out to inherit the session's.";
    return [{ message: `"${model}" is not a known model for this ${kind}'s host.`, hint, path: ["model"] }];
  },
};
