import { DotpackError } from "../model/error.js";
import { closesFence, fenceCloser, fenceMarksOf, type MarkdownLine, splitLines } from "./markdown-lines.js";
import { appendParagraph, removeParagraph } from "./paragraphs.js";
import { perFileText } from "./per-file-text.js";
import { BOM, detectLineEnd, positionAt, withLf } from "./text.js";

/** A stretch of a Markdown file that dotpack owns. `start` and `end` take in both markers. */
export interface Block {
  id: string;
  /** Between the markers, with LF line ends. */
  text: string;
  start: number;
  end: number;
}

const BLOCK_VERSION = 1;
const ANY_MARKER = /^\uFEFF?<!-- dotpack:(begin|end)\b/;
const BEGIN = /^\uFEFF?<!-- dotpack:begin v(\d+) (\S+) -->[ \t]*$/;

const endMarker = (id: string): string => `<!-- dotpack:end ${id} -->`;

/** The next line at or after `from` that may be a marker or a fence. */
function tellingLine(text: string, from: number): MarkdownLine | undefined {
  const telling = /(?<=^|\n)(?:\uFEFF?<!-- dotpack:|[ \t]*(?:```|~~~))[^\n]*/g;
  telling.lastIndex = from;
  const match = telling.exec(text);
  return match ? { text: match[0].replace(/\r$/, ""), start: match.index } : undefined;
}

const knownBlocks = perFileText(readBlocks);

/** A marker inside a code fence is text. One that is malformed or unbalanced is an error. */
export const findBlocks = (text: string, file: string): readonly Block[] =>
  text.includes("<!-- dotpack:") ? knownBlocks(file, text) : [];

/** It jumps over each block's text, since a file is read again for every block that goes into it. */
function readBlocks(file: string, text: string): Block[] {
  const blocks = new Map<string, Block>();
  const neverClosed = new Set<string>();
  const after = ({ start }: { start: number }) => tellingLine(text, start + 1);
  for (let line = tellingLine(text, 0); line; line = after(line)) {
    const marks = fenceMarksOf(line.text);
    if (marks && !neverClosed.has(marks)) {
      let closer = after(line);
      while (closer && !closesFence(closer.text, marks)) closer = after(closer);
      if (closer) line = closer;
      else neverClosed.add(marks);
    } else if (ANY_MARKER.test(line.text)) {
      const block = blockAt(line, text, file, blocks);
      blocks.set(block.id, block);
      line = { text: "", start: block.end - 1 };
    }
  }
  return [...blocks.values()];
}

function blockAt(line: MarkdownLine, text: string, file: string, earlier: ReadonlyMap<string, Block>): Block {
  const broken = (fault: string) =>
    new DotpackError("unreadable", `${file}:${positionAt(text, line.start).line}: this dotpack marker ${fault}.`, {
      hint: "Mend the pair of markers, or delete both with what is between them.",
    });
  const [, version, id] = BEGIN.exec(line.text) ?? [];
  if (!id) throw broken(line.text.includes(":end") ? "ends a block that never began" : "is malformed");
  if (Number(version) > BLOCK_VERSION) throw broken("was written by a newer dotpack");
  if (earlier.has(id)) throw broken("is repeated");
  // Text may follow the marker: in a file with no final newline, what the user appends lands on its line.
  const marker = `\n${endMarker(id)}`;
  const last = text.indexOf(marker, line.start);
  if (last === -1) throw broken("begins a block that never ends");
  const inner = text.slice(text.indexOf("\n", line.start) + 1, last + 1).replaceAll("\r\n", "\n");
  const start = line.start + (line.text.startsWith(BOM) ? 1 : 0);
  return { id, text: inner.slice(0, -1), start, end: last + marker.length };
}

/** Text as a block holds it. A space in front keeps a line that looks like the block's end from ending it. */
export const blockText = (id: string, text: string): string =>
  withLf(text)
    .replace(/^\n+/, "")
    .trimEnd()
    .replaceAll(new RegExp(`^(?=${endMarker(id).replace(/[^\w ]/g, "\\$&")})`, "gm"), " ");

/** Replaces the block where it stands, or adds it at the end. */
export function putBlock(text: string, file: string, id: string, content: string): string {
  const written = `<!-- dotpack:begin v${BLOCK_VERSION} ${id} -->\n${blockText(id, content)}\n${endMarker(id)}`;
  const old = findBlocks(text, file).find((block) => block.id === id);
  if (old) return text.slice(0, old.start) + written.replaceAll("\n", detectLineEnd(text)) + text.slice(old.end);
  const lines = splitLines(`${withoutBlocks(text, file)}\n${written}`);
  const closerOf = fenceCloser(lines);
  const firstOwnLine = lines.length - written.split("\n").length;
  for (let index = 0; index < firstOwnLine; index++) {
    const closer = closerOf(index) ?? index;
    if (closer >= firstOwnLine) {
      const message = `${file} has a code fence that is never closed, and it would swallow what is added.`;
      throw new DotpackError("unreadable", message, { hint: "Close the fence." });
    }
    index = closer;
  }
  return appendParagraph(text, written);
}

export function removeBlock(text: string, file: string, id: string): string {
  const block = findBlocks(text, file).find((one) => one.id === id);
  if (!block) return text;
  const gap = /^[ \t]*\S/.test(text.slice(block.end, block.end + 200)) ? detectLineEnd(text) : "";
  return removeParagraph(text.slice(0, block.end) + gap + text.slice(block.end), block.start, block.end);
}

/** The hand-written rest of a file. */
export function withoutBlocks(text: string, file: string): string {
  const blocks = findBlocks(text, file);
  const between = [...blocks, { start: text.length }].map(({ start }, at) => text.slice(blocks[at - 1]?.end, start));
  return between.reduce((kept, next) => removeParagraph(kept + next, kept.length, kept.length));
}
