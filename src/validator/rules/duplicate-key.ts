import { skillWith } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

export const duplicateKey: ValidationRule = {
  id: "duplicate-key",
  category: "schema",
  kinds: FRONTMATTER_KINDS,
  summary: "A key is repeated in the frontmatter.",
  explanation: "YAML forbids it. Some hosts take the last value, and the others drop the file.",
  fixes: "Comments out the earlier one.",
  explains: ["duplicate-key"],
  examples: { valid: [skillWith("license: MIT")], invalid: [skillWith("license: MIT", "license: ISC")] },
  check: (subject) => findFaults(subject, "duplicate-key"),
};
