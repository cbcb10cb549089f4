import type { Kind } from "../model/kind.js";
import { entriesUnder, entryAt, type FileTree, fileNameOf, folderOf, under } from "../sources/file-tree.js";

/** A file that its path marks as a possible resource. */
export interface Candidate {
  path: string;
  /** `config` is a file that may hold hooks, MCP servers or both. */
  kind: Exclude<Kind, "hook" | "mcp-server"> | "config";
  /**
   * - `sure`: the path settles it.
   * - `likely`: it is a resource if it has frontmatter at all.
   * - `maybe`: only its fields can tell.
   * - `named`: the user named it, so it is a resource, and only its content can tell the kind.
   */
  confidence: "sure" | "likely" | "maybe" | "named";
  /** The folders above it, with those that lead to the tree's root. */
  folders: string[];
  /** The folders between its kind's folder and the file, as in `commands/git/commit.md`. */
  namespace: string[];
}

const KIND_FOLDERS = new Map<string, Candidate["kind"]>([
  ["agents", "agent"],
  ["subagents", "agent"],
  ["commands", "command"],
  ["rules", "rule"],
]);

/** These names are too common to mean anything outside a host's own folder. */
const KIND_FOLDERS_OF_HOSTS = new Map<string, Candidate["kind"]>([
  ["agent", "agent"],
  ["command", "command"],
  ["prompts", "command"],
  ["workflows", "command"],
]);

const KIND_SUFFIXES: [RegExp, Candidate["kind"]][] = [
  [/^(CLAUDE|AGENTS|GEMINI|copilot-instructions)\.md$/, "memory"],
  [/\.(agent|chatmode)\.md$/i, "agent"],
  [/\.prompt\.md$/i, "command"],
  [/\.instructions\.md$|\.mdc$|^\.cursorrules$/i, "rule"],
];

const CONFIG_NAME = /^(\.?mcp(.config|.servers)?|opencode|plugin|gemini-extension|\.claude|.*hooks.*)\.jsonc?$/i;
const HOST_CONFIG_NAME = /^(settings\.json|config\.toml)$/;
/** In capitals, since `changelog.md` and `readme-writer.md` are names that real resources have. */
const DOCUMENTATION = /^(README|Readme|CHANGELOG|CONTRIBUTING|LICEN[SC]E|CODE_OF_CONDUCT|CLAUDE\.local)([._-].*)?\.md$/;
const NOT_SHIPPED = /^(node_modules|__tests__|__fixtures__|fixtures|test-fixtures|testdata|test-data)$/;
const NOT_A_COLLECTION =
  /^(docs?|references?|templates?|examples?|tests?|output-styles|memory|skills|workflows|ISSUE_TEMPLATE|src|\..*)$/;

/** `commands/skill.md` is a command that happens to be called skill. */
export const isSkillFile = (path: string): boolean =>
  fileNameOf(path).toLowerCase() === "skill.md" && !/(^|\/)(agents|commands|rules)\/skill\.md$/.test(path);
const isHostFolder = (name: string | undefined): boolean => /^(\.(?!github$)[a-z]|opencode$)/.test(name ?? "");

/** Sorts a tree's files by their paths alone, so that a remote tree fetches only what may matter. */
export function classify(tree: Pick<FileTree, "entries" | "lead" | "focus">): Candidate[] {
  const paths = tree.entries.map(({ path }) => path);
  if (tree.focus !== undefined) return [classifyNamedFile(tree.focus, tree.lead)];
  const lead = meaningfulLead(tree.lead, paths);
  const skillFolders = new Set(paths.filter(isSkillFile).map(folderOf));
  const all = new Set(paths);
  return paths.flatMap((path): Candidate[] => {
    const own = folderOf(path).split("/").filter(Boolean);
    const folders = [...lead, ...own];
    if (isSkillFile(path)) {
      const isShadowed = fileNameOf(path) !== "SKILL.md" && all.has(under(folderOf(path), "SKILL.md"));
      const isFixture = own.slice(0, -1).some((name) => NOT_SHIPPED.test(name));
      return isShadowed || isFixture ? [] : [{ path, kind: "skill", confidence: "sure", folders, namespace: [] }];
    }
    if (own.some((name) => NOT_SHIPPED.test(name))) return [];
    if (own.some((_, depth) => skillFolders.has(own.slice(0, depth + 1).join("/")))) return [];
    // A skill at the root owns its folder, unless the folder is a repository with other skills in it.
    if (skillFolders.has("") && skillFolders.size === 1) return [];
    const candidate = classifyFile(path, folders);
    return candidate && !(candidate.confidence === "maybe" && own.some((name) => NOT_A_COLLECTION.test(name)))
      ? [candidate]
      : [];
  });
}

