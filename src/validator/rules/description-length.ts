import { skillOf, skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

export const descriptionLength: ValidationRule = {
  id: "description-length",
  category: "schema",
  severity: "warning",
  kinds: ["skill"],
  summary: "A skill's description is longer than the schema's limit.",
  explanation:
    "The shipped limit is that of the Agent Skills specification, 1,024 characters. Hosts cut a longer one short, or drop the skill.",
  explains: ["invalid-field"],
  examples: {
    valid: [skillWith()],
    invalid: [skillOf("name: review", `description: Use it${", and again".repeat(95)}.`)],
  },
  check: ({ violations }) =>
    violations
      .filter(({ type, path }) => type === "too-long" && path[0] === "description")
      .map(({ message, path }) => ({ message, hint: "Say when to use it, and move the rest into the body.", path })),
};
