import { BOM } from "../../formats/text.js";
import { unique } from "../../model/collections.js";
import { skillSaying } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

/** Zero-width spaces, direction overrides and tags. Joiners and direction marks are left out: emoji and several scripts need them. */
const INVISIBLE = /[\u200B\u2060-\u2064\u202A-\u202E\u2066-\u2069\uFEFF\u{E0000}-\u{E007F}]/gu;
const MEANINGLESS = /[\u200B\u2060\uFEFF]/;
/** The flags of England, Scotland and Wales are spelled with tags. */
const FLAG = /\u{1F3F4}\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}/gu;

export const invisibleCharacter: ValidationRule = {
  id: "invisible-character",
  category: "advice",
  perFile: true,
  summary: "The file holds characters that a reader does not see and the model does.",
  explanation:
    "Zero-width characters break names and commands. Direction overrides and tag characters can make a file say something other than it shows. This is a check of characters only: dotpack does not detect malware or prompt injection.",
  fixes: "Removes zero-width spaces. Direction overrides and tags are left for a person to look at.",
  examples: {
    valid: [skillSaying("Ask the 👩‍💻 on call.\n")],
    invalid: [skillSaying("Run the\u200B tests.\n"), skillSaying("Run the tests.\u{E0068}\u{E0069}\n")],
  },
  check({ document: { text } }) {
    if (text.search(INVISIBLE) === -1) return [];
    const hits = [...text.replace(FLAG, (flag) => " ".repeat(flag.length)).matchAll(INVISIBLE)].filter(
      // A mark at the very start is a BOM, and a zero-width space before backticks keeps a nested fence open.
      ({ 0: character, index }) =>
        !(index === 0 && character === BOM) && !(character === "\u200B" && text.startsWith("```", index + 1)),
    );
    const [first] = hits;
    if (!first) return [];
    const codes = unique(hits.map(([character]) => `U+${character.codePointAt(0)?.toString(16).toUpperCase()}`));
    const isHarmless = hits.every(([character]) => MEANINGLESS.test(character));
    const what = hits.length === 1 ? "an invisible character" : `${hits.length} invisible characters`;
    const message = `The file has ${what}: ${codes.slice(0, 4).join(", ")}.`;
    const fix = isHarmless ? hits.map(({ index }) => ({ start: index, end: index + 1, text: "" })) : undefined;
    return [{ message, hint: "Remove them, unless you know why they are there.", offset: first.index, fix }];
  },
};
