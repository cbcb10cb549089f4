import { posix } from "node:path";
import { writeFrontmatter } from "../formats/frontmatter.js";
import { globsUnder } from "../formats/globs.js";
import { type Inlined, MAX_IMPORT_DEPTH, protectMentions, rebaseImports, resolveImport } from "../formats/imports.js";
import { missingFence } from "../formats/markdown.js";
import { rebaseLinks } from "../formats/relative-links.js";
import type { Adapter } from "../model/adapter.js";
import { keysOnHost } from "../model/field-spec.js";
import { urnOf } from "../model/kind.js";
import { formatBytes } from "../model/limits.js";
import { slugify } from "../model/name.js";
import type { Rule } from "../model/resource.js";
import { fileNameOf, folderOf, under } from "../sources/file-tree.js";
import { type Destination, emit, targetFor } from "../translator/emit.js";
import { folderOfMemory } from "../translator/in-place.js";
import { scopeNote } from "../translator/rule.js";
import {
  type Instructions,
  type LineRange,
  type Metadata,
  metadataComment,
  type Section,
  within,
} from "./instructions.js";
import type { SyncTarget } from "./targets.js";

/** One target file as AGENTS.md gives it now, without its marker. */
export interface Render {
  path: string;
  text: string;
  from: Instructions;
  /** The lines of AGENTS.md that it was made from, in order. */
  covers: number[];
  /** Set for a rule that is one section. `keys` are the host's own for the schema's fields. */
  rule?: { section: Section; adapter: Adapter; keys: Readonly<Record<string, string>> };
  /** What it did to each line of AGENTS.md that it did not copy as it is. */
  adapt(text: string): string;
  /** Gives the links in its text as AGENTS.md would write them. */
  restore(text: string): string;
  warnings: string[];
  /** Why its host could not use it. */
  refusal?: string;
}

/**
 * What a target cannot express:
 *
 * | name         | dropped                            |
 * | description  | carried in a comment, and reported |
 * | globs        | stated in a line of text           |
 * | imports      | inlined, and reported              |
 * | unknown keys | carried                            |
 */
const WARNINGS = {
  description: "It has no place for a description, so that is carried in a comment.",
  imports: "It cannot import, so the imports are inlined.",
  mentions: "It is a copy, since its host takes a word that starts with @ for an import. Put those in backticks.",
};

/** What a render may know of the other files. */
export interface Project {
  inline(file: string, text: string): Inlined;
  isFile(path: string): boolean;
  /** How many levels of imports there are below a file. */
  depthOf(file: string): number;
  /** Whether a file holds somebody's work, which this run leaves where it is. */
  isKept(path: string): boolean;
  /** The folder from which the links in a file start. */
  folderOf(path: string): string;
  /** The scope, with nothing in it. */
  blank: Destination;
}

/**
 * The fewest files that give a target's host each piece of text once: none, an import, or a copy and its rules.
 * @param inFull Gives the copy and every section's rule regardless, which is how a copy that stands is judged.
 */
