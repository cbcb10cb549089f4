import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { z } from "zod/v3";
import { readIfPresent, readOwnFile } from "../../formats/own-file.js";
import { DotpackError, systemCodeOf } from "../../model/error.js";
import { rememberedHash, sha256 } from "../../model/hash.js";

const journalShape = z.object({
  version: z.literal(1),
  /** Ties the journal to this disk, so that one that came with a clone is never obeyed. */
  origin: z.string(),
  /** `hash` is that of the new content, and absent for a deletion. */
  steps: z.array(z.object({ place: z.string(), existed: z.boolean(), hash: z.string().optional() })),
  /** Outermost first. */
  newFolders: z.array(z.string()),
});
type Journal = z.output<typeof journalShape>;

export interface FileChange {
  /** On this machine, with links resolved. */
  place: string;
  /** Undefined deletes the file. */
  bytes: Uint8Array | undefined;
  /** Undefined keeps the mode of a file that is there. */
  executable?: boolean;
  /** The bytes are where a link leads. */
  isLink?: boolean;
  /** The mode of a file that is new. */
  mode?: number;
}

const JOURNAL = "journal.json";
/** Present from the last deletion on. Before that, a path to write may still lead through a link that is to go. */
const WRITING = "writing";
const stagedFile = (work: string, step: number) => `${work}${sep}new-${step}`;
const backup = (work: string, step: number) => `${work}${sep}old-${step}`;
const besideTarget = (place: string) => join(dirname(place), ".dotpack-tmp");

