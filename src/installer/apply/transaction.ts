import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { canWriteIn, readIfPresent } from "../../formats/own-file.js";
import { DotpackError } from "../../model/error.js";
import type { InstallRoot } from "../../session/install-root.js";
import type { Session } from "../../session/session.js";
import { Consents } from "../lock/consents.js";
import { isWholeFile } from "../lock/locked-output.js";
import { LOCK_FILE, type Lock, listAllLocked, lockPathOf, parseLock, renderLock } from "../lock/lockfile.js";
import { inProfile, toStored } from "../lock/profiles.js";
import { StagedChanges, type Write } from "../outputs/staged-changes.js";
import { Confinement } from "../plan/confinement.js";
import { stillKept, type Transaction, type WritingSession } from "../plan/plan.js";
import type { WriteOptions } from "../plan/policy.js";
import { guardSecrets } from "../plan/privacy.js";
import { removeIfEmpty, tidy } from "./disk.js";
import { type Apply, exclusively, settle, TRANSACTION_FOLDER } from "./exclusive.js";
import { ChangedMeanwhile, type FileChange } from "./journal.js";
import { assertUsersOwn, linksLeadingOut } from "./outside-links.js";

/** Plans against the scope's present state and applies the plan, with no other run in between. */
export async function transact<Planned>(
  session: WritingSession,
  { dryRun, isPreview, isFromLock, isRestore, frozen }: WriteOptions,
  plan: (transaction: Transaction) => Planned | Promise<Planned>,
): Promise<{ planned: Planned; writes: Write[]; before: Lock; after: Lock }> {
  const confinement = new Confinement(session, session.adapters);
  const run = async (apply?: Apply) => {
    const lockBytes = isPreview ? undefined : readIfPresent(lockPathOf(session));
    const before = inProfile(session, parseLock(session, lockBytes));
    confinement.checkLock(before);
    const staged = new StagedChanges(session, { lock: before, isBlank: isPreview, locations: confinement.locations });
    const consents = new Consents(staged);
    const records = { ...before.resources };
    const rendered =
      isPreview || session.scope === "personal" ? undefined : session.followSources?.(session, staged, before);
    const transaction = { session, staged, records, consents, confinement, rendered };
    const planned = await plan(transaction);
    const faults = (await rendered?.follow(transaction)) ?? [];

    const writes = staged.writes();
    const after = { ...before, resources: records, kept: stillKept(staged, before, { ...before, resources: records }) };
    const links = linksLeadingOut(staged, writes).filter(({ text }) => !consents.links.has(text));
    if (isFromLock) await assertUsersOwn(staged, links);
    else for (const { text } of links) consents.links.add(text);
    // What the lock asked for itself has the recorded sources, even where today's translation has other hashes.
    if (frozen && !isRestore) assertSameRecords(before, after);
    consents.forgetRemoved(before, after);
    const own = consents.pending();
    const checked = guardSecrets(session, staged, [
      ...writes,
      ...(frozen ? [] : lockChange(staged, toStored(session, before), toStored(session, after), lockBytes)),
    ]);
    // A consent that cannot be stored is asked for again.
    const stored = own.changes.filter(({ place }) => canWriteIn(dirname(place)));
    const changes = [...staged.backups.changes(), ...stored, ...checked];
    await apply?.(changes, [...staged.foldersToPrune(), ...own.foldersToPrune]);
    // A run that was shown as a plan first finds its faults twice.
    session.diagnostics.push(
      ...faults.filter((one) => !session.diagnostics.some((said) => isDeepStrictEqual(said, one))),
    );
    if (apply) rendered?.remember();
    if (apply) session.diagnostics.unshift(...staged.backups.describe());
    return { planned, writes, before, after };
  };
  if (isPreview) return run();
  if (dryRun) return settle(session.stateFolder, session.signal).then(() => run());
  const result = await untilUndisturbed(() => exclusively(session.stateFolder, session.signal, run));
  // dotpack's own folder in the home goes with the last thing in it.
  if (session.scope === "personal" && !session.context.env.DOTPACK_HOME) tidy(() => removeIfEmpty(session.stateFolder));
  return result;
}

const MOST_TRIES = 5;

/** A host may write its config at any time. The run is then undone, and planned again on top of that change. */
async function untilUndisturbed<Result>(attempt: () => Promise<Result>, tries = 1): Promise<Result> {
  return attempt().catch((error) =>
    error instanceof ChangedMeanwhile && tries < MOST_TRIES
      ? untilUndisturbed(attempt, tries + 1)
      : Promise.reject(error),
  );
}

/** The lock, once any killed run has been undone. It is refused if it records anything outside the hosts' folders. */
export async function openLock(session: Session): Promise<Lock> {
  await settle(session.stateFolder, session.signal);
  const lock = inProfile(session, parseLock(session, readIfPresent(lockPathOf(session))));
  new Confinement(session, session.adapters).checkLock(lock);
  return lock;
}

/** What dotpack wrote is no part of a source, even when the source is the project itself. */
export function listOwnPlaces(installRoot: InstallRoot, lock: Lock): Set<string> {
  const staged = new StagedChanges(installRoot);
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

function lockChange(staged: StagedChanges, before: Lock, after: Lock, read?: Uint8Array): FileChange[] {
  const text = renderLock(after);
  if (text === renderLock(before)) return [];
  const { installRoot } = staged;
  const place = staged.real(lockPathOf(installRoot));
  if (linksLeadingOut(staged, [{ path: LOCK_FILE, place }]).length > 0) {
    const hint = "Replace the link with the file itself.";
    throw new DotpackError("unsafe", `${lockPathOf(installRoot)} is a link that leaves the project.`, { hint });
  }
  return [{ place, bytes: text === undefined ? undefined : Buffer.from(text), expected: read ?? null }];
}
