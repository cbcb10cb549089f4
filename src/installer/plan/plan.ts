import type { Kind } from "../../model/kind.js";
import type { Output } from "../../model/output.js";
import { folderOf } from "../../sources/file-tree.js";
import { type Lock, type LockRecord, listAllLocked } from "../lock/lockfile.js";
import { isOnDisk, sameOutputs } from "../outputs/compare.js";
import {
  currentHash,
  dropOutput,
  identify,
  isWholeFile,
  type LockedOutput,
  lockOutput,
  putOutput,
} from "../outputs/on-disk.js";
import type { StagedChanges, Write } from "../outputs/staged-changes.js";
import { type Conflict, conflictFinder, type Owners, type Wanted } from "./conflicts.js";

/** What one resource should become. Hosts that it does not mention stay as they are. */
export interface Change {
  urn: string;
  record: Omit<LockRecord, "hosts">;
  /** `null` takes the resource off that host. */
  hosts: ReadonlyMap<string, readonly Output[] | null>;
  /** Written even though their hashes match. */
  rewrite?: readonly Output[];
}

export interface Outcome {
  urn: string;
  kind: Kind;
  host: string;
  /** `kept` is a removal that left edited parts behind. */
  status: "written" | "unchanged" | "removed" | "kept" | "conflict";
  lockedOutputs: LockedOutput[];
  conflicts: Conflict[];
}

/** Final bytes, and the lock that records them. */
export interface Plan {
  writes: Write[];
  foldersToPrune: string[];
  lock: Lock;
  outcomes: Outcome[];
}

export interface PlanOptions {
  /** Overwrites edits and foreign files, and takes over files that are already as wanted. */
  force?: boolean;
  /** An edited part that has nothing new to take stays as it is, and is no conflict. */
  keepEdits?: boolean;
}

interface State extends PlanOptions {
  staged: StagedChanges;
  resources: Lock["resources"];
  owners: Owners;
}

/** Compares wanted, recorded and on-disk state. Every command that writes goes through here. */
export function planChanges(
  staged: StagedChanges,
  lock: Lock,
  changes: readonly Change[],
  options: PlanOptions = {},
): Plan {
  const { force, keepEdits } = options;
  const state: State = { staged, resources: { ...lock.resources }, owners: new Map(), force, keepEdits };
  for (const [urn, record] of Object.entries(lock.resources)) {
    for (const [host, lockedOutputs] of Object.entries(record.hosts)) claim(state, urn, host, lockedOutputs);
  }
  // Removals go first, so that what they free can be used.
  const isRemoval = (change: Change) => [...change.hosts.values()].every((outputs) => outputs === null);
  const ordered = [...changes.filter(isRemoval), ...changes.filter((change) => !isRemoval(change))];
  const outcomes = ordered.flatMap((change) => planChange(state, change));
  const planned = { ...lock, resources: state.resources };
  return {
    writes: staged.writes(),
    foldersToPrune: staged.foldersToPrune(),
    lock: { ...planned, kept: stillKept(staged, lock, planned) },
    outcomes,
  };
}

