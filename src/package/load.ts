import { resolveImport } from "../formats/imports.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind } from "../model/kind.js";
import { entryAt, type FileTree, folderOf, under } from "../sources/file-tree.js";
import { type Candidate, classify, isReferencePage, isSkillFile, withDeclared } from "./classify.js";
import { type HostLayouts, toFileKind } from "./host-layouts.js";
import { type Manifests, pluginFinder, readManifests } from "./manifests.js";
import { withDistinctNames } from "./place-names.js";
import { readCandidates } from "./read-candidates.js";
import type { SourceDocument } from "./source-document.js";

/** What a source holds. Every command gets its resources from here. */
export interface Package extends Manifests {
  tree: FileTree;
  layouts: HostLayouts;
  /** The same tree, loaded with every kind. */
  whole(): Promise<Package>;
  /** Unreadable files too. */
  documents: SourceDocument[];
  /** Memory files that only import others of the package. A host reads them, and there is nothing in them to install. */
  pointers: SourceDocument[];
  /** The names of the plugins that a file belongs to. */
  pluginsAround(path: string): string[];
}

/** The files that may be resources, by their paths and by what the manifests declare. Only the manifests are read. */
export async function listPackage(
  tree: FileTree,
  hosts: HostLayouts,
): Promise<Manifests & { candidates: Candidate[] }> {
  const manifests = await readManifests(tree, hosts);
  const declared = manifests.plugins.flatMap((plugin) => plugin.declared);
  return { ...manifests, candidates: withDeclared(classify(tree, hosts), declared, tree) };
}

/** Finds a tree's resources in hosts' folders, in plugins and in collections. Their bundled files are not read yet. */
export async function loadPackage(
  tree: FileTree,
  hosts: HostLayouts,
  kinds: readonly Kind[] = KINDS,
): Promise<Package> {
  const { candidates: listed, ...manifests } = await listPackage(tree, hosts);
  // One file and one kind say that the file is of that kind.
  const [kind, second] = kinds;
  const isNamed = kind && !second && kind !== "skill" && tree.focus !== undefined && !isSkillFile(tree.focus);
  const all = isNamed ? withDeclared(listed, [{ kind, path: tree.focus ?? "" }], tree) : listed;
  const isLeftOut = ({ path }: Candidate) => !tree.listsPrivate && entryAt(tree, path)?.isPrivate;
  const candidates = all.filter((one) => !isLeftOut(one));
  const found = (await readCandidates(tree, candidates, hosts, kinds)).map((one) => inItsPlugin(one, manifests));
  const memories = new Set(found.filter((one) => one.kind === "memory").map(({ path }) => path));
  const pointers = found.filter((one) => onlyImports(one, memories));
  let whole: Promise<Package> | undefined;
  const loaded: Package = {
    ...manifests,
    tree,
    layouts: hosts,
    whole: () =>
      (whole ??= KINDS.every((one) => kinds.includes(one)) ? Promise.resolve(loaded) : loadPackage(tree, hosts)),
    documents: withDistinctNames(found.filter((one) => !pointers.includes(one))),
    pointers,
    pluginsAround: pluginFinder(manifests.plugins),
    diagnostics: [
      ...manifests.diagnostics,
      ...unexplored(tree, all, hosts),
      ...all
        .filter((one) => isLeftOut(one) && one.confidence === "sure")
        .map(({ path }) => fileDiagnostic("unexplored", "info", tree.display(path), IGNORED)),
      ...(kinds.includes("command") ? referencePages(tree, candidates, found) : []),
    ],
  };
  return loaded;
}

/** The hooks and servers that a manifest declares name their scripts from the plugin's root, wherever they lie in it. */
function inItsPlugin(found: SourceDocument, { plugins }: Manifests): SourceDocument {
  const plugin = plugins.find(({ declared }) => declared.some(({ path }) => path === found.path));
  return plugin && toFileKind(found.kind) === "config" ? { ...found, folder: plugin.folder } : found;
}

const IGNORED = { message: "Git ignores this file, so it is left out.", hint: "Name it to use it." };

function onlyImports({ kind, path, document: { text } }: SourceDocument, memories: ReadonlySet<string>): boolean {
  const words = kind === "memory" ? text.trim().split(/\s+/, 10) : [];
  const isOtherMemory = (word: string) =>
    [resolveImport(path, word.slice(1))].some((to) => to && to !== path && memories.has(to));
  return words.length > 0 && words.every((word) => word.startsWith("@") && isOtherMemory(word));
}

/** A refused link or folder may hide resources, and a skill among test data is left out on purpose. */
function unexplored(tree: FileTree, candidates: readonly Candidate[], hosts: HostLayouts): Diagnostic[] {
  if (tree.focus !== undefined) return [];
  const paths = new Set(candidates.map(({ path }) => path));
  const skillFolders = candidates.filter(({ kind }) => kind === "skill").map(({ path }) => under(folderOf(path), ""));
  const testData = { message: "This skill is taken for test data and left out.", hint: "Name its folder to use it." };
  return tree.entries
    .filter(({ path, problem }) => (problem || isSkillFile(path)) && !paths.has(path) && !hosts.isExcluded(path))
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
    .filter(isReferencePage)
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
