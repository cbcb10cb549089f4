import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Adapter } from "../../model/adapter.js";
import { DotpackError, messageOf, systemCodeOf } from "../../model/error.js";
import { availableAdapters } from "../../session/available.js";
import type { InstallRoot } from "../../session/install-root.js";
import { Consents } from "../lock/consents.js";
import { LOCK_FILE, type Lock, listAllLocked, lockPathOf, readLock, renderLock } from "../lock/lockfile.js";
import { isWholeFile } from "../outputs/on-disk.js";
import { StagedChanges } from "../outputs/staged-changes.js";
import { Confinement } from "../plan/confinement.js";
import type { Plan } from "../plan/plan.js";
import { apply, type FileChange, hasJournal, removeIfEmpty, tidy, undo } from "./journal.js";
import { assertUsersOwn, linksLeadingOut } from "./outside-links.js";
import { acquire } from "./process-lock.js";

export interface WriteOptions {
  /** Plans and reports, and writes nothing. */
  dryRun?: boolean;
  /** Overwrites files that were edited or that dotpack did not write. */
  force?: boolean;
  /** Aborting it before the commit leaves the old state. */
  signal?: AbortSignal;
}

export interface TransactOptions extends WriteOptions {
  /** Whose folders may be written to. Defaults to the available ones. */
  adapters?: readonly Adapter[];
  /** The lock, and not the user, said what to write. Then only their own links may lead out of the project. */
  isFromLock?: boolean;
  /** Fails rather than change what the lock records. */
  frozen?: boolean;
}

/** Beside the lock, so it is on the same disk as the hosts' folders and outside all of them. */
export const TRANSACTION_FOLDER = ".dotpack-tx";

/**
 * Plans against the scope's present state and applies the plan, with no other run in between.
 * A run that was killed is undone first.
 */
export async function transact<Planned extends { plan: Plan }>(
  installRoot: InstallRoot,
  options: TransactOptions,
  makePlan: (staged: StagedChanges, lock: Lock, consents: Consents) => Planned,
): Promise<Planned> {
  const { dryRun, signal, frozen } = options;
  const confinement = new Confinement(
    installRoot,
    options.adapters ?? (await availableAdapters(installRoot.context)).adapters,
  );
  const planOn = async (lock: Lock) => {
    confinement.checkLock(lock);
    const staged = new StagedChanges(installRoot, new Set(lock.kept), { locations: confinement.locations });
    const consents = new Consents(staged);
    const planned = makePlan(staged, lock, consents);
    const { plan } = planned;
    for (const { host, kind, lockedOutputs } of plan.outcomes) confinement.checkOutputs(host, kind, lockedOutputs);
    const links = linksLeadingOut(staged, plan.writes).filter(({ text }) => !consents.links.has(text));
    if (options.isFromLock) await assertUsersOwn(staged, links);
    else for (const { text } of links) consents.links.add(text);
    if (frozen) assertSameRecords(lock, plan.lock);
    consents.forgetRemoved(lock, plan.lock);
    const own = consents.pending();
    const changes = [...plan.writes, ...own.changes, ...(frozen ? [] : lockChange(staged, lock, plan.lock))];
    return { planned, changes, prune: [...plan.foldersToPrune, ...own.foldersToPrune] };
  };
  if (dryRun) return (await planOn(await settledLock(installRoot, signal))).planned;
  return exclusively(installRoot, signal, async (work) => {
    const { planned, changes, prune } = await planOn(readLock(installRoot));
    if (changes.length > 0) await apply(work, changes, prune, signal);
    return planned;
  });
}

/** The lock, once any killed run has been undone. It writes nothing otherwise. */
export async function settledLock(installRoot: InstallRoot, signal?: AbortSignal): Promise<Lock> {
  const isUnsettled = isOwnFolder(join(installRoot.stateFolder, TRANSACTION_FOLDER));
  return isUnsettled ? exclusively(installRoot, signal, async () => readLock(installRoot)) : readLock(installRoot);
}

/** The settled lock, refused if it records anything outside the hosts' folders. */
export async function confinedLock(
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
  signal?: AbortSignal,
): Promise<Lock> {
  const lock = await settledLock(installRoot, signal);
  new Confinement(installRoot, adapters).checkLock(lock);
  return lock;
}

/** What dotpack wrote is no part of a source, even when the source is the project itself. */
export function ownPlaces(installRoot: InstallRoot, lock: Lock): Set<string> {
  const staged = new StagedChanges(installRoot, new Set());
  const files = listAllLocked(lock).filter(isWholeFile);
  const paths = [LOCK_FILE, TRANSACTION_FOLDER, ...files.map(({ path }) => path)];
  return new Set(paths.filter((path) => staged.canPlace(path)).map((path) => staged.placeOf(path)));
}

function assertSameRecords(before: Lock, after: Lock): void {
  if (renderLock({ ...after, kept: before.kept }) === renderLock(before)) return;
  const urn = Object.keys({ ...before.resources, ...after.resources }).find(
    (one) => JSON.stringify(before.resources[one]) !== JSON.stringify(after.resources[one]),
  );
  throw new DotpackError("conflict", `--frozen forbids changing ${LOCK_FILE}, and ${urn} would change it.`, {
    hint: `Run it without --frozen, and commit ${LOCK_FILE}.`,
  });
}

function lockChange(staged: StagedChanges, before: Lock, after: Lock): FileChange[] {
  const text = renderLock(after);
  if (text === renderLock(before)) return [];
  const { installRoot } = staged;
  const place = staged.real(lockPathOf(installRoot));
  if (linksLeadingOut(staged, [{ path: LOCK_FILE, place }]).length > 0) {
    const hint = "Replace the link with the file itself.";
    throw new DotpackError("unsafe", `${lockPathOf(installRoot)} is a link that leaves the project.`, { hint });
  }
  return [{ place, bytes: text === undefined ? undefined : Buffer.from(text), executable: undefined }];
}

/** False when there is nothing there. A committed link must not choose where work is staged and then deleted. */
function isOwnFolder(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return stats !== undefined;
  throw new DotpackError("unsafe", `${folder} is not a folder that dotpack made.`, { hint: "Delete it." });
}

async function exclusively<Result>(
  installRoot: InstallRoot,
  signal: AbortSignal | undefined,
  task: (work: string) => Promise<Result>,
): Promise<Result> {
  const folder = join(installRoot.stateFolder, TRANSACTION_FOLDER);
  const work = join(folder, "work");
  let release = () => {};
  try {
    isOwnFolder(folder);
    release = await acquire(folder, signal);
    if (isOwnFolder(work)) undo(work);
    return await task(work);
  } catch (error) {
    throw error instanceof DotpackError || !systemCodeOf(error) ? error : writeFailure(error, hasJournal(work));
  } finally {
    tidy(release);
    tidy(() => removeIfEmpty(folder));
    if (installRoot.scope === "personal" && !installRoot.context.env.DOTPACK_HOME)
      tidy(() => removeIfEmpty(installRoot.stateFolder));
  }
}

function writeFailure(cause: unknown, isUnfinished: boolean): DotpackError {
  const state = isUnfinished ? "The next run will undo what was begun." : "Nothing was changed.";
  const isFull = ["ENOSPC", "EDQUOT"].includes(systemCodeOf(cause) ?? "");
  const hint = isFull ? "Free some disk space and run it again." : "Check that you may write there, and run it again.";
  // A rename names the staged file first, which means nothing to the user.
  const reason = messageOf(cause).replace(/rename '[^']*[/\\]new-\d+' -> /, "");
  return new DotpackError("write-failed", `Cannot write: ${reason}. ${state}`, { hint, cause });
}