export function render(from: Instructions, target: SyncTarget, project: Project, inFull = false): Render[] {
  const folder = folderOfMemory(from.file);
  const { adapter, aside } = target;
  const rules = target.rulesFolder ? adapter : undefined;
  // Only a file that a host looks for in every folder can stand beside a nested AGENTS.md.
  const usual =
    folder === ""
      ? target.file
      : adapter && target.file && !target.file.includes("/")
        ? under(folder, target.file)
        : undefined;
  const file = usual && aside && !folder && !inFull && !project.isKept(usual) ? aside : usual;
  if (!file && !rules) return [];
  const asRules = rules ? from.sections.filter(({ metadata }) => metadata.globs[0] || (inFull && !folder)) : [];
  const openings = new Map(
    from.sections.flatMap((section) => linesIn(section.opening).map((line) => [line, section] as const)),
  );
  const isHome = project.blank.scope === "personal";
  const job = { from, target, project, openings, drops: (id: string) => isHome || Boolean(rules && /^rule:/.test(id)) };
  const inRules = new Set(asRules.flatMap(({ opening, last }) => linesIn({ first: opening.first, last: last + 1 })));
  const rest = bodyOf(
    job,
    [...from.lines.keys()].filter((line) => !inRules.has(line)),
  );
  const main = file
    ? [wholeFile(job, file, adapter, rest)]
    : rules && rest.text.trim()
      ? [ruleFile(job, rules, "agents", from.metadata, rest)]
      : [];
  const scoped = asRules.flatMap((section) => {
    const body = bodyOf(job, linesIn(section));
    if (!rules) return [];
    const keys = keysOnHost(project.blank.fieldSpecs?.("rule") ?? [], rules.id);
    return { ...ruleFile(job, rules, section.name, section.metadata, body), rule: { section, adapter: rules, keys } };
  });
  if (inFull) return [...main, ...scoped];
  if (target.readsSource) return target.areRulesListed ? scoped : [];
  const memory = adapter?.kinds.memory?.memory;
  // An import is all or nothing, and a host does not follow one out of its own folder in the home.
  const isWhole = scoped.length + from.metadata.globs.length === 0 && !from.installed.some(({ id }) => job.drops(id));
  if (!file || !memory?.hasImports || !isWhole || isHome) return [...main, ...scoped];
  // The import of AGENTS.md takes one of the levels that the host follows.
  if (project.depthOf(from.file) >= (memory.importDepth ?? MAX_IMPORT_DEPTH)) return [...main, ...scoped];
  const isMangled = memory.manglesMentions && guarded(project, from.file, rest.text) !== rest.text;
  return isMangled
    ? main.map((copy) => ({ ...copy, warnings: [...copy.warnings, WARNINGS.mentions] }))
    : [importFile(job, file)];
}

function importFile({ from, project }: Job, path: string): Render {
  const text = `@${posix.relative(`/${folderOf(path)}`, `/${from.file}`)}\n`;
  return { path, text, from, covers: [...from.lines.keys()], ...moving(project, from, path), warnings: [] };
}

function moving(project: Project, { file }: Instructions, path: string): Pick<Render, "adapt" | "restore"> {
  const [source, target] = [project.folderOf(file), project.folderOf(path)];
  return { adapt: (text) => rebaseLinks(text, source, target), restore: (text) => rebaseLinks(text, target, source) };
}

const guarded = ({ isFile }: Project, path: string, text: string): string =>
  protectMentions(text, (mention) => [resolveImport(path, mention)].some((file) => file && isFile(file)));

interface Job {
  from: Instructions;
  target: SyncTarget;
  project: Project;
  /** For each line of a scope comment, its section. */
  openings: ReadonlyMap<number, Section>;
  /** Whether the host has an installed block elsewhere: a rule in a file of its own, or anything in a home. */
  drops(blockId: string): boolean;
}

interface Body {
  text: string;
  covers: number[];
  warnings: string[];
}

const linesIn = ({ first, last }: LineRange): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** A section that stays in the text keeps its comments, less its name, and gains a line that states its globs. */
function bodyOf({ from, openings, drops }: Job, chosen: readonly number[]): Body {
  const body: Body = { text: "", covers: [], warnings: [] };
  const written: string[] = [];
  let follows = -1;
  for (const line of chosen) {
    const block = from.installed.find((one) => within(one, line));
    const isDropped = block && (line === block.first || line === block.last || drops(block.id));
    const ended = block?.last === line ? block : from.sections.find(({ last }) => last + 1 === line);
    // A fence that a scope or a block leaves open must not swallow what follows it.
    const fence = ended && missingFence(from.lines.slice(ended.first, line).join("\n"));
    if (fence && body.covers.length > 0 && within(ended, body.covers.at(-1) ?? -1)) written.push(fence);
    if (isDropped || (from.header && within(from.header, line))) continue;
    const section = openings.get(line);
    const text = from.lines[line] ?? "";
    // Where lines were left out, two blank ones would meet.
    const isSpare = text === "" && (written.length === 0 || (line !== follows && written.at(-1) === ""));
    if (section?.opening.first === line) written.push(...commentLines("scope", section.metadata, body.warnings));
    else if (!section && !isSpare) written.push(text);
    if (!isSpare) body.covers.push(line);
    follows = line + 1;
  }
  return { ...body, text: `${written.join("\n").trimEnd()}\n` };
}

