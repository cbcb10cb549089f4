import { supportOf } from "../adapters/index.js";
import { confinedLock } from "../installer/apply/transaction.js";
import type { DoctorFinding } from "../installer/doctor/finding.js";
import { findPendingApprovals } from "../installer/doctor/host-approvals.js";
import { HostView, type NamedKind } from "../installer/doctor/host-view.js";
import { readTwice } from "../installer/doctor/read-twice.js";
import { unloadedConfigs } from "../installer/doctor/unloaded-configs.js";
import type { InstallReport } from "../installer/install-report.js";
import { type Lock, type LockRecord, listLocked } from "../installer/lock/lockfile.js";
import { recordsNamed } from "../installer/lock/records.js";
import { describeOutput } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { restoreRecords } from "../installer/restore.js";
import type { Adapter } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { Scope } from "../model/scope.js";
import { availableAdapters } from "../session/available.js";
import { detectHosts } from "../session/choose-hosts.js";
import { commandFor, type InstallRoot, listOtherRoots, resolveScope } from "../session/install-root.js";
import type { FetchAndWriteOptions } from "./install.js";
import { readState } from "./list.js";

export interface DoctorOptions extends Omit<FetchAndWriteOptions, "kinds"> {
  /** Restores what is missing. Edits stay, unless `force` is set too. */
  fix?: boolean;
}

/** What a host tells its model about the skills on offer, in every request. */
export interface SkillListing {
  host: string;
  skills: number;
  /** Of the names and descriptions. */
  characters: number;
  /** An estimate, at four characters each. */
  tokens: number;
}

export interface DoctorReport {
  /** False when a file that the lock records is missing or edited. */
  ok: boolean;
  scope: Scope;
  findings: DoctorFinding[];
  listings: SkillListing[];
  /** What `fix` did. The findings are those that remain. */
  fixed?: InstallReport;
  diagnostics: Diagnostic[];
}

