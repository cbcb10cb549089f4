import { proseLines } from "../../formats/markdown.js";
import { memorySaying } from "../example-files.js";
import { FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";

const conflict = `${"<".repeat(7)} HEAD\nUse npm.\n${"=".repeat(7)}\nUse pnpm.\n${">".repeat(7)} topic\n`;

export const conflictMarker: ValidationRule = {
  id: "conflict-marker",
  category: "schema",
  kinds: [...FRONTMATTER_KINDS, "memory"],
  summary: "The file holds an unresolved merge conflict.",
  explanation: "The model is given both sides. Markers in a code fence are an illustration, and no finding.",
  examples: {
    valid: [memorySaying(`A conflict looks like this:\n\n\`\`\`\n${conflict}\`\`\`\n`)],
    invalid: [memorySaying(conflict)],
  },
  check({ document: { text } }) {
    if (!text.includes("<<<<<<<") && !text.includes(">>>>>>>")) return [];
    const markers = proseLines(text).filter((line) => /^(<{7}|>{7})( |$)/.test(line.text));
    const message = "This is a marker of an unresolved merge conflict.";
    // One finding for each conflict, and one for a closing marker that was left behind.
    return markers
      .filter((line, index) => line.text.startsWith("<") || !markers[index - 1]?.text.startsWith("<"))
      .map(({ start }) => ({ message, hint: "Keep one side, and remove the markers.", offset: start }));
  },
};
