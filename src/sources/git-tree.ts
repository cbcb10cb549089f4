import { compareText } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { LIMITS } from "../model/limits.js";
import { type BlobEntry, entriesUnder, entryAt, type FileTree, fileNameOf, folderOf, under } from "./file-tree.js";
import type { GitEntry, GitObjects } from "./git-objects.js";
import { countVisit, tooLarge, tooManyFiles, unsafeLink } from "./local.js";
import { type PlainTree, pointerAt } from "./plain-tree.js";

const LINK = "120000";
const SUBMODULE = "160000";
const MOST_LINKS = 40;

interface Repository {
  /** Sorted by path. */
  entries: GitEntry[];
  objects: GitObjects;
  /** Each link's text, by blob id. */
  targets: Map<string, string>;
  visits: Map<string, number>;
}

/** A commit, or one folder or file of it, with each link that stays in the repository replaced by its target. */
export async function gitTree(objects: GitObjects, label: string, subpath = "") {
  const listed = (await objects.list()).sort((a, b) => compareText(a.path, b.path));
  const repository: Repository = { entries: listed, objects, targets: new Map(), visits: new Map() };
  const named = await realPath(repository, subpath);
  if (typeof named !== "string") {
    throw new DotpackError("not-found", `${label} has no ${subpath} at that commit.`, {
      hint: "Check the path. --list on the whole repository shows what it holds.",
    });
  }
  const isFile = entryAt(repository, named) !== undefined;
  const folder = isFile ? folderOf(subpath) : subpath;
  const entries: BlobEntry[] = [];
  await expand(repository, (await realPath(repository, folder)) as string, "", [], entries);
  entries.sort((a, b) => compareText(a.path, b.path));
  const tree: FileTree = {
    entries,
    lead: leadOf(label, folder),
    focus: isFile ? fileNameOf(subpath) : undefined,
    display: (path) => `${label}/${under(folder, path)}`,
    read: (paths) => readEntries(objects, entries, paths),
  };
  return { tree, folder };
}

const leadOf = (label: string, folder: string): string[] =>
  [label.replace(/(\/?\.git)?\/*$/, "").replace(/.*[/:]/s, ""), ...folder.split("/").filter(Boolean)].slice(-4);

/** A commit, or one folder of it, with no link followed. */
export async function plainGitTree(objects: GitObjects, label: string, folder = ""): Promise<PlainTree> {
  const all = (await objects.list()).sort((a, b) => compareText(a.path, b.path));
  const listed = entriesUnder({ entries: all }, folder).map((entry) => {
    return { ...entry, path: entry.path.slice(under(folder, "").length) };
  });
  const entries = listed
    .filter(({ path, mode }) => !pointerAt(path, mode))
    .map(({ path, id, mode }) => ({ path, id, executable: mode === "100755" }));
  return {
    entries,
    pointers: listed.flatMap(({ path, mode }) => pointerAt(path, mode) ?? []),
    lead: leadOf(label, folder),
    display: (path) => `${label}/${path}`,
    read: (paths) => readEntries(objects, entries, paths),
    prefetch: (paths) => objects.prefetch(paths.flatMap((path) => entryAt({ entries }, path)?.id ?? [])),
  };
}

async function readEntries(objects: GitObjects, entries: readonly BlobEntry[], paths: readonly string[]) {
  const wanted = paths.map((path) => ({ path, entry: entryAt({ entries }, path) }));
  const blobs = await objects.read(wanted.flatMap(({ entry }) => (entry && !entry.problem ? entry.id : [])));
  return wanted.map(({ path, entry }) => {
    if (!entry)
      return new DotpackError("not-found", "there is no such file at that commit", { hint: "Check the path." });
    return entry.problem ?? blobs.get(entry.id) ?? tooLarge(path);
  });
}

/** Adds the files of the real folder `from` to `into`, as if they were at `to`. */
async function expand(repository: Repository, from: string, to: string, visiting: string[], into: BlobEntry[]) {
  countVisit(repository.visits, from, to);
  const entries = entriesUnder(repository, from);
  await loadTargets(repository, entries);
  for (const entry of entries) {
    const path = under(to, from ? entry.path.slice(from.length + 1) : entry.path);
    const refuse = (fault: string) => into.push({ path, id: "", executable: false, problem: unsafeLink(path, fault) });
    const real = entry.mode === LINK ? await realPath(repository, entry.path) : entry.path;
    if (typeof real !== "string") refuse(real.fault);
    else {
      const file = real === entry.path ? entry : entryAt(repository, real);
      const around = [...visiting, entry.path];
      if (file) into.push({ path, id: file.id, executable: file.mode === "100755", problem: findProblem(path, file) });
      else if (around.some((link) => link.startsWith(under(real, "")))) refuse("leads back to its own folder");
      else await expand(repository, real, path, around, into);
    }
    if (into.length > LIMITS.filesPerSource) throw tooManyFiles("The repository");
  }
}

function findProblem(path: string, { mode }: GitEntry): DotpackError | undefined {
  if (mode === SUBMODULE) {
    const hint = "Install from the submodule's own repository, or from a checkout that includes it.";
    return new DotpackError("unreadable", `${path} is a submodule, whose files are not fetched.`, { hint });
  }
  if (!path.includes("\uFFFD")) return undefined;
  return new DotpackError("unsafe", `The name of ${path} is not UTF-8.`, { hint: "Rename the file." });
}

async function loadTargets({ objects, targets }: Repository, entries: readonly GitEntry[]): Promise<void> {
  const ids = entries.filter(({ mode, id }) => mode === LINK && !targets.has(id)).map(({ id }) => id);
  if (ids.length > 0) for (const [id, bytes] of await objects.read(ids)) targets.set(id, bytes.toString());
}

/** Follows links one segment at a time, as a file system would. */
async function realPath(repository: Repository, path: string): Promise<string | { fault: string }> {
  const pending = path.split("/").reverse();
  let real = "";
  let linksFollowed = 0;
  for (let segment = pending.pop(); segment !== undefined; segment = pending.pop()) {
    if (segment === "" || segment === ".") continue;
    if (segment === ".." && real === "") return { fault: "leaves the source" };
    const next = segment === ".." ? folderOf(real) : under(real, segment);
    const entry = entryAt(repository, next);
    if (entry?.mode !== LINK) {
      real = next;
      continue;
    }
    await loadTargets(repository, [entry]);
    const target = repository.targets.get(entry.id) ?? "";
    if (/^([/\\]|[a-z]:)/i.test(target)) return { fault: "leaves the source" };
    if (++linksFollowed > MOST_LINKS || target.length > 4096) return { fault: "leads nowhere" };
    pending.push(...target.split("/").reverse());
  }
  const exists = real === "" || entryAt(repository, real) || entriesUnder(repository, real).length > 0;
  return exists ? real : { fault: "leads nowhere" };
}
