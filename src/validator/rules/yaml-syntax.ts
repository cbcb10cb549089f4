import { ruleWith, skillOf, skillWith } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

export const yamlSyntax: ValidationRule = {
  id: "yaml-syntax",
  category: "schema",
  severity: "warning",
  kinds: FRONTMATTER_KINDS,
  summary: "The frontmatter is not valid YAML, though its meaning is plain.",
  explanation:
    'The usual cause is ": " in a value without quotes. Some hosts guess what was meant and others drop the file. The unquoted `globs` of an `.mdc` rule are that format\'s own spelling, and are no finding.',
  fixes: "Quotes the value, adds the missing space, or turns tabs into spaces.",
  explains: ["unquoted-colon", "loose-yaml", "unreadable"],
  examples: {
    valid: [skillOf("name: review", 'description: "Use when: the user asks for a review."'), ruleWith("globs: *.sql")],
    invalid: [
      skillOf("name: review", "description: Use when: the user asks for a review."),
      skillWith("argument-hint: [file] [line]"),
    ],
  },
  check: (subject) => (subject.path.endsWith(".mdc") ? [] : findFaults(subject, "unquoted-colon", "loose-yaml")),
};
