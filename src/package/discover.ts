import { BUILT_IN_ADAPTERS, DEFAULT_DIALECT, supportOf } from "../adapters/index.js";
import { hookEntries, serverEntries } from "../formats/config-entries.js";
import type { Document } from "../formats/document.js";
import { resolveImport } from "../formats/imports.js";
import { readDocument } from "../formats/read-document.js";
import type { Adapter, SourceFile } from "../model/adapter.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { type FieldPath, textOf } from "../model/fields.js";
import { KINDS, type Kind } from "../model/kind.js";
import { slugify } from "../model/name.js";
import { type FileTree, fileNameOf, folderOf, under } from "../sources/file-tree.js";
import { type Candidate, classify, type Declared, isSkillFile, withDeclared } from "./classify.js";
import {
  findPackageFolder,
  namespacedName,
  packageName,
  serverName,
  stemOf,
  withDistinctNames,
} from "./place-names.js";
import type { SourceDocument } from "./source-document.js";

export interface DiscoverOptions {
  kinds?: readonly Kind[];
  adapters?: readonly Adapter[];
  /** Files and folders whose kind a manifest gives. */
  declared?: readonly Declared[];
}

export interface Discovery {
  /** Unreadable files too. */
  found: SourceDocument[];
  /** Places that could not be looked into. */
  diagnostics: Diagnostic[];
}

/** Finds a tree's resources in hosts' folders, in plugins and in collections. */
export async function discover(tree: FileTree, options: DiscoverOptions = {}): Promise<Discovery> {
  const { kinds = KINDS, declared = [] } = options;
  // One file and one kind say that the file is of that kind.
  const [kind, second] = kinds;
  const named =
    tree.focus !== undefined && kind && !second && kind !== "skill" && !isSkillFile(tree.focus)
      ? [{ kind, path: tree.focus }]
      : [];
  const classified = withDeclared(classify(tree), [...declared, ...named], tree);
  const found = await discoverAmong(tree, classified, options);
  const memories = new Set(found.filter((one) => one.kind === "memory").map(({ path }) => path));
  const pointers = found.filter((one) => onlyImports(one, memories));
  const pointsOn = { message: "It only imports other memory files of this source, and is left out." };
  return {
    found: withDistinctNames(found.filter((one) => !pointers.includes(one))),
    diagnostics: [
      ...unexplored(tree, classified),
      ...(kinds.includes("command") ? referencePages(tree, classified, found) : []),
      ...pointers.map(({ file }) => fileDiagnostic("copy", "info", file, pointsOn)),
    ],
  };
}

/** Reads some of a tree's candidates, and returns the resources that they turn out to hold. */
export async function discoverAmong(
  tree: FileTree,
  classified: readonly Candidate[],
  options: DiscoverOptions = {},
): Promise<SourceDocument[]> {
  const { kinds = KINDS, adapters = BUILT_IN_ADAPTERS } = options;
  const wantsConfigs = kinds.includes("hook") || kinds.includes("mcp-server");
  const candidates = classified.filter((one) => (one.kind === "config" ? wantsConfigs : kinds.includes(one.kind)));
  const contents = await tree.read(candidates.map(({ path }) => path));
  const files = candidates.map((candidate, index) => {
    const document = readDocument(candidate.path, contents[index] ?? new Uint8Array());
    const kind = candidate.confidence === "named" ? kindByContent(document) : candidate.kind;
    return { ...candidate, kind, document: candidate.kind === "memory" ? asPlainText(document) : document };
  });
  const collections = new Set(
    files.filter((file) => isAgentByItsFields(file) || isDescribed(file)).map(({ path }) => folderOf(path)),
  );
  return files
    .filter((file) => file.kind === "config" || isResource(file, collections))
    .flatMap((file) => resourcesIn(file, tree, adapters))
    .filter((one) => kinds.includes(one.kind));
}

function kindByContent({ fields, body }: Document): Candidate["kind"] {
  const has = (...keys: string[]) => keys.some((key) => key in fields);
  if (has("name", "developer_instructions")) return "agent";
  if (has("paths", "globs", "applyTo", "alwaysApply")) return "rule";
  return has("prompt", "argument-hint", "allowed-tools") || body.includes("$ARGUMENTS") ? "command" : "agent";
}

/** A memory file has no frontmatter, so what only looks like one is no fault. */
function asPlainText(document: Document): Document {
  const { text, faults } = document;
  if (text === "" && !document.readable) return document;
  const whole = { readable: true, body: text, bodyOffset: 0, faults: faults.filter(({ code }) => code === "bom") };
  return { ...document, ...whole, status: document.status === "ok" ? "ok" : "none" };
}

function onlyImports({ kind, path, document: { text } }: SourceDocument, memories: ReadonlySet<string>): boolean {
  const words = kind === "memory" ? text.trim().split(/\s+/, 10) : [];
  const isOtherMemory = (word: string) =>
    [resolveImport(path, word.slice(1))].some((to) => to && to !== path && memories.has(to));
  return words.length > 0 && words.every((word) => word.startsWith("@") && isOtherMemory(word));
}

type CandidateFile = Candidate & { document: Document };

function isAgentByItsFields({ kind, document }: CandidateFile): boolean {
  const { name, description, developer_instructions: prompt } = document.fields;
  return kind === "agent" && Boolean(document.format === "toml" ? prompt : textOf(name) && textOf(description));
}