function lstat(place: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(place, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCodeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/**
 * Makes every change or none. New content is staged in `work`, a journal is written, and then files are renamed
 * into place. Until `commit` deletes the journal, `undo` brings the old state back.
 */
export function begin(work: string, changes: readonly FileChange[], prune: readonly string[] = []): void {
  const { steps, newFolders } = stage(work, changes);
  // Deletions go first, so that a file can take a folder's name, or a folder a file's.
  for (const [step, { place, hash }] of steps.entries()) if (!hash) move(place, backup(work, step));
  for (const folder of prune) removeIfEmpty(folder);
  fs.writeFileSync(join(work, WRITING), "");
  for (const folder of newFolders) fs.mkdirSync(folder, { recursive: true });
  for (const [step, { place, hash }] of steps.entries()) if (hash) move(stagedFile(work, step), place);
}

export function commit(work: string): void {
  fs.unlinkSync(join(work, JOURNAL));
  tidy(() => fs.rmSync(work, { recursive: true, force: true }));
}

/** For clearing up. The outcome stands whether or not it works, and the next run clears what is left. */
export function tidy(clear: () => void): void {
  try {
    clear();
  } catch (error) {
    if (!systemCodeOf(error)) throw error;
  }
}

function stage(work: string, changes: readonly FileChange[]): Journal {
  fs.mkdirSync(work, { mode: 0o700 });
  const deleted = new Set(changes.filter(({ bytes }) => !bytes).map(({ place }) => place));
  const folders = new Map<string, boolean>();
  const isNew = (folder: string): boolean => {
    if (!folders.has(folder)) {
      const isInNew = dirname(folder) !== folder && isNew(dirname(folder));
      folders.set(folder, isInNew || deleted.has(folder) || !lstat(folder));
    }
    return folders.get(folder) === true;
  };
  const steps = changes.map(({ place, bytes, executable, isLink, mode = 0o666 }, step) => {
    if (!bytes) return { place, existed: true };
    const before = isNew(dirname(place)) ? undefined : lstat(place);
    const existed = before !== undefined && !before.isDirectory();
    if (isLink) fs.symlinkSync(Buffer.from(bytes), stagedFile(work, step));
    else fs.writeFileSync(stagedFile(work, step), bytes, { mode: modeAfter(mode, executable) });
    if (existed) copy(place, backup(work, step));
    if (before?.isFile()) {
      fs.chmodSync(stagedFile(work, step), modeAfter(before.mode & 0o777, executable));
      keepOwner(stagedFile(work, step), before);
    }
    return { place, existed, hash: rememberedHash(bytes) };
  });
  fs.writeFileSync(join(work, "origin"), "");
  const newFolders = [...folders.keys()].filter(isNew);
  const journal: Journal = { version: 1, origin: readOrigin(work), steps, newFolders };
  fs.writeFileSync(join(work, "journal.new"), JSON.stringify(journal));
  fs.renameSync(join(work, "journal.new"), join(work, JOURNAL));
  return journal;
}

/** Under sudo, a user's file must not become root's. Others may not be allowed to give a file away. */
function keepOwner(place: string, { uid, gid }: fs.Stats): void {
  if (uid !== process.getuid?.() || gid !== process.getgid?.()) tidy(() => fs.chownSync(place, uid, gid));
}

/** Whoever may read a file may run it. */
const modeAfter = (mode: number, executable: boolean | undefined): number =>
  executable === undefined ? mode : (mode & 0o666) | (executable ? (mode & 0o444) >> 2 : 0);

function readOrigin(work: string): string {
  const stats = fs.lstatSync(join(work, "origin"), { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.mtimeNs}` : "none";
}

export const hasJournal = (work: string): boolean => fs.existsSync(join(work, JOURNAL));

/** Takes back an unfinished `apply`, if there is one, and clears `work`. Safe to repeat after a crash of its own. */
export function undo(work: string): void {
  const hint = `Check the hosts' folders, then delete ${dirname(work)}.`;
  const journal = readOwnFile(join(work, JOURNAL), { syntax: "json", version: 1, shape: journalShape, hint });
  if (journal && (journal.origin === "none" || journal.origin !== readOrigin(work))) {
    throw new DotpackError("unsafe", `${work} holds an unfinished run that was not made here.`, { hint });
  }
  const steps = [...(journal?.steps ?? []).entries()];
  if (journal && lstat(join(work, WRITING))) {
    for (const [step, one] of steps) if (one.hash) undoStep(one, backup(work, step));
    for (const folder of journal.newFolders.toReversed()) removeIfEmpty(folder);
    fs.unlinkSync(join(work, WRITING));
  }
  for (const [step, one] of steps) if (!one.hash) undoStep(one, backup(work, step));
  fs.rmSync(join(work, JOURNAL), { force: true });
  fs.rmSync(work, { recursive: true, force: true });
}

function undoStep({ place, existed, hash }: Journal["steps"][number], saved: string): void {
  if (lstat(besideTarget(place))) fs.unlinkSync(besideTarget(place));
  const now = lstat(place);
  // What the user changed after a crash is newer than either state, and stays.
  const content = now?.isSymbolicLink() ? fs.readlinkSync(place) : now?.isFile() && readIfPresent(place);
  if (now && (!content || sha256(content) !== hash)) return;
  if (existed && lstat(saved)) {
    fs.mkdirSync(dirname(place), { recursive: true });
    move(saved, place);
  } else if (now && !existed) fs.unlinkSync(place);
}

function copy(from: string, to: string): void {
  const stats = fs.lstatSync(from);
  if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
  else {
    fs.copyFileSync(from, to);
    fs.utimesSync(to, stats.atime, stats.mtime);
    keepOwner(to, stats);
  }
}

/** A rename, which a home on another disk turns into a copy beside the target and then a rename. */
function move(from: string, to: string): void {
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (systemCodeOf(error) !== "EXDEV") throw error;
    copy(from, besideTarget(to));
    fs.renameSync(besideTarget(to), to);
    fs.unlinkSync(from);
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch (error) {
    if (!["ENOTEMPTY", "EEXIST", "ENOENT", "ENOTDIR", "EBUSY"].includes(systemCodeOf(error) ?? "")) throw error;
  }
}
