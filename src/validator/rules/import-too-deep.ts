import { importChain } from "../example-files.js";
import { findImportDepth, importFindings } from "../import-problems.js";
import type { ValidationRule } from "../rule.js";

export const importTooDeep: ValidationRule = {
  id: "import-too-deep",
  category: "schema",
  kinds: ["memory"],
  summary: "Imports are nested deeper than hosts follow.",
  explanation:
    "Claude Code follows four levels of imports, and other hosts at least five. The text below that is lost.",
  examples: { valid: [importChain(4)], invalid: [importChain(6)] },
  check: (subject) =>
    importFindings(subject, "too-deep", (path) => ({
      message: `The import @${path} is more than ${findImportDepth(subject)} levels deep.`,
      hint: "Import it from a file nearer the top.",
    })),
};
