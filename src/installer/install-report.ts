import { groupBy, unique } from "../model/collections.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import type { Loss } from "../model/loss.js";
import type { Resource } from "../model/resource.js";
import type { HostChoice } from "../session/choose-hosts.js";
import { type InstallRoot, locate } from "../session/install-root.js";
import { findPendingApprovals } from "./doctor/host-approvals.js";
import { listLocations } from "./plan/confinement.js";
import { conflictMessage } from "./plan/conflict-message.js";
import type { Outcome, Plan } from "./plan/plan.js";
import type { Translation } from "./plan/translation.js";
import type { Preparation } from "./resolve/prepare.js";

export interface InstallResult {
  kind: Kind;
  name: string;
  host: string;
  status: "installed" | "unchanged" | "refused" | "skipped";
  /** The absolute path of each file that holds the resource, or a part of it. */
  paths: string[];
  /** The host's folders and shared files that those paths are in. */
  places?: string[];
  losses: Loss[];
  /** Why it was refused or skipped, with the next step. */
  reason?: string;
  /** What the host would run by itself. */
  commands?: string[];
  /** The consent that it waits for: to its commands, or to wider permissions. */
  needs?: "exec" | "lossy";
}

export interface InstallReport {
  ok: boolean;
  dryRun: boolean;
  results: InstallResult[];
  diagnostics: Diagnostic[];
  /** What the user must still do in a host before it uses what was installed. */
  approvals: { host: string; message: string }[];
  /** The size of the plan. `scripts` are the executable files among those written. */
  written: { files: number; bytes: number; scripts: string[] };
}

export interface Offered extends Translation {
  resource: Resource;
  /** Set when the whole resource is refused, whatever its hosts could take. */
  refusal?: string;
  /** An update found nothing new. */
  isCurrent?: boolean;
}

export interface ReportInput {
  installRoot: InstallRoot;
  choice: HostChoice;
  preparation: Preparation;
  offers: readonly Offered[];
  plan: Plan;
  dryRun: boolean;
}

export const hasArrived = ({ status }: InstallResult): boolean => status === "installed" || status === "unchanged";

export function installReport({ installRoot, choice, preparation, offers, plan, dryRun }: ReportInput): InstallReport {
  const outcomes = groupBy(plan.outcomes, ({ urn }) => urn);
  const places = placesIn(installRoot, choice);
  const perResource = [
    ...offers
      .filter(({ isCurrent, hosts }) => !isCurrent && hosts.length > 0)
      .map((one) => listResults(one, outcomes.get(one.resource.urn) ?? [], places, choice)),
    ...preparation.rejected.map((one) =>
      refusedResults(
        one,
        choice.hosts.map(({ id }) => id),
        one.errors[0]?.message,
      ),
    ),
  ];
  const results = perResource.flat();
  const ok = perResource.every((own) => own.some(hasArrived)) && !results.some(({ status }) => status === "refused");
  const files = plan.writes.filter(({ bytes }) => bytes);
  const written = {
    files: files.length,
    bytes: files.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0),
    scripts: files.filter(({ executable }) => executable).map(({ path }) => path),
  };
  const placed = offers.flatMap(({ resource: { urn, name } }) =>
    (outcomes.get(urn) ?? []).filter(({ status }) => status === "written").map((outcome) => ({ ...outcome, name })),
  );
  const approvals = findPendingApprovals(installRoot, choice.hosts, placed).map(({ host, message }) => ({
    host,
    message,
  }));
  return { ok, dryRun, results, diagnostics: preparation.diagnostics, approvals, written };
}

/** Hosts share paths, and resources share folders, so each is worked out once. */
function placesIn(installRoot: InstallRoot, { hosts }: HostChoice) {
  const [absolute, folders] = [new Map<string, string>(), new Map<string, string[]>()];
  return {
    of(path: string): string {
      if (!absolute.has(path)) absolute.set(path, locate(installRoot, path) ?? path);
      return absolute.get(path) ?? path;
    },
    locations(host: string, kind: Kind): string[] {
      const [key, adapter] = [`${host} ${kind}`, hosts.find(({ id }) => id === host)];
      if (adapter && !folders.has(key)) folders.set(key, listLocations(adapter, kind, installRoot));
      return folders.get(key) ?? [];
    },
  };
}

function listResults(
  offered: Offered,
  outcomes: readonly Outcome[],
  known: ReturnType<typeof placesIn>,
  choice: HostChoice,
): InstallResult[] {
  const { resource, commands, refusal } = offered;
  return offered.hosts.flatMap(({ host, outputs, losses, hold }): InstallResult[] => {
    const outcome = outcomes.find((one) => one.host === host);
    const isChosen = choice.hosts.some(({ id }) => id === host);
    // A host from an earlier install follows along, and is only worth a line when that changed something.
    if (!isChosen && !hold && outcome?.status !== "written") return [];
    const { kind, name } = resource;
    const result = (status: InstallResult["status"], more: Partial<InstallResult>) => [
      { kind, name, host, status, paths: [], losses, commands: commands.length > 0 ? commands : undefined, ...more },
    ];
    const pathsOf = (lockedOutputs: readonly { path: string }[]) =>
      unique(lockedOutputs.map(({ path }) => known.of(path)));
    if (hold?.cause === "present") return result("unchanged", { paths: pathsOf(outputs) });
    // Consent to commands would not lift a refusal of the whole resource, so it is not asked for.
    if (hold && !(refusal && hold.cause === "exec")) {
      const isRefused = hold.cause !== "exec" && ((choice.areNamed && isChosen) || refusal || hold.cause === "taken");
      const needs = hold.cause === "exec" || hold.cause === "lossy" ? hold.cause : undefined;
      return result(isRefused ? "refused" : "skipped", { reason: hold.message, needs });
    }
    if (refusal || !outcome) return result("refused", { reason: refusal });
    if (outcome.status === "conflict") return result("refused", { reason: conflictMessage(outcome.conflicts) });
    const places = known
      .locations(host, kind)
      .filter((location) =>
        outcome.lockedOutputs.some(({ path }) => path === location || path.startsWith(`${location}/`)),
      )
      .map((path) => ({ path }));
    const status = outcome.status === "written" ? "installed" : "unchanged";
    return result(status, { paths: pathsOf(outcome.lockedOutputs), places: pathsOf(places) });
  });
}

export const refusedResults = (
  { kind, name }: Pick<InstallResult, "kind" | "name">,
  hosts: readonly string[],
  reason: string | undefined,
): InstallResult[] => hosts.map((host) => ({ kind, name, host, status: "refused", paths: [], losses: [], reason }));

/** Adds what was refused before it could be planned. */
export const withRefusals = (report: InstallReport, refusals: readonly InstallResult[]): InstallReport => ({
  ...report,
  ok: report.ok && refusals.length === 0,
  results: [...report.results, ...refusals],
});

/** Thrown when nothing that was asked for passed the gate. */
export class GateError<Report = InstallReport> extends DotpackError {
  constructor(
    { rejected }: Preparation,
    /** The report that the call would have returned. */
    readonly report: Report,
  ) {
    const errors = rejected.flatMap((one) => one.errors);
    super("invalid-resource", `${errors[0]?.file}: ${errors[0]?.message}`, {
      hint: errors[0]?.hint,
      errors: errors.map(({ path, message }) => ({ path, message })),
    });
  }
}
