import { existsSync } from "node:fs";
import { join } from "node:path";
import { withdraw } from "../installer/plan/decide.js";
import { planChanges, type Transaction } from "../installer/plan/plan.js";
import { planRequests } from "../installer/plan/plan-requests.js";
import type { InstallPolicy } from "../installer/plan/policy.js";
import { describeSource } from "../installer/resolve/locked-source.js";
import { loadSource, prepareAll } from "../installer/resolve/prepare.js";
import { joinRequests, type Requests } from "../installer/resolve/request.js";
import type { Adapter } from "../model/adapter.js";
import { fileDiagnostic } from "../model/diagnostic.js";
import type { Session } from "../session/session.js";
import { openPath } from "../sources/open-source.js";

/** The resources in the folder that `dotpack.yaml` names. With no folder named there are none. */
export async function requestOwnResources(session: Session, hosts: readonly Adapter[]): Promise<Requests> {
  const folder = session.config.sync?.resources;
  if (folder === undefined) return joinRequests();
  if (!existsSync(join(session.root, folder))) {
    // Git deletes a folder with its last file.
    const remark = { message: "This folder does not exist, so it holds no resources.", hint: "Check sync.resources." };
    return joinRequests({ diagnostics: [fileDiagnostic("unexplored", "warning", folder, remark)] });
  }
  const source = await loadSource(session, openPath(`./${folder}`, { ...session.context, cwd: session.root }, {}));
  const own = await prepareAll(session, source, hosts);
  return { ...own, requests: own.requests.map((request) => ({ ...request, managedBy: "sync" })) };
}

/**
 * Installs each resource, and withdraws what is gone from the folder. One that is only broken for now stays.
 * @param isExact Also withdraws from hosts that are not among `policy.hosts`.
 */
export async function planOwnResources(
  transaction: Transaction,
  own: Requests,
  policy: InstallPolicy,
  isExact: boolean,
) {
  const { records } = transaction;
  const wanted = new Map(own.requests.map((request) => [request.resource.urn, request]));
  const broken = new Set(own.rejected.flatMap(({ errors = [] }) => errors.map(({ file }) => file)));
  const withdrawals = Object.entries(records).flatMap(([urn, record]) => {
    if (record.managedBy !== "sync" || (!wanted.has(urn) && broken.has(describeSource(record.source)))) return [];
    // A resource that moved within the folder is still the same one.
    const moved = { ...record, source: wanted.get(urn)?.source ?? record.source };
    records[urn] = moved;
    const stays = (host: string) => wanted.has(urn) && (!isExact || policy.hosts.some(({ id }) => id === host));
    const leaving = Object.keys(record.hosts).filter((host) => !stays(host));
    return leaving.length > 0 ? [withdraw(moved, leaving)] : [];
  });
  const withdrawn = planChanges(transaction, "lock", withdrawals, policy);
  return { ...(await planRequests(transaction, own.requests, policy)), withdrawn };
}
