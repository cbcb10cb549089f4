import { markdownLines } from "../formats/markdown.js";
import { withLf } from "../formats/text.js";

const DESCRIPTION_LENGTH = 300;
const SEARCHED = 16_000;

/** The name in a title such as `# SKILL: review`. */
export const liftName = (body: string): string | undefined =>
  /^\s*# +(?:skill|agent) *: *(\S.*)/i.exec(body.slice(0, SEARCHED))?.[1]?.trim();

/** The text under a `Description` heading, else the body's first sentences, else its title. */
export function liftDescription(body: string): string | undefined {
  const lines = markdownLines(withLf(body.slice(0, SEARCHED))).map(({ text, isCode }) => (isCode ? "" : text));
  const text = lines.join("\n").replace(/<!--[\s\S]*?(-->|$)/gm, "");
  const section = /^#{1,6} +description:? *\n([\s\S]*)/im.exec(text)?.[1];
  const paragraph = (section ?? text)
    .replace(/^(#{1,6}( .*)?|[-=*_]{3,})$/gm, "")
    .split(/\n\s*\n/)
    .find((block) => /[\p{L}\p{N}]/u.test(block));
  const prose = (paragraph ?? /^#{1,6} +(\S.*)/m.exec(text)?.[1])?.replace(/^\s*[>*-] /gm, "").replace(/\s+/g, " ");
  return prose && firstSentences(prose.trim());
}

function firstSentences(prose: string): string {
  if (prose.length <= DESCRIPTION_LENGTH) return prose;
  const head = [...prose].slice(0, DESCRIPTION_LENGTH).join("");
  return /^.*(?:[.!?](?= )|[。！？])/.exec(head)?.[0] ?? `${head.replace(/ \S*$/, "")}…`;
}
