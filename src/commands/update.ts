import { confinedLock, ownPlaces } from "../installer/apply/transaction.js";
import { hasArrived, type InstallReport, type InstallResult, installReport } from "../installer/install-report.js";
import { type LockRecord, listLocked } from "../installer/lock/lockfile.js";
import { recordsNamed } from "../installer/lock/records.js";
import { type Difference, describeEdit, listDifferences } from "../installer/outputs/difference.js";
import { describeOutput } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/translation.js";
import { type Delivery, deliver } from "../installer/plan-and-apply.js";
import { fetchLocked, type ReopenOptions } from "../installer/resolve/fetch-locked.js";
import { commitOf, describeSource } from "../installer/resolve/locked-source.js";
import type { Adapter } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { type Kind, urnOf } from "../model/kind.js";
import type { Output } from "../model/output.js";
import { availableAdapters } from "../session/available.js";
import { commandFor, type InstallRoot, resolveScope } from "../session/install-root.js";
import { emit } from "../translator/emit.js";
import type { FetchAndWriteOptions } from "./install.js";
import { readState } from "./list.js";

export interface UpdateOptions extends FetchAndWriteOptions {
  /** Defaults to everything installed. */
  names?: readonly string[];
}

export interface UpdateResult extends Pick<InstallResult, "reason" | "commands" | "losses"> {
  kind: Kind;
  name: string;
  /** `refused` has a new version, which an edit or a missing consent holds back. */
  status: "current" | "updated" | "could-not-check" | "refused";
  source: string;
  /** The commits, for a git source. */
  from?: string;
  to?: string;
  changes: Difference[];
  /** The user's edits that stopped it. */
  edits: Difference[];
}

export interface UpdateReport extends Pick<InstallReport, "ok" | "dryRun" | "approvals"> {
  results: UpdateResult[];
  diagnostics: Diagnostic[];
}

/** Brings resources to the newest version of their source's ref. It stops at an edit, and keeps added files. */
export async function update(options: UpdateOptions = {}): Promise<UpdateReport> {
  const installRoot = resolveScope(options);
  const available = await availableAdapters(installRoot.context);
  const { adapters } = available;
  const lock = await confinedLock(installRoot, adapters, options.signal);
  const records = recordsNamed(lock, options.names, options.kinds);
  const unknownHostOf = ({ hosts }: LockRecord) =>
    Object.keys(hosts).find((host) => !adapters.some(({ id }) => id === host));
  const opening = { ...options, adapters, exclude: ownPlaces(installRoot, lock), at: "newest" } as const;
  const { requests, failures } = await fetchLocked(
    installRoot,
    records.filter((record) => !unknownHostOf(record)),
    opening,
  );
  for (const record of records.filter(unknownHostOf)) {
    failures.push({ record, reason: `Its host "${unknownHostOf(record)}" is not known here. Add its plugin.` });
  }

  const choice = { hosts: [...adapters], areNamed: true };
  const preparation = { prepared: [], rejected: [], diagnostics: [] };
  const policy = { ...options, purpose: "update", hosts: adapters, adapters } as const;
  const { delivery, report } = await deliver(installRoot, requests, policy, (planned) =>
    installReport({ installRoot, choice, preparation, ...planned }),
  );
  const commits = new Map(requests.map(({ resource, source }) => [resource.urn, commitOf(source)]));
  const results = [
    ...(await listResults(installRoot, delivery, report, opening)).map((one) => ({
      ...one,
      to: commits.get(urnOf(one.kind, one.name)),
    })),
    ...failures.map(({ record, reason }): UpdateResult => ({ ...resultFor(record, "could-not-check"), reason })),
  ];
  const ok = results.every(({ status }) => status === "current" || status === "updated");
  return { ok, dryRun: report.dryRun, results, approvals: report.approvals, diagnostics: available.diagnostics };
}

function resultFor({ kind, name, source }: LockRecord, status: UpdateResult["status"]): UpdateResult {
  return {
    kind,
    name,
    status,
    source: describeSource(source),
    from: commitOf(source),
    changes: [],
    edits: [],
    losses: [],
  };
}

async function listResults(
  installRoot: InstallRoot,
  delivery: Delivery,
  report: InstallReport,
  opening: ReopenOptions,
) {
  const staged = new StagedChanges(installRoot, new Set());
  const byUrn = groupBy(report.results, ({ kind, name }) => urnOf(kind, name));
  const edited = groupBy(
    delivery.plan.outcomes.flatMap(({ urn, conflicts }) =>
      conflicts.filter(({ type }) => type === "edited").map(({ locked }) => ({ urn, locked })),
    ),
    ({ urn }) => urn,
  );
  const stopped = [...edited.keys()].flatMap((urn) => delivery.before.resources[urn] ?? []);
  const installed = await installedOutputs(staged, stopped, opening);
  const results: UpdateResult[] = [];
  for (const { resource, hosts, isCurrent } of delivery.offers) {
    const record = delivery.before.resources[resource.urn] as LockRecord;
    const own = byUrn.get(resource.urn) ?? [];
    if (isCurrent || own.every(({ status }) => status === "unchanged")) {
      const isWhole = listLocked(record).every((locked) => readState(staged, locked).state !== "missing");
      const reason = isWhole
        ? undefined
        : `Files are missing. ${commandFor(installRoot, "doctor --fix")} restores them.`;
      results.push({ ...resultFor(record, "current"), reason });
      continue;
    }
    const outputs = hosts.flatMap((host) => host.outputs);
    const held = own.find(({ needs }) => needs) ?? own.find((result) => !hasArrived(result));
    const versions = [...(installed.get(resource.urn) ?? []), ...outputs];
    const lockedOutputs = new Map(edited.get(resource.urn)?.map(({ locked }) => [describeOutput(locked), locked]));
    results.push({
      ...resultFor(record, held ? "refused" : "updated"),
      reason: held?.reason,
      commands: own[0]?.commands,
      losses: own.flatMap(({ losses }) => losses),
      changes: await listDifferences(staged, listLocked(record), outputs, delivery.dryRun),
      edits: await Promise.all([...lockedOutputs.values()].map((locked) => describeEdit(staged, locked, versions))),
    });
  }
  return results;
}

/** What was written at the recorded commit, so that an edit can be shown apart from what upstream changed. */
async function installedOutputs(staged: StagedChanges, records: readonly LockRecord[], opening: ReopenOptions) {
  const fromGit = records.filter(({ source }) => source.type === "git");
  const { requests } = await fetchLocked(staged.installRoot, fromGit, {
    ...opening,
    at: "recorded",
    onFetch: undefined,
  });
  const hosts = unique(fromGit.flatMap((record) => Object.keys(record.hosts)));
  const adapters: Adapter[] = opening.adapters.filter(({ id }) => hosts.includes(id));
  return new Map<string, Output[]>(
    requests.map(({ resource }) => [
      resource.urn,
      adapters.flatMap((adapter) => emit(resource, adapter, toDestination(staged)).outputs),
    ]),
  );
}
