import { skillSaying } from "../example-files.js";

import type { ValidationRule } from "../rule.js";

export const linkOutside: ValidationRule = {
  id: "link-outside",
  category: "advice",
  kinds: ["skill"],
  summary: "A link leaves the skill's folder.",
  explanation:
    "dotpack brings the file along. Other installers copy the skill's folder alone, and the link then leads nowhere.",
  examples: {
    valid: [skillSaying("See [the guide](https://example.com/guide).\n")],
    invalid: [skillSaying("See [the guide](../../docs/guide.md).\n")],
  },
  check({ links, placeName }) {
    const outside = links().filter(({ leaves, target }) => leaves && !target.startsWith(`../${placeName}/`));
    const [first] = outside;
    if (!first) return [];
    const others = outside.length > 1 ? `, and so do ${outside.length - 1} more` : "";
    const message = `The link to ${first.target} leaves the skill's folder${others}.`;
    const hint = "Copy the file into the folder, or link to it by URL.";
    return [{ message, hint, path: ["body"], offset: first.offset }];
  },
};
