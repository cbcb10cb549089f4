import type { Output } from "../../model/output.js";
import type { LockRecord } from "../lock/lockfile.js";
import { currentHash, identify, isWholeFile, type LockedOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";

export interface Conflict {
  /**
   * - `edited`: ours, and changed since.
   * - `foreign`: something that dotpack did not write is there.
   * - `taken`: another resource or host needs different content there.
   * - `blocked`: a file cannot be put there at all.
   */
  type: "edited" | "foreign" | "taken" | "blocked";
  locked: LockedOutput;
  /** Who has it, or what is in the way. */
  detail?: string;
}

export interface Wanted {
  output: Output;
  locked: LockedOutput;
  identity: string;
}

/** For each thing on disk, who records it and with what hash. The inner key is `<urn> <host>`. */
export type Owners = Map<string, Map<string, string>>;

interface Scene {
  staged: StagedChanges;
  owners: Owners;
  force?: boolean;
  keepEdits?: boolean;
}

/** Finds, host by host, what stands between one resource's recorded parts and its wanted ones. */
export function conflictFinder(
  { staged, owners, force, keepEdits }: Scene,
  urn: string,
  recorded: LockRecord["hosts"],
  wantedByHost: ReadonlyMap<string, readonly Wanted[]>,
): (host: string) => Conflict[] {
  const changing = new Set([...wantedByHost.keys()].map((host) => `${urn} ${host}`));
  const holdersOf = (identity: string) => [...(owners.get(identity) ?? [])];
  const hasOtherUser = (identity: string) => holdersOf(identity).some(([owner]) => !changing.has(owner));
  const wantedAnywhere = new Set([...wantedByHost.values()].flat().map(({ identity }) => identity));
  const leaving = new Set(
    [...wantedByHost.keys()]
      .flatMap((host) => (recorded[host] ?? []).map((locked) => identify(staged, locked)))
      .filter((identity) => !wantedAnywhere.has(identity) && !hasOtherUser(identity)),
  );
  const claimed = new Map<string, { host: string; hash: string }>();

  function inRecorded(locked: LockedOutput, wantedHashes: ReadonlyMap<string, string>): Conflict | undefined {
    const identity = identify(staged, locked);
    const [now, next] = [currentHash(staged, locked), wantedHashes.get(identity)];
    // What stays for another user is not touched, so its state does not matter.
    if (now === undefined || (next === undefined && hasOtherUser(identity))) return undefined;
    const obstacle = staged.obstacleTo(locked.path, !isWholeFile(locked));
    if (obstacle) return next === undefined ? { type: "blocked", locked, detail: obstacle } : undefined;
    const isSettled = force || now === locked.hash || now === next || (keepEdits && next === locked.hash);
    return isSettled ? undefined : { type: "edited", locked };
  }

  function inWanted({ locked, identity }: Wanted, host: string): Conflict | undefined {
    const obstacle = staged.obstacleTo(locked.path, !isWholeFile(locked), leaving);
    if (obstacle) return { type: "blocked", locked, detail: obstacle };
    const sibling = claimed.get(identity);
    if (sibling && sibling.hash !== locked.hash) return { type: "taken", locked, detail: `${urn} ${sibling.host}` };
    const holders = holdersOf(identity);
    const rival = holders.find(([owner, hash]) => hash !== locked.hash && !changing.has(owner));
    if (rival) return { type: "taken", locked, detail: rival[0] };
    const now = staged.isFolder(locked.path) ? undefined : currentHash(staged, locked);
    if (force || now === undefined || now === locked.hash || holders.some(([, hash]) => hash === now)) return undefined;
    const isJudgedAsRecorded = holders.some(([owner]) => owner === `${urn} ${host}`);
    return isJudgedAsRecorded ? undefined : { type: holders.length > 0 ? "edited" : "foreign", locked };
  }

  return (host) => {
    const wanted = wantedByHost.get(host) ?? [];
    const wantedHashes = new Map(wanted.map(({ identity, locked }) => [identity, locked.hash]));
    const conflicts = [
      ...(recorded[host] ?? []).flatMap((locked) => inRecorded(locked, wantedHashes) ?? []),
      ...wanted.flatMap((one) => inWanted(one, host) ?? []),
    ];
    if (conflicts.length === 0)
      for (const { identity, locked } of wanted) claimed.set(identity, { host, hash: locked.hash });
    return conflicts;
  };
}
