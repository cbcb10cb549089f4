import { groupBy } from "../model/collections.js";
import { type Diagnostic, isError } from "../model/diagnostic.js";
import { type Kind, urnOf } from "../model/kind.js";
import { commandFor } from "../session/install-root.js";
import type { Session } from "../session/session.js";
import { translateResource } from "../translator/translate.js";
import { hasArrived, type InstallReport, type InstallResult } from "./install-report.js";
import { describeOutput } from "./lock/locked-output.js";
import { type Lock, type LockRecord, listLocked } from "./lock/lockfile.js";
import { readState } from "./outputs/compare.js";
import { type Difference, describeEdit, listDifferences } from "./outputs/difference.js";
import { StagedChanges } from "./outputs/staged-changes.js";
import { toDestination } from "./plan/plan-requests.js";
import type { Applied } from "./plan-and-apply.js";
import { fetchLocked } from "./resolve/fetch-locked.js";
import { commitOf, describeSource } from "./resolve/locked-source.js";
import { explainFailure, type Rejected } from "./resolve/request.js";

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

/** One result for each resource, with what changes in it. `lock` is the one that the sources were fetched by. */
export async function updateReport(
  session: Session,
  lock: Lock,
  { report, translations, outcomes, before }: Applied,
  failures: readonly Rejected[],
): Promise<UpdateReport> {
  const staged = new StagedChanges(session, { lock: before });
  const byUrn = groupBy(report.results, ({ kind, name }) => urnOf(kind, name));
  const edited = groupBy(
    outcomes.flatMap(({ urn, conflicts }) =>
      conflicts.filter(({ type }) => type === "edited").map(({ locked }) => ({ urn, locked })),
    ),
    ({ urn }) => urn,
  );
  const installed = await listInstalledOutputs(session, staged, before, [...edited.keys()]);

  const results: UpdateResult[] = [];
  for (const { resource, hosts, source } of translations) {
    const record = before.resources[resource.urn] as LockRecord;
    const own = byUrn.get(resource.urn) ?? [];
    const to = commitOf(source);
    if (own.every(({ status }) => status === "unchanged")) {
      const states = listLocked(record).map((locked) => readState(staged, locked));
      const fault = states.find((one) => one.fault)?.fault;
      const isWhole = states.every(({ state }) => state !== "missing");
      const reason = isWhole ? undefined : `Files are missing. ${commandFor(session, "doctor --fix")} restores them.`;
      results.push({ ...resultFor(record, "current"), reason: fault ? explainFailure(fault) : reason, to });
      continue;
    }
    const outputs = hosts.flatMap((host) => host.outputs);
    const held = own.find(({ needs }) => needs) ?? own.find((result) => !hasArrived(result));
    const versions = [...(installed.get(resource.urn) ?? []), ...outputs];
    const edits = new Map(edited.get(resource.urn)?.map(({ locked }) => [describeOutput(locked), locked]));
    results.push({
      ...resultFor(record, held ? "refused" : "updated"),
      to,
      reason: held?.reason,
      commands: own[0]?.commands,
      losses: own.flatMap(({ losses }) => losses),
      changes: await listDifferences(staged, listLocked(record), outputs, report.dryRun),
      edits: await Promise.all([...edits.values()].map((locked) => describeEdit(staged, locked, versions))),
    });
  }
  for (const { kind, name, reason } of failures) {
    results.push({ ...resultFor(lock.resources[urnOf(kind, name)] as LockRecord, "could-not-check"), reason });
  }
  const ok =
    results.every(({ status }) => status === "current" || status === "updated") && !session.diagnostics.some(isError);
  return { ok, dryRun: report.dryRun, results, approvals: report.approvals, diagnostics: report.diagnostics };
}

/** What was written at the recorded commit, so that an edit can be shown apart from what upstream changed. */
async function listInstalledOutputs(session: Session, staged: StagedChanges, lock: Lock, urns: readonly string[]) {
  const records = urns.flatMap((urn) => lock.resources[urn] ?? []).filter(({ source }) => source.type === "git");
  const { requests } = await fetchLocked({ ...session, onFetch: undefined }, lock, records, "recorded");
  return new Map(
    requests.map((request) => {
      const hosts = session.adapters.filter(({ id }) => lock.resources[request.resource.urn]?.hosts[id]);
      return [
        request.resource.urn,
        translateResource(request, hosts, toDestination(staged)).flatMap(({ outputs }) => outputs),
      ];
    }),
  );
}