/** Compares the lock, the disk and the hosts. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
  const installRoot = resolveScope(options);
  const { adapters, diagnostics } = await availableAdapters(installRoot.context);
  const fixed = options.fix ? await fix(installRoot, adapters, options) : undefined;
  const lock = await confinedLock(installRoot, adapters, options.signal);
  const records = Object.values(lock.resources);
  const inUse = new Set([...detectHosts(installRoot, adapters), ...records.flatMap(({ hosts }) => Object.keys(hosts))]);
  const hosts = adapters.filter(({ id }) => inUse.has(id));
  const staged = new StagedChanges(installRoot, new Set());
  const view = new HostView([installRoot, ...listOtherRoots(installRoot)]);
  const findings = [
    ...records.flatMap((record) => checkDrift(staged, record)),
    ...[...inUse].filter((host) => !hosts.some(({ id }) => id === host)).map(unknownHost),
    ...(["skill", "agent", "command"] as const).flatMap((kind) => findShadows(view, hosts, kind)),
    ...hosts.flatMap((host) => readTwice(staged, host, records)),
    ...hosts.flatMap((host) => unloadedConfigs(staged, host, records)),
    ...checkApprovals(installRoot, hosts, lock),
  ];
  const listings = hosts.filter((host) => supportOf(host, "skill")).map((host) => measureListing(view, host));
  const ok = !findings.some(({ severity }) => severity === "error");
  return { ok, scope: installRoot.scope, findings, listings, fixed, diagnostics };
}

async function fix(
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
  options: DoctorOptions,
): Promise<InstallReport | undefined> {
  const lock = await confinedLock(installRoot, adapters, options.signal);
  const staged = new StagedChanges(installRoot, new Set());
  const toMend = options.force ? ["missing", "modified"] : ["missing"];
  const records = recordsNamed(lock).filter((record) =>
    listLocked(record).some((locked) => toMend.includes(readState(staged, locked).state)),
  );
  if (records.length === 0) return undefined;
  return restoreRecords(installRoot, lock, records, adapters, { ...options, keepEdits: !options.force });
}

const DRIFT = {
  unreadable: { verb: "cannot be checked", hint: () => "Mend the file." },
  missing: {
    verb: "is missing",
    hint: (installRoot: InstallRoot) => `${commandFor(installRoot, "doctor --fix")} restores it.`,
  },
  modified: {
    verb: "was edited",
    hint: (installRoot: InstallRoot) =>
      `Make the edit in its source, or discard it with: ${commandFor(installRoot, "doctor --fix --force")}`,
  },
};

function checkDrift(staged: StagedChanges, { kind, name, hosts, managedBy }: LockRecord): DoctorFinding[] {
  const states = Object.entries(hosts).flatMap(([host, lockedOutputs]) =>
    lockedOutputs.map((locked) => ({ host, locked, ...readState(staged, locked) })),
  );
  return [...groupBy(states, ({ state }) => state)].flatMap(([check, own]): DoctorFinding[] => {
    if (check === "ok") return [];
    const paths = unique(own.map(({ locked }) => describeOutput(locked)));
    const more = paths.length > 1 ? ` (and ${paths.length - 1} more)` : "";
    const message = `${paths[0]}${more}, of the ${kind} "${name}", ${DRIFT[check].verb}${own[0]?.fault ? `: ${own[0].fault.message}` : "."}`;
    const hint = managedBy ? `It is managed by: dotpack ${managedBy}` : DRIFT[check].hint(staged.installRoot);
    return [
      { check, severity: "error", message, hint, hosts: unique(own.map(({ host }) => host)), names: [name], paths },
    ];
  });
}

const unknownHost = (host: string): DoctorFinding => ({
  check: "unknown-host",
  severity: "warning",
  message: `The lock names the host "${host}", which is not known here.`,
  hint: "Add its plugin, or upgrade dotpack.",
  hosts: [host],
  names: [],
  paths: [],
});

/** One finding for all the names that the same folders share. */
function findShadows(view: HostView, adapters: readonly Adapter[], kind: NamedKind): DoctorFinding[] {
  const clashes = adapters
    // A kind that a host takes as another is found under that one.
    .filter((adapter) => !supportOf(adapter, kind)?.mappedTo)
    .flatMap((adapter) =>
      [...groupBy(view.of(adapter, kind), ({ name }) => name)]
        .filter(([, copies]) => copies.length > 1)
        .map(([name, copies]) => {
          const differ = copies.some(({ hash }) => hash !== copies[0]?.hash);
          return { host: adapter.id, name, differ, folders: unique(copies.map(({ folder }) => folder)).sort() };
        }),
    );
  return [...groupBy(clashes, ({ differ, folders }) => `${differ} ${folders}`).values()].map((group) => {
    const { differ, folders } = group[0] as (typeof clashes)[number];
    const [hosts, names] = [unique(group.map(({ host }) => host)), unique(group.map(({ name }) => name))];
    const which = names.length === 1 ? `the ${kind} "${names[0]}"` : `${names.length} ${kind}s, such as "${names[0]}",`;
    const outcome = differ ? "The copies differ, and one may shadow the other" : "The copies are the same";
    const message = `${hosts.join(", ")} ${hosts.length > 1 ? "find" : "finds"} ${which} more than once, in ${folders.join(" and ")}. ${outcome}.`;
    const hint = "Remove one, or install it under another name with --as.";
    return { check: "shadowed", severity: differ ? "warning" : "info", message, hint, hosts, names, paths: folders };
  });
}

function checkApprovals(installRoot: InstallRoot, adapters: readonly Adapter[], { resources }: Lock): DoctorFinding[] {
  const placed = Object.values(resources).flatMap(({ kind, name, hosts }) =>
    Object.entries(hosts).map(([host, lockedOutputs]) => ({ kind, name, host, lockedOutputs })),
  );
  return findPendingApprovals(installRoot, adapters, placed).map(({ host, message, names, isCertain }) => {
    const hint = isCertain ? "Start the host here and approve it." : "dotpack cannot tell whether you already have.";
    return { check: "gate", severity: isCertain ? "warning" : "info", message, hint, hosts: [host], names, paths: [] };
  });
}

function measureListing(view: HostView, adapter: Adapter): SkillListing {
  const offered = view.of(adapter, "skill").filter(({ isExplicitOnly }) => !isExplicitOnly);
  const skills = [...new Map(offered.map((skill) => [skill.name, skill])).values()];
  const characters = skills.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
  return { host: adapter.id, skills: skills.length, characters, tokens: Math.ceil(characters / 4) };
}
