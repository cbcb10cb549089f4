import { DESCRIPTION, frontmatter, skillText } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

const sound = frontmatter(["name: review", DESCRIPTION]);

export const lineEnds: ValidationRule = {
  id: "line-ends",
  category: "schema",
  kinds: FRONTMATTER_KINDS,
  summary: "Lines end in a carriage return alone.",
  explanation: "To a host the whole file is then one line, with no frontmatter. LF and CRLF both work.",
  fixes: "Changes the line ends to LF.",
  explains: ["unreadable"],
  examples: { valid: [skillText(sound.replaceAll("\n", "\r\n"))], invalid: [skillText(sound.replaceAll("\n", "\r"))] },
  check: (subject) => findFaults(subject, "bare-cr"),
};
