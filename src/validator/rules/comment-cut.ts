import { skillOf } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

export const commentCut: ValidationRule = {
  id: "comment-cut",
  category: "advice",
  kinds: FRONTMATTER_KINDS,
  summary: 'The description is cut short at " #".',
  explanation:
    "In a value without quotes, YAML takes the rest of the line for a comment. The file loads, and the model never sees those words.",
  fixes:
    "Quotes the whole line when the `#` is joined to a word, as in `#12`. With a space after it, it may be a real comment, and is left alone.",
  examples: {
    valid: [skillOf("name: review", 'description: "Use when the user names a ticket such as #12 for review."')],
    invalid: [skillOf("name: review", "description: Use when the user names a ticket such as #12 for review.")],
  },
  check: (subject) => findFaults(subject, "comment-cut"),
};
