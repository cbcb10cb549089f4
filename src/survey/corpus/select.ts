import { readDocument } from "../../formats/read-document.js";
import { groupBy } from "../../model/collections.js";
import { DotpackError } from "../../model/error.js";
import type { Kind } from "../../model/kind.js";
import { type Candidate, classify } from "../../package/classify.js";
import { type HostLayouts, toFileKind } from "../../package/host-layouts.js";
import { listPackage } from "../../package/load.js";
import { listManifests } from "../../package/manifests.js";
import { readCandidates } from "../../package/read-candidates.js";
import type { SourceDocument } from "../../package/source-document.js";
import { entriesUnder, entryAt, type FileTree, folderOf } from "../../sources/file-tree.js";
import type { Source } from "./corpus.js";
import type { SourceTree } from "./fetch.js";

const BATCH_FILES = 64;
const BATCH_BYTES = 8 * 1024 * 1024;
/** How far a batch may grow to keep a folder together. */
const FOLDER_ALLOWANCE = 16;

/** The files of a tree that one source asks for. */
export interface Selection {
  source: Source;
  kinds: readonly Kind[];
  candidates: Candidate[];
  /** The corpus names this very file, which makes it an example of its kind whatever it holds. */
  isNamed: boolean;
}

export const isGlob = (path: string): boolean => /[*?[{]/.test(path);

export async function select(
  tree: SourceTree,
  source: Source,
  surveyed: readonly Kind[],
  hosts: HostLayouts,
): Promise<Selection> {
  const { kind, path } = source;
  const kinds = kind ? [kind] : surveyed;
  if (kind && path && entryAt(tree, path)) {
    const named = { path, kind: toFileKind(kind), folders: folderOf(path).split("/"), namespace: [] };
    return { source, kinds, candidates: [{ ...named, confidence: "sure" }], isNamed: true };
  }
  const wanted = new Set(kinds.map(toFileKind));
  const matches = await matcherFor(tree, path);
  const isWanted = (one: Candidate) => wanted.has(one.kind) && matches(one.path) && !entryAt(tree, one.path)?.isPrivate;
  // The manifests come in the same download as what the paths alone suggest.
  const suggested = tree.prefetch ? classify(tree, hosts).filter(isWanted) : [];
  await tree.prefetch?.([...suggested.map((one) => one.path), ...listManifests(tree, hosts)]);
  const candidates = (await listPackage(tree, hosts)).candidates.filter(isWanted);
  return { source, kinds, candidates, isNamed: false };
}

async function matcherFor(tree: FileTree, path: string | undefined): Promise<(file: string) => boolean> {
  if (path === undefined) return () => true;
  const folder = path.replace(/\/+$/, "");
  if (entryAt(tree, path) || entriesUnder(tree, folder).length > 0) {
    return (file) => file === path || file.startsWith(`${folder}/`);
  }
  if (!isGlob(path)) throw new DotpackError("not-found", "There is no such file or folder.");
  const { default: picomatch } = await import("picomatch");
  return picomatch(path, { dot: true });
}

/** Reads a selection in batches, so that memory does not grow with the bytes read. */
export async function* readSelection(tree: FileTree, selection: Selection, hosts: HostLayouts) {
  const { source, kinds, isNamed } = selection;
  for (const batch of splitIntoBatches(tree, selection.candidates)) {
    const paths = batch.map(({ path }) => path);
    const answers = await tree.read(paths);
    const contents = new Map(paths.map((path, index) => [path, answers[index] ?? new Uint8Array()]));
    const lost = answers.find((answer) => answer instanceof DotpackError && answer.code === "fetch-failed");
    if (lost) throw lost;
    const read: FileTree["read"] = async (wanted) =>
      wanted.every((one) => contents.has(one)) ? wanted.flatMap((one) => contents.get(one) ?? []) : tree.read(wanted);
    const found = await readCandidates({ ...tree, read }, batch, hosts, kinds);
    const examples: Pick<SourceDocument, "kind" | "path" | "dialect" | "document">[] = [...found];
    if (isNamed && source.kind && source.path && found.length === 0) {
      const document = readDocument(source.path, answers[0] ?? new Uint8Array());
      examples.push({ kind: source.kind, path: source.path, dialect: "unknown", document });
    }
    for (const { kind, path, dialect, document } of examples) {
      const bytes = contents.get(path);
      yield { kind, source, path, dialect, document, bytes: bytes instanceof Uint8Array ? bytes : new Uint8Array() };
    }
  }
}

/** A folder stays in one batch where it can, since a broken agent is known by its neighbours. */
function* splitIntoBatches(tree: FileTree, candidates: readonly Candidate[]): Generator<Candidate[]> {
  let batch: Candidate[] = [];
  let bytes = 0;
  for (const neighbours of groupBy(candidates, ({ path }) => folderOf(path)).values()) {
    for (const [index, candidate] of neighbours.entries()) {
      if (batch.length >= BATCH_FILES * (index === 0 ? 1 : FOLDER_ALLOWANCE) || bytes >= BATCH_BYTES) {
        yield batch;
        [batch, bytes] = [[], 0];
      }
      batch.push(candidate);
      bytes += entryAt(tree, candidate.path)?.size ?? 0;
    }
  }
  if (batch.length > 0) yield batch;
}
