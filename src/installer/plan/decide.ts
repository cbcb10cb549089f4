import type { Adapter } from "../../model/adapter.js";
import { unique } from "../../model/collections.js";
import { type Loss, widensPermissions } from "../../model/loss.js";
import type { Resource } from "../../model/resource.js";
import { commandFor } from "../../session/install-root.js";
import type { Offered } from "../install-report.js";
import type { Consents, GivenConsent } from "../lock/consents.js";
import { LOCK_FILE, type Lock, type LockedSource, type LockRecord } from "../lock/lockfile.js";
import { isAsRecorded, isOnDisk, scriptsWithOtherLineEnds } from "../outputs/compare.js";
import { describeOutput, lockOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { commitOf, describeSource, toSourceKey } from "../resolve/locked-source.js";
import { type SourceTest, spareSource } from "./own-source.js";
import type { Change } from "./plan.js";
import { type Consent, type HostTranslation, offer, toDestination, wideningDigest } from "./translation.js";
import { spareNamesakes, sparePersonalConfig } from "./user-files.js";

/** A resource that is ready to install, with what the lock is to say of it. */
export interface Request extends Pick<LockRecord, "source" | "originalName" | "managedBy"> {
  resource: Resource;
  /** What it loses on every host, by leaving its source. */
  losses?: readonly Loss[];
  isSource?: SourceTest;
  /** Clears away another installer's copy before the hosts get theirs. It returns a refusal if it cannot. */
  makeRoom?(staged: StagedChanges, hosts: readonly HostTranslation[]): string | undefined;
}

export interface ConsentOptions {
  /** Accepts translations that widen permissions. */
  allowLossy?: boolean;
  /** Accepts resources that make a host run commands. */
  allowExec?: boolean;
}

export interface InstallPolicy extends ConsentOptions {
  /**
   * - `install`: for `hosts`, and for those that have the resource already.
   * - `restore`: exactly what the lock records, for those of its hosts that are among `hosts`.
   * - `update`: the newest version, for the hosts that have the resource.
   */
  purpose: "install" | "restore" | "update";
  hosts: readonly Adapter[];
  adapters: readonly Adapter[];
  force?: boolean;
}

export interface Decision {
  offered: Offered;
  change?: Change;
  /** To be recorded if the change is made. */
  consent?: GivenConsent;
}

/** Translates one resource, and judges it against the lock and this user's consent. */
export function decide(
  request: Request,
  policy: InstallPolicy,
  staged: StagedChanges,
  lock: Lock,
  consents: Consents,
): Decision {
  const { resource } = request;
  const { urn, kind, name } = resource;
  const recorded = lock.resources[urn];
  const source = toSourceKey(request.source);
  const given = consents.of(urn, policy.purpose === "update" && recorded ? toSourceKey(recorded.source) : source);
  const consent: Consent = {
    allowLossy: (host, digest) => policy.allowLossy === true || given?.lossy[host] === digest,
    allowExec: (digest) => policy.allowExec === true || given?.exec === digest,
  };
  let placed = offer(resource, hostsFor(policy, recorded), toDestination(staged), consent, request.losses);
  placed = sparePersonalConfig(placed, resource, staged);
  if (!recorded && !policy.force && !request.makeRoom)
    placed = spareNamesakes(placed, resource, staged, policy.hosts, request.isSource);
  const offered: Offered = { resource, ...(request.isSource ? spareSource(placed, staged, request.isSource) : placed) };
  const refuse = (refusal: string) => ({ offered: { ...offered, refusal } });
  const isSameOn = ({ host, outputs }: HostTranslation) => isAsRecorded(staged, recorded?.hosts[host] ?? [], outputs);

  const hasMoved = policy.purpose === "update" && recorded && commitOf(recorded.source) !== commitOf(request.source);
  const rewrite = hasMoved ? offered.hosts.flatMap(({ outputs }) => scriptsWithOtherLineEnds(staged, outputs)) : [];

  if (policy.purpose === "update" && recorded && offered.hosts.every(isSameOn) && rewrite.length === 0) {
    const moved = { urn, record: { ...recorded, source: request.source }, hosts: new Map() };
    if (!policy.force) return { offered: { ...offered, isCurrent: true }, change: moved };
  }
  const taken = offered.hosts.filter(({ hold }) => !hold);
  const refusal = recorded
    ? findRefusal(request, policy, recorded, offered, staged)
    : request.makeRoom?.(staged, taken);
  if (refusal) return refuse(refusal);
  // One record never covers two versions, so a host that is held back holds back the others.
  const stranded = offered.hosts.find((one) => one.hold && recorded?.hosts[one.host] && !isSameOn(one));
  if (stranded && policy.purpose !== "restore" && taken.length > 0) {
    return refuse(`The copy for ${stranded.host} cannot be brought up to date with it.`);
  }
  if (taken.length === 0) return { offered };

  const { originalName, managedBy } = request;
  const fresh = { kind, name, originalName, managedBy, source: sourceToRecord(request.source, recorded) };
  const record =
    policy.purpose === "restore" && recorded ? recorded : { ...fresh, consents: summariseConsents(offered, recorded) };
  const widened = taken.filter(({ losses }) => widensPermissions(losses));
  const lossy = Object.fromEntries(widened.map(({ host, losses }) => [host, wideningDigest(losses)]));
  const change = { urn, record, rewrite, hosts: new Map(taken.map(({ host, outputs }) => [host, outputs])) };
  return { offered, change, consent: { source, exec: offered.consents?.exec, lossy } };
}

function hostsFor({ purpose, hosts, adapters }: InstallPolicy, recorded: LockRecord | undefined): Adapter[] {
  const hasIt = ({ id }: Adapter) => recorded?.hosts[id] !== undefined;
  if (purpose === "install") return adapters.filter((one) => hosts.includes(one) || hasIt(one));
  return hosts.filter(hasIt);
}

function findRefusal(
  request: Request,
  policy: InstallPolicy,
  recorded: LockRecord,
  offered: Offered,
  staged: StagedChanges,
): string | undefined {
  const { kind, name } = recorded;
  if (policy.purpose === "restore") return findMismatch(recorded, offered, staged);
  const isSame =
    toSourceKey(recorded.source) === toSourceKey(request.source) &&
    (kind !== "mcp-server" || recorded.originalName === request.originalName) &&
    recorded.managedBy === request.managedBy;
  if (isSame || policy.force || policy.purpose === "update") return undefined;
  const from = describeSource(recorded.source) + (recorded.managedBy ? ` by ${recorded.managedBy}` : "");
  return `The ${kind} "${name}" is already installed from ${from}, and this one is from ${describeSource(request.source)}. Keep both with --as NAME, or pass --force to replace it.`;
}

/** A restore writes only what the lock vouches for: by its hash, or by the commit that it came from. */
function findMismatch(
  { name, source, hosts }: LockRecord,
  offered: Offered,
  staged: StagedChanges,
): string | undefined {
  for (const { host, outputs } of offered.hosts) {
    const [recorded, wanted] = [hosts[host] ?? [], outputs.map(lockOutput)];
    // By hash alone, since a home override may have moved the files.
    const [recordedHashes, wantedHashes] = [recorded, wanted].map(
      (lockedOutputs) => new Set(lockedOutputs.map(({ hash }) => hash)),
    );
    const stray =
      recorded.find(({ hash }) => !wantedHashes?.has(hash)) ??
      wanted.find(
        (locked) => source.type === "local" && !recordedHashes?.has(locked.hash) && !isOnDisk(staged, locked),
      );
    if (!stray) continue;
    return `${describeOutput(stray)}, as ${describeSource(source)} gives it, does not match its hash in ${LOCK_FILE}. If the source is right, run: ${commandFor(staged.installRoot, `update ${name}`)}`;
  }
  return undefined;
}

/** Naming the same thing another way leaves the lock as it is. */
function sourceToRecord(source: LockedSource, recorded: LockRecord | undefined): LockedSource {
  const versionOf = (one: LockedSource) => [toSourceKey(one), commitOf(one), one.type === "git" && one.ref].join();
  return recorded && versionOf(recorded.source) === versionOf(source) ? recorded.source : source;
}

function summariseConsents({ consents, hosts }: Offered, recorded: LockRecord | undefined): LockRecord["consents"] {
  const isLeftAsItIs = (host: string) => !hosts.some((one) => one.host === host && !one.hold);
  const lossy = unique([...(consents?.lossy ?? []), ...(recorded?.consents?.lossy?.filter(isLeftAsItIs) ?? [])]);
  return lossy.length > 0 ? { ...consents, lossy: lossy.sort() } : consents;
}
