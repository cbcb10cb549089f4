import { textOf } from "../../model/fields.js";
import { MAX_NAME_LENGTH } from "../../model/name.js";
import { DESCRIPTION, skillOf, skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";
import { findRepair } from "../shared-repairs.js";

export const nameLength: ValidationRule = {
  id: "name-length",
  category: "schema",
  kinds: ["skill", "agent"],
  summary: `The name is longer than ${MAX_NAME_LENGTH} characters.`,
  explanation: "That is the limit of the Agent Skills specification, and some hosts enforce it.",
  fixes: "Cuts the name to the limit.",
  explains: ["invalid-field"],
  examples: { valid: [skillWith()], invalid: [skillOf(`name: ${"very-".repeat(13)}long`, DESCRIPTION)] },
  check(subject) {
    const length = [...(textOf(subject.fields.name) ?? "")].length;
    if (length <= MAX_NAME_LENGTH) return [];
    const message = `The name has ${length} characters, and the limit is ${MAX_NAME_LENGTH}.`;
    const severity = subject.kind === "agent" ? "warning" : undefined;
    return [{ message, hint: "Shorten it.", path: ["name"], severity, fix: findRepair(subject, "name") }];
  },
};
