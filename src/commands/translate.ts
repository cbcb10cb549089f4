import { resolve } from "node:path";
import { resolveHosts } from "../adapters/index.js";
import { transact, type WriteOptions } from "../installer/apply/transaction.js";
import { GateError, type InstallReport, installReport } from "../installer/install-report.js";
import { emptyLock, type Lock } from "../installer/lock/lockfile.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { sourceTest, spareSource } from "../installer/plan/own-source.js";
import { type Change, planChanges } from "../installer/plan/plan.js";
import { offer, toDestination } from "../installer/plan/translation.js";
import { prepare } from "../installer/resolve/prepare.js";
import { type ContextOptions, resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import type { Resource } from "../model/resource.js";
import { nothingFound } from "../package/discover.js";
import { loadPackage } from "../package/load.js";
import { availableAdapters } from "../session/available.js";
import type { InstallRoot } from "../session/install-root.js";
import { openSource } from "../sources/open-source.js";
import { withoutCredentials } from "../sources/source-spec.js";

export interface TranslateOptions extends ContextOptions, WriteOptions {
  /** A file, a resource's folder or a whole repository. */
  path: string;
  to: string | readonly string[];
  /** A folder to write into, laid out as a project. Without it nothing is written. */
  out?: string;
  allowLossy?: boolean;
  /** Needed only with `out`, which a host may be reading. */
  allowExec?: boolean;
}

export interface TranslatedFile {
  /** Relative to a project's root. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

export interface TranslateReport extends InstallReport {
  /** The neutral form of each resource that passed the gate. */
  resources: Resource[];
  /** The files that are new or would change. */
  files: TranslatedFile[];
}

/**
 * Translates as an install would, and records nothing in a lock.
 * @throws {GateError} when every resource fails the gate.
 */
export async function translate(options: TranslateOptions): Promise<TranslateReport> {
  const context = resolveContext(options);
  const root = resolve(context.cwd, options.out ?? ".");
  const installRoot: InstallRoot = { scope: "project", root, stateFolder: root, context };
  const available = await availableAdapters(context);
  const { adapters } = available;
  const choice = { hosts: resolveHosts([options.to].flat(), adapters), areNamed: true };
  if (choice.hosts.length === 0) throw new DotpackError("usage", "No host was named.", { hint: "Pass --to HOST." });
  const { tree } = await openSource(options.path, context, options);
  const catalog = await loadPackage(tree, adapters);
  const found = catalog.entries.map((entry) => entry.found);
  if (found.length === 0) throw nothingFound(withoutCredentials(options.path));
  const preparation = await prepare(found, tree, installRoot, adapters);
  preparation.diagnostics.unshift(...available.diagnostics, ...catalog.diagnostics);
  const isSource = sourceTest(tree, preparation.prepared);
  const resources = preparation.prepared.map(({ resource }) => resource);

  const isPreview = options.out === undefined;
  const consent = {
    allowLossy: () => options.allowLossy === true,
    allowExec: () => isPreview || options.allowExec === true,
  };
  const planOn = (staged: StagedChanges, lock: Lock) => {
    const offers = resources.map((resource) => ({
      resource,
      ...spareSource(offer(resource, choice.hosts, toDestination(staged), consent), staged, isSource),
    }));
    const changes = offers.map(({ resource: { urn, kind, name, source }, hosts }): Change => {
      const taken = hosts.filter(({ hold }) => !hold).map(({ host, outputs }) => [host, outputs] as const);
      const record = { kind, name, source: { type: "local", location: options.path, path: source.path } } as const;
      return { urn, record, hosts: new Map(taken) };
    });
    return { offers, plan: { ...planChanges(staged, emptyLock(), changes, options), lock } };
  };
  const planned = isPreview
    ? planOn(new StagedChanges(installRoot, new Set(), { isBlank: true }), emptyLock())
    : await transact(installRoot, { ...options, adapters }, planOn);
  const files = planned.plan.writes.flatMap(({ path, bytes, executable = false }) =>
    bytes ? [{ path, bytes, executable }] : [],
  );
  const dryRun = isPreview || options.dryRun === true;
  const report = {
    ...installReport({ installRoot, choice, preparation, ...planned, dryRun }),
    approvals: [],
    resources,
    files,
  };
  if (resources.length === 0) throw new GateError(preparation, report);
  return report;
}