/** A repository may be called `agents` without being a folder of agents. */
function meaningfulLead(lead: readonly string[], paths: readonly string[]): string[] {
  const hostFolder = lead.findLastIndex(
    (name, index) =>
      (isHostFolder(name) || name === ".github") && (index === lead.length - 1 || isKindFolder(lead[index + 1])),
  );
  if (hostFolder !== -1) return lead.slice(hostFolder);
  const holdsKindFolders = paths.some((path) => /(^|\/)(agents|commands|rules|skills)\//.test(path));
  return holdsKindFolders ? [] : lead.slice(-1);
}

const isKindFolder = (name = ""): boolean =>
  KIND_FOLDERS.has(name) || KIND_FOLDERS_OF_HOSTS.has(name) || ["skills", "hooks", "instructions"].includes(name);

function classifyFile(path: string, folders: string[]): Candidate | undefined {
  const name = fileNameOf(path);
  const parent = folders.at(-1);
  const as = (kind: Candidate["kind"], confidence: Candidate["confidence"], namespace: string[] = []) => {
    return { path, kind, confidence, folders, namespace };
  };
  const isConfig =
    CONFIG_NAME.test(name) ||
    (HOST_CONFIG_NAME.test(name) && isHostFolder(parent) && parent !== ".vscode") ||
    (parent === "hooks" && name.endsWith(".json") && !/^(package|tsconfig)/.test(name));
  if (isConfig) return as("config", /^(\.?mcp|hooks)\.json$/.test(name) || isHostFolder(parent) ? "sure" : "likely");
  if (!/\.(md|mdc|toml)$|^\.cursorrules$/i.test(name)) return undefined;

  const at = folders.findLastIndex((_, index) => kindOfFolder(folders, index));
  const namespace = at === -1 ? [] : folders.slice(at + 1);
  const bySuffix = KIND_SUFFIXES.find(([pattern]) => pattern.test(name))?.[1];
  if (bySuffix) {
    const ownFolder = folders.findLastIndex(
      (folder) => /\.(instructions|prompt)\.md$/i.test(name) && /^(instructions|prompts)$/.test(folder),
    );
    const below = ownFolder === -1 ? [] : folders.slice(ownFolder + 1);
    return as(bySuffix, "sure", bySuffix === kindOfFolder(folders, at) ? namespace : below);
  }
  if (DOCUMENTATION.test(name)) return undefined;
  const kind = kindOfFolder(folders, at);
  if (!kind)
    return /^(pyproject|cargo)\.toml$/i.test(name)
      ? undefined
      : as("agent", folders.includes("categories") ? "likely" : "maybe");
  if (kind === "rule" && name.endsWith(".toml")) return undefined;
  const isProse =
    !isHostFolder(folders[at - 1]) && folders.some((folder) => /^(docs?|references?|tests?|src)$/.test(folder));
  return as(kind, isProse || name === "readme.md" ? "likely" : "sure", namespace);
}

function kindOfFolder(folders: readonly string[], index: number): Candidate["kind"] | undefined {
  const name = folders[index] ?? "";
  return KIND_FOLDERS.get(name) ?? (isHostFolder(folders[index - 1]) ? KIND_FOLDERS_OF_HOSTS.get(name) : undefined);
}

/** A file that the user names is a resource of some kind, whatever its path. */
function classifyNamedFile(path: string, lead: readonly string[]): Candidate {
  const hostFolder = meaningfulLead(lead, []);
  const folders = hostFolder.length > 1 ? hostFolder : lead.slice(-2);
  const byPath = isSkillFile(path) ? undefined : classifyFile(path, folders);
  const kind = isSkillFile(path) ? "skill" : (byPath?.kind ?? (/\.jsonc?$/i.test(path) ? "config" : "agent"));
  const isGuess = kind === "agent" && byPath?.confidence !== "sure" && !folders.some((name) => KIND_FOLDERS.has(name));
  return { path, kind, confidence: isGuess ? "named" : "sure", folders, namespace: byPath?.namespace ?? [] };
}

export interface Declared {
  kind: Kind;
  /** A file or a folder of the tree. */
  path: string;
}

/** Adds what a manifest or the user declares, which wins over what a path suggests. */
export function withDeclared(
  classified: Candidate[],
  declared: readonly Declared[],
  tree: Pick<FileTree, "entries">,
): Candidate[] {
  if (declared.length === 0) return classified;
  const byPath = new Map(classified.map((candidate) => [candidate.path, candidate]));
  for (const { kind: own, path: place } of declared) {
    const kind = own === "hook" || own === "mcp-server" ? "config" : own;
    const isOfKind = (path: string) =>
      kind === "skill" ? isSkillFile(path) : kind === "config" ? /\.json$/.test(path) : /\.(mdc?|toml)$/.test(path);
    const inside = entriesUnder(tree, place).filter(({ path }) => {
      const known = byPath.get(path);
      return (
        isOfKind(path) &&
        !DOCUMENTATION.test(fileNameOf(path)) &&
        known?.confidence !== "sure" &&
        (place !== "" || kind === "skill")
      );
    });
    for (const { path } of [entryAt(tree, place) ?? [], inside].flat()) {
      const known = byPath.get(path);
      const below =
        path === place
          ? []
          : folderOf(path.slice(place.length + 1))
              .split("/")
              .filter(Boolean);
      const folders = known?.folders ?? folderOf(path).split("/");
      byPath.set(path, {
        path,
        kind,
        confidence: "sure",
        folders,
        namespace: known?.kind === kind ? known.namespace : below,
      });
    }
  }
  return [...byPath.values()];
}
