import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { readFrontmatter } from "../formats/frontmatter.js";
import { applyEdits } from "../formats/text.js";
import type { Output } from "../model/output.js";
import type { Resource } from "../model/resource.js";
import { findFileLinks } from "../package/links.js";
import { SKILL_FILE } from "../package/source-document.js";
import { fileNameOf, folderOf, under } from "../sources/file-tree.js";
import type { Destination, HostTranslation } from "./emit.js";

interface Places {
  /** From each path in the source to its path in the result. A skill moves as its folder. */
  moves: ReadonlyMap<string, string>;
  exists(path: string): boolean;
}

interface Translated {
  resource: Resource;
  hosts: HostTranslation[];
}

/** Points each link to a resource, and each mention of one, at the place that its translation was given. */
export function linkReferences<One extends Translated>(all: readonly One[], { inPlace }: Destination): readonly One[] {
  const moves = new Map(inPlace ? all.flatMap(findMove) : []);
  if (!inPlace || moves.size === 0) return all;
  const places = { moves, exists: inPlace.exists };
  return all.map((one) => ({
    ...one,
    hosts: one.hosts.map((own) =>
      own.refusal ? own : { ...own, outputs: linkOutputs(one.resource, own.outputs, places) },
    ),
  }));
}

const mainOutput = (outputs: readonly Output[]): Output | undefined =>
  outputs.findLast(({ path }) => fileNameOf(path) === SKILL_FILE) ?? outputs[0];

/** Hosts may share a copy, and one text cannot mention two places. So a path moves only where all hosts agree. */
function findMove({ resource: { kind, source }, hosts }: Translated): [from: string, to: string][] {
  const mains = hosts.map(({ outputs, refusal }) => (refusal ? undefined : mainOutput(outputs)));
  const [main] = mains;
  if (!main || kind === "hook" || kind === "mcp-server" || mains.some((other) => other?.path !== main.path)) return [];
  const from = main.path.startsWith("~/") && !source.path.startsWith("~/") ? `~/${source.path}` : source.path;
  const isFolder = kind === "skill" && fileNameOf(main.path) === SKILL_FILE;
  return from === main.path ? [] : [isFolder ? [folderOf(from), folderOf(main.path)] : [from, main.path]];
}

function linkOutputs({ kind, source }: Resource, outputs: Output[], places: Places): Output[] {
  const main = mainOutput(outputs);
  if (!main || kind === "hook" || kind === "mcp-server") return outputs;
  return outputs.map((output) => {
    const from =
      output === main ? source.path : under(folderOf(source.path), posix.relative(folderOf(main.path), output.path));
    if (output.type === "block") return { ...output, text: relink(output.text, from, places) };
    if (output.type !== "file" || !(output === main || output.path.endsWith(".md")) || !isUtf8(output.bytes))
      return output;
    const text = Buffer.from(output.bytes).toString();
    // Only the body changes: a glob in the frontmatter names files, and does not mention them.
    const { readable, bodyOffset } = readFrontmatter(text);
    const start = readable && output === main ? bodyOffset : 0;
    return { ...output, bytes: Buffer.from(text.slice(0, start) + relink(text.slice(start), from, places)) };
  });
}

function movePath(path: string, { moves }: Places): string {
  for (let prefix = path; prefix !== ""; prefix = folderOf(prefix)) {
    const to = moves.get(prefix);
    if (to) return to + path.slice(prefix.length);
  }
  return path;
}

const MENTION = /(?<![\w./~-])(\.\/)?((?:~\/)?[\w.-]{1,255}(?:\/[\w.-]{1,255}){0,20})/g;

/** `file` is where the text lay in the source. A link is relative to its file, so it changes when either end moves. */
function relink(text: string, file: string, places: Places): string {
  const links = findFileLinks(text).flatMap(({ url, offset, target }) => {
    const to = posix.join(folderOf(file), target);
    const [written = ""] = /^[\w./-]+(?=#|$)/.exec(url) ?? [];
    if (!written || !text.startsWith(written, offset) || to.startsWith("..") || !places.exists(to)) return [];
    const moved = posix.relative(`/${folderOf(movePath(file, places))}`, `/${movePath(to, places)}`);
    return moved === "" || moved === target ? [] : { start: offset, end: offset + written.length, text: moved };
  });
  // Only a whole path is a mention: `skills/a` is not mentioned by `skills/ab` or `other/skills/a`.
  return applyEdits(text, links).replace(MENTION, (_, dot = "", written: string) => {
    const path = written.replace(/\.+$/, "");
    return dot + movePath(path, places) + written.slice(path.length);
  });
}