/** A page of a documentation site has frontmatter too, with a title. */
const isWebPage = ({ document }: CandidateFile): boolean => "title" in document.fields;

const isDescribed = (file: CandidateFile): boolean =>
  file.kind !== "agent" && "description" in file.document.fields && !isWebPage(file);

function isResource(file: CandidateFile, collections: ReadonlySet<string>): boolean {
  const { confidence, document } = file;
  if (confidence === "sure" || confidence === "named" || isAgentByItsFields(file)) return true;
  if (confidence === "likely")
    return document.status === "none"
      ? collections.has(folderOf(file.path)) && file.kind !== "agent" && !/readme/i.test(file.path)
      : !isWebPage(file);
  // Among agents, a file that tries to be one and fails must not vanish.
  const triesToBeOne = !document.readable || (document.format === "markdown" && "name" in document.fields);
  return collections.has(folderOf(file.path)) && triesToBeOne;
}

function resourcesIn(candidate: CandidateFile, tree: FileTree, adapters: readonly Adapter[]): SourceDocument[] {
  const { path, document, kind, folders } = candidate;
  const as = (kind: Kind, placeName: string, folder: string, at: FieldPath = []): SourceDocument => {
    const dialect = detectDialect(kind, { path, document }, folders, adapters);
    return { kind, path, file: tree.display(path), document, dialect, at, placeName, folder };
  };
  const folder = folderOf(path);
  switch (kind) {
    case "skill":
      return [as(kind, fileNameOf(folder) || (tree.lead.at(-1) ?? ""), folder)];
    case "agent":
      return [as(kind, stemOf(path), folder)];
    case "memory":
      return [
        as(kind, /^[A-Z]+$|^copilot-/.test(stemOf(path)) ? packageName(path, tree.lead) : slugify(stemOf(path)), ""),
      ];
    case "config":
      return configResources(candidate, packageName(path, tree.lead), (own, name, at) =>
        as(own, name, findPackageFolder(path), at),
      );
    default:
      return [as(kind, namespacedName(candidate), folder)];
  }
}

function configResources(
  { path, document, confidence }: CandidateFile,
  name: string,
  as: (kind: Kind, name: string, at?: FieldPath) => SourceDocument,
): SourceDocument[] {
  if (!document.readable) {
    const isOurs = confidence === "sure" || /"(hooks|mcpServers)"/.test(document.text);
    return isOurs ? [as(/hooks|settings/.test(path) ? "hook" : "mcp-server", name)] : [];
  }
  return [
    ...(hookEntries(document).length > 0 ? [as("hook", name)] : []),
    ...serverEntries(path, document).map(({ at }) => as("mcp-server", serverName(String(at.at(-1))), at)),
  ];
}

function detectDialect(kind: Kind, file: SourceFile, folders: readonly string[], adapters: readonly Adapter[]): string {
  const reads = (adapter: Adapter) => {
    const support = supportOf(adapter, kind);
    return support?.read && !support.rejections(file).some(({ cause }) => cause === "format");
  };
  const byFolder = folders
    .map((folder) => adapters.find((adapter) => adapter.dialectFolders?.includes(folder) && reads(adapter)))
    .findLast(Boolean);
  const isRecognisedBy = (adapter: Adapter) => supportOf(adapter, kind)?.recognises?.(file) && reads(adapter);
  return (byFolder ?? adapters.find(isRecognisedBy))?.id ?? DEFAULT_DIALECT;
}

/** A refused link or folder may hide resources, and a skill among test data is left out on purpose. */
function unexplored(tree: FileTree, candidates: readonly Candidate[]): Diagnostic[] {
  if (tree.focus !== undefined) return [];
  const paths = new Set(candidates.map(({ path }) => path));
  const skillFolders = candidates.filter(({ kind }) => kind === "skill").map(({ path }) => under(folderOf(path), ""));
  const testData = { message: "This skill is taken for test data and left out.", hint: "Name its folder to use it." };
  return tree.entries
    .filter(({ path, problem }) => (problem || isSkillFile(path)) && !paths.has(path))
    .filter(({ path }) => !skillFolders.some((folder) => path.startsWith(folder)))
    .map(({ path, problem }) =>
      fileDiagnostic("unexplored", problem ? "warning" : "info", tree.display(path), problem ?? testData),
    );
}

/** A command may point to such a page, so its absence must not come as a surprise. */
function referencePages(
  tree: FileTree,
  candidates: readonly Candidate[],
  found: readonly SourceDocument[],
): Diagnostic[] {
  const remark = {
    message: "This page lies among commands, is not one itself, and is left out.",
    hint: "Name the file to use it.",
  };
  return candidates
    .filter(({ kind, namespace }) => kind === "command" && namespace.some((name) => /^references?$/.test(name)))
    .filter(({ path }) => !found.some((one) => one.path === path))
    .map(({ path }) => fileDiagnostic("unexplored", "info", tree.display(path), remark));
}

export const nothingFound = (source: string, kinds: readonly Kind[] = []): DotpackError =>
  kinds.length > 0
    ? new DotpackError("not-found", `No ${kinds.join(" or ")} was found in ${source}.`, {
        hint: "Leave out --kind to take whatever it holds.",
      })
    : new DotpackError("not-found", `No resources were found in ${source}.`, {
        hint: "Name a resource's file, a folder with a SKILL.md, or a repository with folders such as skills/ or agents/.",
      });
