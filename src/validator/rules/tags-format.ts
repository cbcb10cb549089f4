import { isTextList, textOf } from "../../model/fields.js";
import { skillWith } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";

export const tagsFormat: ValidationRule = {
  id: "tags-format",
  category: "advice",
  kinds: FRONTMATTER_KINDS,
  summary: "`tags` is not a list of distinct words.",
  explanation: "No host reads it, but catalogues expect a list of text.",
  yieldsTo: ["field-type"],
  examples: {
    valid: [skillWith("tags: [git, code review]")],
    invalid: [skillWith("tags: git, review"), skillWith("tags: [git, 3]"), skillWith("tags: [git, Git]")],
  },
  check({ fields: { tags }, violations }) {
    const hint = "Write it as in tags: [git, review].";
    const wrong = violations.find(
      ({ type, path, isWarning }) => type === "wrong-type" && isWarning && path[0] === "tags",
    );
    if (wrong) return [{ message: wrong.message, hint, path: wrong.path }];
    if (!isTextList(tags)) return [];
    const seen = new Set<string>();
    for (const [index, tag] of tags.entries()) {
      const [word, path] = [textOf(tag)?.toLowerCase(), ["tags", index]];
      if (!word) return [{ message: "A tag is empty.", hint, path }];
      if (seen.has(word)) return [{ message: `The tag "${tag}" is repeated.`, hint: "Keep one.", path }];
      seen.add(word);
    }
    return [];
  },
};