function commentLines(tag: "meta" | "scope", metadata: Metadata, warnings: string[]): string[] {
  const { description, globs, ext } = metadata;
  if (description) warnings.push(WARNINGS.description);
  const isNeeded = tag === "scope" || description || globs.length > 0 || Object.keys(ext).length > 0;
  return [
    ...(isNeeded ? [metadataComment(tag, { ...metadata, name: undefined })] : []),
    ...(globs.length > 0 ? [scopeNote(globs), ""] : []),
  ];
}

function inlined({ from, project }: Job, body: Body): Body {
  const result = project.inline(from.file, body.text);
  return {
    ...body,
    text: result.text,
    warnings: [...body.warnings, ...(result.inlined.length > 0 ? [WARNINGS.imports] : [])],
  };
}

function wholeFile(job: Job, path: string, adapter: Adapter | undefined, written: Body): Render {
  const { from } = job;
  // An import's path is relative to its file, so it holds only in the same folder.
  const memory = adapter?.kinds.memory?.memory;
  const keepsImports = memory?.hasImports && folderOf(path) === folderOf(from.file);
  const { text: plain, covers, warnings } = keepsImports ? written : inlined(job, written);
  const moved = moving(job.project, from, path);
  const isAside = path === job.target.aside;
  const adapt = (own: string) => {
    // The import of a private file is never inlined, and must still lead to it.
    const text = moved.adapt(isAside ? rebaseImports(own, from.file, path) : own);
    return memory?.manglesMentions ? guarded(job.project, path, text) : text;
  };
  const text = adapt(plain);
  const common = { path, from, covers, ...moved, adapt, warnings };
  if (adapter) return { ...common, text: [...commentLines("meta", from.metadata, warnings), text].join("\n") };
  const {
    name,
    description = "This project's conventions. Use it for any work in this project.",
    globs,
    ext,
  } = from.metadata;
  const fields = { name: slugify(name ?? fileNameOf(folderOf(path))) || "project-instructions", description };
  const header = commentLines("meta", { globs, ext }, warnings);
  return { ...common, text: writeFrontmatter(fields, [...header, text].join("\n")) };
}

function ruleFile(job: Job, adapter: Adapter, ownName: string, metadata: Metadata, written: Body): Render {
  const { from } = job;
  const folder = folderOfMemory(from.file);
  const { text: plain, covers, warnings } = inlined(job, written);
  const globs = globsUnder(folder, metadata.globs);
  const name = under(folder, ownName);
  const moved = moving(job.project, from, under(job.target.rulesFolder ?? "", name));
  const content = moved.adapt(plain);
  const nowhere = job.project.blank;
  const rule: Rule = {
    ...{ urn: urnOf("rule", name), kind: "rule", name, scope: nowhere.scope, source: { path: from.file, dialect: "" } },
    ...{ description: metadata.description ?? "", content, ext: metadata.ext, stakes: {}, original: "", files: [] },
    activation: globs.length > 0 ? "glob" : "always",
    globs,
  };
  // A rule that is too long comes after a file that holds its text, and a render is one file.
  const { outputs } = emit(rule, adapter, nowhere);
  const output = outputs.at(-1);
  if (output?.type !== "file") throw new TypeError(`${adapter.id} has rule files, and wrote none.`);
  const isDescriptionRead = adapter.kinds.rule?.vocabulary?.reads?.includes("description");
  const unread =
    metadata.description && !isDescriptionRead
      ? [`${adapter.label} does not read a rule's description. It is carried in the frontmatter.`]
      : [];
  const { cutsRules, byteLimit } = adapter.kinds.memory?.memory ?? {};
  const limit = cutsRules ? byteLimit?.(targetFor(adapter, nowhere)) : undefined;
  const isCut = limit !== undefined && (outputs.length > 1 || output.bytes.length > limit);
  return {
    refusal: isCut
      ? `${adapter.label} reads only ${formatBytes(limit)} of a rule. Split its text into scopes.`
      : undefined,
    path: output.path,
    text: Buffer.from(output.bytes).toString(),
    from,
    covers,
    ...moved,
    warnings: [...warnings, ...unread],
  };
}
