import { entriesUnder, entryAt, under } from "../../sources/file-tree.js";
import { skillSaying } from "../example-files.js";

import type { Finding, ValidationRule } from "../rule.js";

export const linkMissing: ValidationRule = {
  id: "link-missing",
  category: "advice",
  kinds: ["skill"],
  summary: "A link points to a file that the skill does not have.",
  explanation:
    "The model follows the link and finds nothing. Links in code, in comments and with placeholders are not checked.",
  examples: {
    valid: [
      { ...skillSaying("See [the checklist](docs/checklist.md#top).\n"), "skills/review/docs/checklist.md": "# Top\n" },
      skillSaying("Write links as `[text](file.md)`.\n"),
      skillSaying("For example:\n\n    [text](file.md)\n"),
    ],
    invalid: [skillSaying("See [the checklist](docs/checklist.md).\n")],
  },
  check: ({ tree, folder, links }) =>
    links().flatMap(({ target, offset, leaves }): Finding[] => {
      const path = under(folder, target);
      if (leaves || entryAt(tree, path) || entriesUnder(tree, path).length > 0) return [];
      const otherCase = entriesUnder(tree, folder).find((entry) => entry.path.toLowerCase() === path.toLowerCase());
      const hint = otherCase
        ? `Did you mean ${otherCase.path.slice(-target.length)}? Case matters on Linux.`
        : "Add the file, or mend the link.";
      return [{ message: `The linked file ${target} does not exist.`, hint, path: ["body"], offset }];
    }),
};
