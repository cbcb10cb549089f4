import { expect, it } from "vitest";
import { markdownForm } from "../../src/formats/markdown-form.js";

const inList = (code: string) => `1. Do:\n\n   \`\`\`html\n   <!-- a -->\n   ${code}\n   \`\`\`\n`;

it.each([
  [inList('<p id="a">'), inList('<p\n     id="a"\n   >'), inList('<p id="b">')],
  ["```md  a\nx\n```\n", "```md a\nx\n```\n", "```md b\nx\n```\n"],
  ["- [X] done\n", "- [x] done\n", "- [ ] done\n"],
  ['```html\n<input id="a">\n```\n', '```html\n<input id="a" />\n```\n', '```html\n<input id="b" />\n```\n'],
])("%j keeps its form when it is formatted, and not when it is edited", (written, formatted, edited) => {
  expect([formatted, edited].map((text) => markdownForm(text, true) === markdownForm(written, true))).toEqual([
    true,
    false,
  ]);
});
