import { skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

export const fieldValue: ValidationRule = {
  id: "field-value",
  category: "schema",
  severity: "warning",
  summary: "A value is outside what the schema allows for its field.",
  explanation:
    "`schema/<kind>.yaml` may give a field an `enum`, a `pattern` and a `max_length`. Such a file still installs wherever the host takes it.",
  explains: ["invalid-field"],
  yieldsTo: ["description-length", "name-length", "name-slug"],
  examples: {
    valid: [skillWith("createdAt: 2025-03-01", "updatedAt: 2025-04-02T09:30:00Z", "compatibility: Needs git.")],
    invalid: [skillWith("createdAt: yesterday"), skillWith(`compatibility: Needs git${", and more".repeat(50)}.`)],
  },
  check: ({ violations }) =>
    violations
      .filter(({ type }) => type === "bad-value" || type === "too-long")
      .map(({ message, hint, path }) => ({ message, hint, path })),
};
