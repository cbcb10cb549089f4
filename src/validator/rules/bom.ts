import { DESCRIPTION, frontmatter, skillText, skillWith } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

export const bom: ValidationRule = {
  id: "bom",
  category: "schema",
  severity: "warning",
  kinds: [...FRONTMATTER_KINDS, "hook", "mcp-server"],
  summary: "The file starts with a byte-order mark.",
  explanation: "Some editors add these three invisible bytes. Several hosts then fail to find the start of the file.",
  fixes: "Removes the mark.",
  explains: ["bom"],
  examples: { valid: [skillWith()], invalid: [skillText(`\uFEFF${frontmatter(["name: review", DESCRIPTION])}`)] },
  check: (subject) => findFaults(subject, "bom"),
};
