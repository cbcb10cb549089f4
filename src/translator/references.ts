import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { proseLines } from "../formats/markdown-lines.js";
import { applyEdits } from "../formats/text.js";
import type { Output } from "../model/output.js";
import type { Resource } from "../model/resource.js";
import { withEdits } from "../package/repair.js";
import type { SourceDocument } from "../package/source-document.js";
import { fileNameOf, folderOf, under } from "../sources/file-tree.js";

export interface Moves {
  /** From each old path to the new one. A skill moves as its folder. */
  paths: ReadonlyMap<string, string>;
  /** Whether the project has this file. */
  exists(path: string): boolean;
}

export function moveOf({ kind, source }: Resource, outputs: readonly Output[]): [from: string, to: string][] {
  const main = outputs.find(({ path }) => fileNameOf(path) === "SKILL.md") ?? outputs[0];
  if (!main || main.type === "entry") return [];
  const from = main.path.startsWith("~/") && !source.path.startsWith("~/") ? `~/${source.path}` : source.path;
  const isFolder = kind === "skill" && fileNameOf(main.path) === "SKILL.md";
  return from === main.path ? [] : [isFolder ? [folderOf(from), folderOf(main.path)] : [from, main.path]];
}

function movePath(path: string, { paths }: Moves): string {
  for (let prefix = path; prefix !== ""; prefix = folderOf(prefix)) {
    const to = paths.get(prefix);
    if (to) return to + path.slice(prefix.length);
  }
  return path;
}

/** A Markdown link is relative to its file, so it changes when either end moves. */
function withLinksMoved(text: string, file: string, moves: Moves): string {
  const movedLink = (link: string) => {
    const target = posix.join(folderOf(file), link).replace(/\/$/, "");
    if (target.startsWith("..") || !moves.exists(target)) return link;
    const moved = posix.relative(`/${folderOf(movePath(file, moves))}`, `/${movePath(target, moves)}`);
    return moved === "" || moved === posix.normalize(link).replace(/\/$/, "") ? link : moved;
  };
  const edits = proseLines(text).flatMap((line) =>
    [...line.text.matchAll(/(?<=\]\()[\w.][\w./-]{0,250}(?=[)#])/g)].map(({ 0: link, index }) => {
      const start = line.start + index;
      return { start, end: start + link.length, text: movedLink(link) };
    }),
  );
  return applyEdits(text, edits);
}

/** Only a whole path is a mention: `.claude/skills/a` is not mentioned by `.claude/skills/ab` or `other/.claude/skills/a`. */
function withMentionsMoved(text: string, file: string, moves: Moves): string {
  if (moves.paths.size === 0) return text;
  return withLinksMoved(text, file, moves).replace(
    /(?<![\w./~-])(\.\/)?((?:~\/)?[\w.-]{1,255}(?:\/[\w.-]{1,255}){0,20})/g,
    (_, dot = "", written: string) => {
      const path = written.replace(/\.+$/, "");
      return dot + movePath(path, moves) + written.slice(path.length);
    },
  );
}

/** Only the body changes: a glob in the frontmatter names files, and does not mention them. */
export function foundWithMentionsMoved(found: SourceDocument, moves: Moves): SourceDocument {
  const { text, bodyOffset, format, readable } = found.document;
  if (!readable || found.kind === "hook" || found.kind === "mcp-server") return found;
  const start = format === "markdown" ? bodyOffset : 0;
  const moved = withMentionsMoved(text.slice(start), found.path, moves);
  return moved === text.slice(start) ? found : withEdits(found, [{ start, end: text.length, text: moved }]);
}

/** The texts that are not read from a document: a memory, and the pages that a skill bundles. */
export function resourceWithMentionsMoved(resource: Resource, moves: Moves): Resource {
  if (resource.kind === "memory")
    return { ...resource, content: withMentionsMoved(resource.content, resource.source.path, moves) };
  if (resource.kind !== "skill") return resource;
  const files = resource.files.map((file) => {
    const isPage = file.path.endsWith(".md") && isUtf8(file.bytes);
    return isPage
      ? {
          ...file,
          bytes: Buffer.from(
            withMentionsMoved(
              Buffer.from(file.bytes).toString(),
              under(folderOf(resource.source.path), file.path),
              moves,
            ),
          ),
        }
      : file;
  });
  return { ...resource, files };
}
