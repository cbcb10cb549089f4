import { skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

export const bundledFile: ValidationRule = {
  id: "bundled-file",
  category: "schema",
  kinds: ["skill", "hook", "mcp-server"],
  summary: "A file that travels with the resource cannot be installed.",
  explanation:
    "It is a link that leaves the source or leads nowhere, cannot be read, is past a limit, or has a name that is not safe on every system. The installer refuses the resource.",
  examples: {
    valid: [{ ...skillWith(), "skills/review/notes.md": "Notes\n" }],
    invalid: [{ ...skillWith(), "skills/review/notes.md": "Notes\n", "skills/review/Notes.md": "Other notes\n" }],
  },
  async check(subject) {
    const files = await subject.bundle();
    return Array.isArray(files) ? [] : [{ message: files.message, hint: files.hint }];
  },
};
