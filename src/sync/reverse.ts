import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import { readFrontmatter } from "../formats/frontmatter.js";
import { BOM, detectLineEnd, withoutBom } from "../formats/text.js";
import { folderOf } from "../sources/file-tree.js";
import { metadataComment } from "./instructions.js";
import type { Render } from "./render.js";

/** Lines `start` up to `end` of the old text become `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays([...before], [...after])) {
    if (added || removed) {
      if (hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
      const hunk = hunks.at(-1) as Hunk;
      if (added) hunk.lines = [...hunk.lines, ...value];
      else hunk.end += value.length;
    }
    if (!added) at += value.length;
  }
  return hunks;
}

/** Two insertions at one place have no right order, so they clash too. */
const clash = (a: Hunk, b: Hunk): boolean =>
  (a.start < b.end && b.start < a.end) || (a.start === b.start && a.start === a.end && b.start === b.end);

const bodyLines = (text: string): string[] => readFrontmatter(text).body.trimEnd().split("\n");

export type Promotion = { text: string } | { refusal: string };

/** `source`, the text of AGENTS.md, with the edits that turned `base`, the target's last render, into `edited`. */
export function promote(fresh: Render, base: string, edited: string, source: string): Promotion {
  const [before, ours, theirs] = [base, edited, fresh.text].map(bodyLines) as [string[], string[], string[]];
  const sourceHunks = hunksBetween(before, theirs);
  const edits = hunksBetween(before, ours).filter(
    (hunk) => !sourceHunks.some((other) => isDeepStrictEqual(hunk, other)),
  );
  const contested = edits.find((hunk) => sourceHunks.some((other) => clash(hunk, other)));
  const { file } = fresh.from;
  const quoted = ({ lines, start }: Hunk, from: string[]) =>
    `"${(lines.find(Boolean) ?? from[start] ?? "").slice(0, 60)}"`;
  if (contested)
    return { refusal: `It and ${file} both changed the lines at ${quoted(contested, before)}. Merge those by hand.` };

  const origins = traceOrigins(theirs, fresh);
  const inSource: Hunk[] = [];
  for (const hunk of edits) {
    const shift = sourceHunks
      .filter(({ end }) => end <= hunk.start)
      .reduce((sum, one) => sum + one.lines.length - (one.end - one.start), 0);
    const moved = toSource({ ...hunk, start: hunk.start + shift, end: hunk.end + shift }, theirs, origins, fresh);
    if (!moved)
      return {
        refusal: `The edit at ${quoted(hunk, before)} is in text that is not in ${file} itself, such as an import. Make it there.`,
      };
    inSource.push(...moved);
  }
  const header = promoteFrontmatter(fresh, base, edited);
  if (typeof header === "string") return { refusal: header };
  // Each line that is not edited keeps its own line end.
  const lineEnd = detectLineEnd(source);
  const lines = (withoutBom(source) + lineEnd).split(/(?<=\n|\r(?!\n))/);
  for (const { start, end, lines: added } of [...header, ...inSource].reverse().sort((a, b) => b.start - a.start)) {
    lines.splice(start, end - start, added.map((line) => line + lineEnd).join(""));
  }
  return { text: (source.startsWith(BOM) ? BOM : "") + lines.join("").replace(/\r?\n$/, "") };
}

/** For each line of a render, its line in AGENTS.md. A line that the render made up has none. */
function traceOrigins(rendered: readonly string[], { from, covers }: Render): (number | undefined)[] {
  const origins: (number | undefined)[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(
    covers.map((line) => from.lines[line] ?? ""),
    [...rendered],
  )) {
    if (!removed) for (const index of value.keys()) origins.push(added ? undefined : covers[at + index]);
    if (!added) at += value.length;
  }
  return origins;
}

function toSource(
  { start, end, lines }: Hunk,
  rendered: string[],
  origins: (number | undefined)[],
  fresh: Render,
): Hunk[] | undefined {
  const replaced = origins.slice(start, end);
  if (replaced.some((origin, index) => origin === undefined && rendered[start + index]?.trim())) return undefined;
  const removals = replaced.flatMap((origin) =>
    origin === undefined ? [] : [{ start: origin, end: origin + 1, lines: [] }],
  );
  const [first, ...others] = removals;
  if (first) return [{ ...first, lines }, ...others];
  const previous = origins[start - 1];
  const atEnd =
    end === rendered.length ? (fresh.covers.findLast((line) => fresh.from.lines[line]?.trim()) ?? -1) + 1 : undefined;
  const at = previous === undefined ? (origins[end] ?? (start === 0 ? fresh.covers[0] : atEnd)) : previous + 1;
  return at === undefined ? undefined : [{ start: at, end: at, lines }];
}

/** A rule's edited globs or description go into its scope comment. A string is a refusal. */
function promoteFrontmatter({ rule, from, path, text }: Render, base: string, edited: string): Hunk[] | string {
  const [before, ours, theirs] = [base, edited, text].map(readFrontmatter);
  if (!ours?.readable) return "Its frontmatter does not parse. Mend that first.";
  if (isDeepStrictEqual(before?.fields, ours.fields) || isDeepStrictEqual(theirs?.fields, ours.fields)) return [];
  if (!isDeepStrictEqual(before?.fields, theirs?.fields))
    return `It and ${from.file} both changed its metadata. Merge that by hand.`;
  const unit = { path, document: ours, name: "", at: [], fields: ours.fields, files: [] };
  const read = folderOf(from.file) === "" ? rule?.adapter.kinds.rule?.read?.(unit) : undefined;
  if (!rule || !read || !["always", "glob"].includes(read.activation))
    return `Its frontmatter changed. Make that change in the comments of ${from.file}.`;
  const { opening, name } = rule.section;
  const metadata = {
    name,
    description: read.description || undefined,
    globs: read.activation === "glob" ? read.globs : [],
    ext: read.ext,
  };
  return [{ start: opening.first, end: opening.last + 1, lines: [metadataComment("scope", metadata)] }];
}