/** A place that the lock already used was not there first: it is empty because our files were deleted. */
function stillKept({ kept }: StagedChanges, before: Lock, after: Lock): string[] {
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

function claim({ staged, owners }: State, urn: string, host: string, lockedOutputs: readonly LockedOutput[]): void {
  for (const locked of lockedOutputs) {
    // A part under a home variable that is not set now cannot collide with anything.
    if (!staged.canPlace(locked.path)) continue;
    const identity = identify(staged, locked);
    owners.set(identity, (owners.get(identity) ?? new Map()).set(`${urn} ${host}`, locked.hash));
  }
}

function planChange(state: State, change: Change): Outcome[] {
  const { urn } = change;
  const recorded = state.resources[urn]?.hosts ?? {};
  const { kind } = change.record;
  const wantedByHost = new Map(
    [...change.hosts].map(([host, outputs]) => [host, (outputs ?? []).map((output) => toWanted(state.staged, output))]),
  );
  const conflictsOn = conflictFinder(state, urn, recorded, wantedByHost);
  const outcomes = [...change.hosts].map(([host, outputs]): Outcome => {
    const before = recorded[host] ?? [];
    const wanted = wantedByHost.get(host) ?? [];
    const conflicts = conflictsOn(host);
    if (!outputs)
      return { urn, kind, host, status: conflicts.length > 0 ? "kept" : "removed", lockedOutputs: before, conflicts };
    const isSettled = isInPlace(state, before, wanted) && !outputs.some((one) => change.rewrite?.includes(one));
    const status = conflicts.length > 0 ? "conflict" : isSettled ? "unchanged" : "written";
    return { urn, kind, host, status, lockedOutputs: wanted.map(({ locked }) => locked), conflicts };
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

function toWanted(staged: StagedChanges, output: Output): Wanted {
  const locked = lockOutput(output);
  return { output, locked, identity: identify(staged, locked) };
}

function isInPlace(state: State, before: readonly LockedOutput[], wanted: readonly Wanted[]): boolean {
  const toRecord = wanted
    .filter(({ identity }) => state.force || state.owners.has(identity))
    .map(({ locked }) => locked);
  return !wanted.some(({ locked }) => needsWriting(state, locked)) && sameOutputs(before, toRecord);
}

function needsWriting({ staged, owners, keepEdits }: State, locked: LockedOutput): boolean {
  if (isOnDisk(staged, locked)) return false;
  const isRecorded = keepEdits && [...(owners.get(identify(staged, locked))?.values() ?? [])].includes(locked.hash);
  return !(isRecorded && ![undefined, locked.hash].includes(currentHash(staged, locked)));
}

function carryOut(state: State, change: Change, outcomes: readonly Outcome[], wantedByHost: Map<string, Wanted[]>) {
  const { staged, owners, resources, force } = state;
  const { urn } = change;
  const hosts = { ...resources[urn]?.hosts };
  const accepted = outcomes.filter(({ status }) => status !== "conflict");
  const released = accepted.flatMap(({ host }) => hosts[host] ?? []);
  const wasExecutable = new Set(
    released.filter((locked) => locked.executable).map((locked) => identify(staged, locked)),
  );
  // An equal file that the user put there stays theirs, so that a removal never takes it.
  const isOurs = ({ identity, locked }: Wanted) =>
    force || owners.has(identity) || currentHash(staged, locked) !== locked.hash;
  const oursByHost = new Map(accepted.map(({ host }) => [host, (wantedByHost.get(host) ?? []).filter(isOurs)]));

  for (const { host, status, conflicts } of accepted) {
    const ours = oursByHost.get(host) ?? [];
    for (const { output, locked, identity } of ours) {
      const losesBit = !locked.executable && wasExecutable.has(identity);
      if (force || losesBit || change.rewrite?.includes(output) || needsWriting(state, locked))
        putOutput(staged, output);
    }
    for (const locked of hosts[host] ?? []) owners.get(identify(staged, locked))?.delete(`${urn} ${host}`);
    const lockedOutputs =
      status === "kept" ? outputsToKeep(hosts[host] ?? [], conflicts) : ours.map(({ locked }) => locked);
    if (status === "removed") delete hosts[host];
    else hosts[host] = lockedOutputs;
    claim(state, urn, host, lockedOutputs);
  }
  for (const locked of released) {
    const identity = identify(staged, locked);
    if (owners.get(identity)?.size !== 0) continue;
    owners.delete(identity);
    dropOutput(staged, locked);
  }
  if (Object.keys(hosts).length === 0) delete resources[urn];
  else if (accepted.length > 0 || outcomes.length === 0) resources[urn] = { ...change.record, hosts };
}

/** An entry that stays still runs its scripts, so they stay with it. */
function outputsToKeep(recorded: readonly LockedOutput[], conflicts: readonly Conflict[]): LockedOutput[] {
  const edited = conflicts.map(({ locked }) => locked);
  return recorded.filter((locked) => edited.includes(locked) || (isWholeFile(locked) && !edited.every(isWholeFile)));
}
