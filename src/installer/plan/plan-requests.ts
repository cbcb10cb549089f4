import type { Adapter } from "../../model/adapter.js";
import { compareText } from "../../model/collections.js";
import { hostScopeOf } from "../../session/install-root.js";
import { type Destination, parseOnce } from "../../translator/emit.js";
import { linkReferences } from "../../translator/references.js";
import { translateResource } from "../../translator/translate.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { toSourceKey } from "../resolve/locked-source.js";
import type { Request } from "../resolve/request.js";
import { judgeConsent, type Translation } from "./consent.js";
import { decide } from "./decide.js";
import { type Amend, planGuardsFirst } from "./guarded.js";
import { keepHiddenMemory } from "./hidden-memory.js";
import { keepWithinLimits } from "./memory-limits.js";
import { planChanges, type Transaction } from "./plan.js";
import type { Change, InstallPolicy } from "./policy.js";
import { keepPrivate } from "./privacy.js";
import { judgeByReaders } from "./readers.js";
import { UserFiles } from "./user-files.js";

export function toDestination(
  staged: StagedChanges,
  { toBeRendered, sourceMemory }: Partial<InstallPolicy> = {},
): Destination {
  const { scope, context } = staged.installRoot;
  const exists = (path: string) => scope !== "personal" && staged.exists(path);
  return {
    scope: hostScopeOf(staged.installRoot),
    isWorkspace: scope === "workspace",
    env: context.env,
    home: context.home,
    read: (path) => staged.lenientText(path),
    parse: parseOnce(),
    toBeRendered,
    inPlace: sourceMemory && { memoryFiles: sourceMemory, exists },
  };
}

/** Translates and plans. Every command that puts a resource anywhere goes through here. */
export function planRequests(transaction: Transaction, requests: readonly Request[], policy: InstallPolicy) {
  const { session, staged } = transaction;
  const userFiles = new UserFiles(session, staged, requests);
  return planGuardsFirst(requests, recordsFor(transaction, policy), staged, (some, amend) =>
    planRound(transaction, some, policy, userFiles, amend),
  );
}

const recordsFor = ({ records }: Transaction, { owner }: InstallPolicy) => (owner === "lock" ? records : {});

async function planRound(
  transaction: Transaction,
  requests: readonly Request[],
  policy: InstallPolicy,
  userFiles: UserFiles,
  amend: Amend,
) {
  const { session, staged, consents } = transaction;
  const { adapters } = session;
  const records = recordsFor(transaction, policy);
  const destination = toDestination(staged, policy);

  const judged: Translation[] = [];
  for (const request of requests) {
    const { urn } = request.resource;
    const recorded = records[urn];
    // Another run may have removed a record since it was read.
    if (!recorded && policy.purpose !== "install") continue;
    const hasIt = ({ id }: Adapter) => recorded?.hosts[id] !== undefined;
    const hosts =
      policy.purpose === "install"
        ? adapters.filter((one) => policy.hosts.includes(one) || hasIt(one))
        : policy.hosts.filter(hasIt);
    const source = policy.purpose === "update" && recorded ? recorded.source : request.source;
    const given = policy.owner === "lock" ? consents.of(urn, toSourceKey(source)) : undefined;
    const sharing = adapters.filter((one) => hosts.includes(one) || hasIt(one)).map(({ id }) => id);
    const own = amend(request, translateResource(request, hosts, { ...destination, hosts: sharing }));
    const translated = judgeByReaders(transaction, request.resource, own, destination, { ...policy, recorded });
    const translation = judgeConsent(transaction, request, translated, policy, { recorded, given });
    const isNew = !recorded && !policy.force && !request.makeRoom;
    judged.push(policy.isPreview ? translation : await userFiles.spare(translation, isNew));
  }
  const admitted = keepWithinLimits(transaction, keepPrivate(transaction, judged), destination);
  const decisions = linkReferences(keepHiddenMemory(transaction, admitted, destination, policy), destination).map(
    (one) => decide(one, policy, staged, records[one.resource.urn]),
  );

  // In the lock's order, so that a restore lays out a shared file as the install did. Skills go first, so that what
  // only becomes a skill on some host does not take the place of one.
  const order = ({ record, urn }: Change) => (record.kind === "skill" ? ` ${urn}` : urn);
  const changes = decisions.flatMap(({ change }) => change ?? []).sort((a, b) => compareText(order(a), order(b)));
  const outcomes = planChanges(transaction, policy.owner, changes, policy);
  const accepted = new Set(outcomes.filter(({ status }) => status !== "conflict").map(({ urn }) => urn));
  for (const { change, consent } of policy.owner === "lock" ? decisions : []) {
    if (change && consent && accepted.has(change.urn)) consents.record(change.urn, consent);
  }
  return { outcomes, translations: decisions.map(({ translation }) => translation) };
}
