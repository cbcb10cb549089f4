import { hookEntries } from "../../formats/config-entries.js";
import { unique } from "../../model/collections.js";
import { isFields } from "../../model/fields.js";
import { unknownChoice } from "../../model/suggest.js";
import { hookOn } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

export const unknownEvent: ValidationRule = {
  id: "unknown-event",
  category: "advice",
  kinds: ["hook", "skill", "agent"],
  summary: "A hook's event is not one that its host knows.",
  explanation: "The host loads the other hooks, and this one never runs. A guard then guards nothing.",
  explains: ["unknown-event"],
  yieldsTo: ["field-type"],
  examples: { valid: [hookOn("PreToolUse")], invalid: [hookOn("PreToolUsage"), hookOn("pretooluse")] },
  check({ kind, document, adapter, adapters }) {
    if (!isFields(document.fields.hooks)) return [];
    // A skill is for every host, whichever folder it lies in.
    const known = (kind === "skill" ? adapters : [adapter]).flatMap(
      (host) => host?.kinds.hook?.vocabulary?.events ?? [],
    );
    if (known.length === 0) return [];
    return unique(hookEntries(document).map(({ event }) => event))
      .filter((event) => !known.includes(event))
      .map((event) => {
        const { hint } = unknownChoice("event", event, unique(known))[1];
        const lacks = kind === "skill" ? "No host has the" : `${adapter?.label} has no`;
        return { message: `${lacks} event "${event}", so its hooks never run.`, hint, path: ["hooks", event] };
      });
  },
};
