import { skillText, skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";
import { findRepair } from "../shared-repairs.js";

export const frontmatterMissing: ValidationRule = {
  id: "frontmatter-missing",
  category: "schema",
  kinds: ["skill", "agent"],
  summary: "A skill or agent has no frontmatter.",
  explanation: "Hosts take the name and the description from the frontmatter, and most drop a file that has none.",
  fixes: "Adds frontmatter, with the name of the folder or file and a description from the body's first sentences.",
  explains: ["unreadable", "missing-field"],
  yieldsTo: ["empty-body"],
  examples: {
    valid: [skillWith()],
    invalid: [skillText("# Review\n\nUse when the user asks for a review of a change.\n")],
  },
  check(subject) {
    if (subject.document.status !== "none") return [];
    const hint = 'Start the file with "---", a name, a description and "---", each on a line of its own.';
    const message = "There is no frontmatter, so there is no name or description.";
    return [{ message, hint, fix: findRepair(subject, "name") }];
  },
};
