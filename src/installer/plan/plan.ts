import { groupBy } from "../../model/collections.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { memoise } from "../../model/memoise.js";
import type { Output } from "../../model/output.js";
import type { Session } from "../../session/session.js";
import { folderOf } from "../../sources/file-tree.js";
import { isPackageFile } from "../link/package-folder.js";
import type { Consents } from "../lock/consents.js";
import type { Ledger } from "../lock/ledger.js";
import { isWholeFile, type LockedOutput } from "../lock/locked-output.js";
import { type Lock, listAllLocked } from "../lock/lockfile.js";
import { sameOutputs } from "../outputs/compare.js";
import { areFormsWorthIt, saysTheSame } from "../outputs/forms.js";
import { identify, lockOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { carryOut, claim, needsWriting, type Outcome, type State } from "./carry-out.js";
import type { Confinement } from "./confinement.js";
import { conflictFinder, type Scene, type Wanted } from "./conflicts.js";
import { readMarkedRecords } from "./markers.js";
import type { Change, Owner, PlanOptions } from "./policy.js";

export type { Outcome };

/** The files that `sync` has rendered from an AGENTS.md, as one transaction sees them. */
export interface RenderedFiles {
  /** The memory files that `sync` is told to render, and that are not there. */
  missing: readonly string[];
  /** Asks for a file to be brought up to date, and gives the reason if it cannot be. */
  need(path: string): Promise<string | undefined>;
  /** Stages those that are needed, and those that the plan has changed the source of. */
  follow(transaction: Transaction): Promise<Diagnostic[]>;
  /** Called once `sync` has planned every target in this transaction. Only a later change is left to follow. */
  noteSync(): void;
  /** Called once the plan has been applied. */
  remember(): void;
}

export interface WritingSession extends Session {
  followSources?(session: Session, staged: StagedChanges, lock: Lock): RenderedFiles;
}

/** One run's hold on a scope: the state that it found, and what its plans have made of that so far. */
export interface Transaction {
  session: Session;
  staged: StagedChanges;
  /** What is installed, which each plan that the lock owns brings up to date. */
  records: Lock["resources"];
  ledger: Ledger;
  consents: Consents;
  confinement: Confinement;
  rendered?: RenderedFiles;
}

/** Compares wanted, recorded and on-disk state, and stages the difference. */
export function planChanges(
  transaction: Transaction,
  owner: Owner,
  changes: readonly Change[],
  { force, keepEdits }: PlanOptions,
): Outcome[] {
  const { staged, records, confinement } = transaction;
  const resources = owner === "lock" ? records : owner === "marker" ? readMarkedRecords(staged, changes) : {};
  // Formatters run over projects, and not over homes.
  const recordsForms =
    owner === "lock" &&
    staged.installRoot.scope !== "personal" &&
    (changes.every(({ record }) => record.managedBy) ||
      areFormsWorthIt(
        staged.installRoot.root,
        changes.flatMap(({ hosts }) => [...hosts.values()].flatMap((outputs) => outputs ?? [])),
      ));
  const state: State = { staged, resources, owners: new Map(), recordsForms, force, keepEdits };
  const follows = movingTogether(changes);
  for (const [urn, record] of Object.entries(resources)) {
    for (const [host, lockedOutputs] of Object.entries(record.hosts)) claim(state, urn, host, lockedOutputs);
  }
  // Removals go first, so that what they free can be used.
  const isRemoval = (change: Change) => [...change.hosts.values()].every((outputs) => outputs === null);
  return [...changes.filter(isRemoval), ...changes.filter((change) => !isRemoval(change))].flatMap((change) => {
    const outcomes = planChange({ ...state, follows }, change);
    // A marked file's path comes from the user's own settings, a setting's from a host's table, and any other from a
    // package or a lock.
    if (owner !== "marker" && !change.isSetting)
      for (const outcome of outcomes) confinement.checkOutputs(outcome, change.subfolder);
    for (const { status, host } of owner === "lock" ? outcomes : [])
      if (status === "kept") transaction.ledger.leftBehind.add(`${change.urn} ${host}`);
    // What a marker owns has its backup beside it.
    for (const { status, overridden } of owner === "marker" ? [] : outcomes)
      if (status !== "conflict")
        for (const { locked } of overridden) staged.backups.keep(locked.path, !isWholeFile(locked));
    return outcomes;
  });
}

/** A place that the lock already used was not there first: it is empty because our files were deleted. */
export function stillKept({ kept }: StagedChanges, before: Lock, after: Lock): string[] {
  if (kept.size === 0) return [];
  const [usedBefore, usedAfter] = [before, after].map((lock) => {
    const used = new Set<string>();
    for (const locked of listAllLocked(lock)) {
      for (let path = locked.path; path && !used.has(path); path = folderOf(path)) used.add(path);
    }
    return used;
  });
  const isUsed = (mark: string) => usedAfter?.has(mark) || usedAfter?.has(mark.split("#")[0] ?? "");
  return [...kept].filter((mark) => isUsed(mark) && (before.kept.includes(mark) || !usedBefore?.has(mark)));
}

/** A package's loose file has several owners, which one plan takes to a new version one after another. */
function movingTogether(changes: readonly Change[]): Scene["follows"] {
  const wanted = memoise(
    () =>
      new Map(
        changes.flatMap(({ urn, hosts }) => [...hosts].map(([host, outputs]) => [`${urn} ${host}`, outputs ?? []])),
      ),
  );
  const byPath = memoise((owner: string) => groupBy(wanted().get(owner) ?? [], ({ path }) => path));
  return (owner, locked) =>
    isPackageFile(locked) &&
    wanted().has(owner) &&
    (byPath(owner).get(locked.path) ?? []).every((output) => lockOutput(output).hash === locked.hash);
}

function planChange(state: State & Scene, change: Change): Outcome[] {
  const { urn } = change;
  const recorded = state.resources[urn]?.hosts ?? {};
  const { kind } = change.record;
  const wantedByHost = new Map(
    [...change.hosts].map(([host, outputs]) => [host, (outputs ?? []).map((output) => toWanted(state, output))]),
  );
  const conflictsOn = conflictFinder(state, change, recorded, wantedByHost);
  const outcomes = [...change.hosts].map(([host, outputs]): Outcome => {
    const before = recorded[host] ?? [];
    const wanted = wantedByHost.get(host) ?? [];
    const { conflicts, overridden } = conflictsOn(host);
    if (!outputs)
      return {
        urn,
        kind,
        host,
        status: conflicts.length > 0 ? "kept" : "removed",
        lockedOutputs: before,
        conflicts,
        overridden,
      };
    const isSettled = isInPlace(state, before, wanted) && !outputs.some((one) => change.rewrite?.includes(one));
    const status = conflicts.length > 0 ? "conflict" : isSettled ? "unchanged" : "written";
    return { urn, kind, host, status, lockedOutputs: wanted.map(({ locked }) => locked), conflicts, overridden };
  });

  // A record names one version of its source, so the hosts that it has move to another together or not at all.
  const stuck = outcomes.find(({ host, status, lockedOutputs }) => {
    return status === "conflict" && host in recorded && !sameOutputs(recorded[host] ?? [], lockedOutputs);
  });
  if (stuck) {
    return outcomes.map((one) =>
      one.status === "conflict" ? one : { ...one, status: "conflict", conflicts: stuck.conflicts },
    );
  }
  carryOut(state, change, outcomes, wantedByHost);
  return outcomes;
}

function toWanted({ staged, owners, force }: State, output: Output): Wanted {
  let locked = lockOutput(output);
  const hash = output.type === "file" && !force ? staged.hashOf(output.path) : undefined;
  if (output.type === "file" && hash && hash !== locked.hash) {
    // A file that a formatter has gone over is as wanted if it says the same, though its source was formatted too.
    const bytes = staged.read(output.path);
    const isOurs = owners.has(identify(staged, locked));
    const found = isOurs ? staged.findReformatted(output.path)?.hash : hash;
    // A new version may differ from the old in no more than its code's punctuation, and must still arrive.
    if (found && bytes && saysTheSame(output.path, bytes, output.bytes, !isOurs)) locked = { ...locked, hash: found };
  }
  return { output, locked, identity: identify(staged, locked) };
}

function isInPlace(state: State, before: readonly LockedOutput[], wanted: readonly Wanted[]): boolean {
  const toRecord = wanted
    .filter(({ identity }) => state.force || state.owners.has(identity))
    .map(({ locked }) => locked);
  return !wanted.some(({ locked }) => needsWriting(state, locked)) && sameOutputs(before, toRecord);
}
