import { detectLineEnd } from "./text.js";

/** Adds lines at the end, after a blank line, so that `removeParagraph` gives back the same bytes. */
export function appendParagraph(text: string, paragraph: string): string {
  const lineEnd = detectLineEnd(text);
  const lines = paragraph.replaceAll("\n", lineEnd);
  if (text === "") return lines + lineEnd;
  const final = /\r?\n$/.exec(text.slice(-2))?.[0] ?? "";
  return text.slice(0, text.length - final.length) + lineEnd + lineEnd + lines + final;
}

/** Removes the lines from `start` to `end`, and the blank line that set them apart. */
export function removeParagraph(text: string, start: number, end: number): string {
  const [before, after] = [text.slice(0, start), text.slice(end)];
  if (before === "") return after.replace(/^(\r?\n){1,2}/, "");
  const gap = /(\r?\n){1,2}$/.exec(before.slice(-4))?.[0] ?? "";
  return before.slice(0, before.length - gap.length) + after;
}
