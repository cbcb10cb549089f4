import type { Adapter } from "../../model/adapter.js";
import { compareText } from "../../model/collections.js";
import { hostScopeOf } from "../../session/install-root.js";
import { type Destination, parseOnce } from "../../translator/emit.js";
import { linkReferences } from "../../translator/references.js";
import { translateResource } from "../../translator/translate.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { commitOf, describeSource, toSourceKey } from "../resolve/locked-source.js";
import type { Request } from "../resolve/request.js";
import { judgeConsent, type Translation } from "./consent.js";
import { type Decision, decide, withdraw } from "./decide.js";
import { type Amend, planGuardsFirst } from "./guarded.js";
import { keepHiddenMemory } from "./hidden-memory.js";
import { judgeSpellings } from "./judge-spellings.js";
import { keepWithinLimits } from "./memory-limits.js";
import { describeEdited, describeMovedTag, followRenamedFolders } from "./moved-source.js";
import { planChanges, type Transaction } from "./plan.js";
import type { Change, InstallPolicy } from "./policy.js";
import { keepPrivate } from "./privacy.js";
import { judgeByReaders } from "./readers.js";
import { inRecordedPlaces } from "./recorded-places.js";
import { keepRendered } from "./rendered-memory.js";
import { acceptEarlierCopies } from "./restoring.js";
import { keepUnreadable } from "./source-modes.js";
import { UserFiles } from "./user-files.js";

export function toDestination(
  staged: StagedChanges,
  { toBeRendered, sourceMemory }: Partial<InstallPolicy> = {},
): Destination {
  const { scope, context, fieldSpecs } = staged.installRoot;
  const exists = (path: string) => scope !== "personal" && staged.exists(path);
  return {
    scope: hostScopeOf(staged.installRoot),
    isWorkspace: scope === "workspace",
    fieldSpecs,
    env: context.env,
    home: context.home,
    read: (path) => staged.lenientText(path),
    parse: parseOnce(),
    toBeRendered,
    inPlace: sourceMemory && { memoryFiles: sourceMemory, exists },
  };
}

/** Translates and plans. Every command that puts a resource anywhere goes through here. */
export async function planRequests(transaction: Transaction, given: readonly Request[], policy: InstallPolicy) {
  const { session, staged } = transaction;
  const records = recordsFor(transaction, policy);
  // Another run may have removed, pinned or updated a record since it was fetched, and its word is the later one.
  const requests = given.filter(({ resource, locked }) => !locked || isSameVersion(locked, records[resource.urn]));
  const userFiles = new UserFiles(session, staged, requests);
  const isInstall = policy.purpose === "install" && policy.owner === "lock";
  const replaced = isInstall ? followRenamedFolders(transaction, requests, toDestination(staged, policy)) : undefined;
  const planned = await planGuardsFirst(requests, records, staged, (some, amend) =>
    planRound(transaction, some, policy, { userFiles, amend, replaced }),
  );
  for (const translation of planned.translations) keepUnreadable(staged, translation);
  return planned;
}

const isSameVersion = (a: LockRecord, b: LockRecord | undefined): boolean =>
  b !== undefined && describeSource(a.source) === describeSource(b.source) && commitOf(a.source) === commitOf(b.source);

interface Surroundings {
  userFiles: UserFiles;
  amend: Amend;
  /** The record that each request takes the place of, by the request's URN. */
  replaced?: ReadonlyMap<string, LockRecord>;
}

const recordsFor = ({ records }: Transaction, { owner }: InstallPolicy) => (owner === "lock" ? records : {});

async function planRound(
  transaction: Transaction,
  requests: readonly Request[],
  policy: InstallPolicy,
  { userFiles, amend, replaced }: Surroundings,
) {
  const { session, staged, consents } = transaction;
  const { adapters } = session;
  const records = recordsFor(transaction, policy);
  const destination = toDestination(staged, { toBeRendered: transaction.rendered?.missing, ...policy });

  const judged: Translation[] = [];
  const judgedBy = new Map<string, LockRecord | undefined>();
  for (const request of requests) {
    const { urn } = request.resource;
    const recorded = policy.purpose === "restore" ? request.locked : records[urn];
    const hasIt = ({ id }: Adapter) => recorded?.hosts[id] !== undefined;
    const hosts =
      policy.purpose === "install"
        ? adapters.filter((one) => policy.hosts.includes(one) || hasIt(one))
        : policy.hosts.filter(hasIt);
    const source = policy.purpose === "update" && recorded ? recorded.source : request.source;
    const given = policy.owner === "lock" ? consents.of(urn, toSourceKey(source)) : undefined;
    const sharing = adapters.filter((one) => hosts.includes(one) || hasIt(one)).map(({ id }) => id);
    const locked = policy.purpose === "restore" ? recorded : undefined;
    const judge = (one: Request) => {
      const own = amend(
        one,
        inRecordedPlaces(translateResource(one, hosts, { ...destination, hosts: sharing }), locked),
      );
      const translated = judgeByReaders(transaction, one.resource, own, destination, { ...policy, recorded });
      return judgeConsent(transaction, one, translated, policy, { recorded, given });
    };
    const spelled = judgeSpellings(request, judge, locked);
    // A restore compares with the record, which has the settings that keep a memory file read.
    const [consented = spelled] = locked ? keepHiddenMemory(transaction, [spelled], destination, policy) : [];
    const restored = recorded && acceptEarlierCopies(staged, consented, recorded, policy);
    const translation = { ...consented, hosts: restored?.hosts ?? consented.hosts };
    judgedBy.set(urn, restored?.record ?? recorded);
    judged.push(translation);
  }
  const spared: Translation[] = [];
  for (const one of judged) {
    const isNew = !judgedBy.get(one.resource.urn) && !policy.force && !one.makeRoom;
    spared.push(policy.isPreview ? one : await userFiles.spare(one, isNew, judged));
  }
  const reachable = await keepRendered(transaction, spared, destination);
  const admitted = keepWithinLimits(transaction, keepPrivate(transaction, reachable), destination);
  const whole = policy.purpose === "restore" ? admitted : keepHiddenMemory(transaction, admitted, destination, policy);
  const decisions = linkReferences(whole, destination).map((one): Decision => {
    const recorded = judgedBy.get(one.resource.urn);
    const reason = policy.force
      ? undefined
      : (describeMovedTag(one, recorded) ?? describeEdited(staged, replaced?.get(one.resource.urn)));
    return reason ? { translation: { ...one, reason } } : decide(one, policy, staged, recorded);
  });

  // In the lock's order, so that a restore lays out a shared file as the install did. Skills go first, so that what
  // only becomes a skill on some host does not take the place of one.
  const order = ({ record, urn }: Change) => (record.kind === "skill" ? ` ${urn}` : urn);
  const changes = decisions.flatMap(({ change }) => change ?? []).sort((a, b) => compareText(order(a), order(b)));
  const outcomes = planChanges(transaction, policy.owner, changes, policy);
  for (const [urn, former] of replaced ?? []) {
    const arrived = outcomes.flatMap((one) => (one.urn === urn && one.status !== "conflict" ? one.host : []));
    if (arrived.length > 0) planChanges(transaction, "lock", [withdraw(former, arrived)], policy);
  }
  const accepted = new Set(outcomes.filter(({ status }) => status !== "conflict").map(({ urn }) => urn));
  for (const { change, consent } of policy.owner === "lock" ? decisions : []) {
    if (change && consent && accepted.has(change.urn)) consents.record(change.urn, consent);
  }
  return { outcomes, translations: decisions.map(({ translation }) => translation) };
}
