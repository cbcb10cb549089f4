import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Consents } from "../installer/lock/consents.js";
import type { Lock } from "../installer/lock/lockfile.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import type { InstallPolicy, Request } from "../installer/plan/decide.js";
import { type Change, planChanges } from "../installer/plan/plan.js";
import { planWishes } from "../installer/plan-and-apply.js";
import type { Preparation } from "../installer/resolve/prepare.js";
import { wishesFor } from "../installer/resolve/requests.js";
import type { Adapter } from "../model/adapter.js";
import { fileDiagnostic } from "../model/diagnostic.js";
import { loadPackage } from "../package/load.js";
import type { InstallRoot } from "../session/install-root.js";
import { openSource } from "../sources/open-source.js";

export interface OwnResources {
  requests: Request[];
  preparation: Preparation;
  /** The files that failed the gate. */
  brokenPaths: ReadonlySet<string>;
}

/** The resources in the folder that `dotpack.yaml` names. With no folder named there are none. */
export async function readOwnResources(
  installRoot: InstallRoot,
  folder: string | undefined,
  adapters: readonly Adapter[],
): Promise<OwnResources> {
  if (folder === undefined || !existsSync(join(installRoot.root, folder))) {
    // Git deletes a folder with its last file.
    const remark = { message: "This folder does not exist, so it holds no resources.", hint: "Check sync.resources." };
    const diagnostics = folder === undefined ? [] : [fileDiagnostic("unexplored", "warning", folder, remark)];
    return { requests: [], preparation: { prepared: [], rejected: [], diagnostics }, brokenPaths: new Set() };
  }
  const opened = await openSource(`./${folder}`, { ...installRoot.context, cwd: installRoot.root });
  const catalog = await loadPackage(opened.tree, adapters);
  const { requests, preparation } = await wishesFor(
    catalog.entries.map(({ found }) => found),
    opened,
    installRoot,
    adapters,
  );
  preparation.diagnostics.unshift(...catalog.diagnostics);
  const passed = new Set(preparation.prepared.map(({ found }) => found.path));
  const broken = catalog.entries.filter(({ path }) => !passed.has(path)).map(({ path }) => path);
  return {
    requests: requests.map((request) => ({ ...request, managedBy: "sync" })),
    preparation,
    brokenPaths: new Set(broken),
  };
}

/**
 * Installs each resource, and withdraws what is gone from the folder. One that is only broken for now stays.
 * @param isExact Also withdraws from hosts that are not among `terms.hosts`.
 */
export function planOwnResources(
  own: OwnResources,
  policy: InstallPolicy,
  isExact: boolean,
  staged: StagedChanges,
  before: Lock,
  consents: Consents,
) {
  const wanted = new Map(own.requests.map((request) => [request.resource.urn, request]));
  const withdrawals = Object.entries(before.resources).flatMap(([urn, { hosts, ...record }]): Change[] => {
    if (record.managedBy !== "sync" || (!wanted.has(urn) && own.brokenPaths.has(record.source.path))) return [];
    const stays = (host: string) => wanted.has(urn) && (!isExact || policy.hosts.some(({ id }) => id === host));
    const leaving = Object.keys(hosts).filter((host) => !stays(host));
    return leaving.length > 0 ? [{ urn, record, hosts: new Map(leaving.map((host) => [host, null])) }] : [];
  });
  const withdrawn = planChanges(staged, before, withdrawals, policy);
  // A resource that moved within the folder is still the same one.
  const resources = Object.fromEntries(
    Object.entries(withdrawn.lock.resources).map(([urn, record]) => [
      urn,
      record.managedBy === "sync" ? { ...record, source: wanted.get(urn)?.source ?? record.source } : record,
    ]),
  );
  const lock = { ...withdrawn.lock, resources };
  return { ...planWishes(own.requests, policy, staged, lock, consents), withdrawn: withdrawn.outcomes };
}
