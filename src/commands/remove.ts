import { resolveHosts } from "../adapters/index.js";
import { transact, type WriteOptions } from "../installer/apply/transaction.js";
import { declined } from "../installer/dialog.js";
import type { LockRecord } from "../installer/lock/lockfile.js";
import { recordsNamed } from "../installer/lock/records.js";
import { conflictMessage } from "../installer/plan/conflict-message.js";
import { type Change, planChanges } from "../installer/plan/plan.js";
import { unique } from "../model/collections.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { type Kind, urnOf } from "../model/kind.js";
import { availableAdapters } from "../session/available.js";
import { commandFor, locate, resolveScope, type ScopeOptions } from "../session/install-root.js";

export interface RemoveOptions extends ScopeOptions, WriteOptions {
  names?: readonly string[];
  all?: boolean;
  /** Defaults to every host that has the resource. */
  hosts?: readonly string[];
  kinds?: readonly string[];
  /** Asked once, with the plan, before anything is deleted. */
  confirm?(plan: RemoveReport): Promise<boolean>;
}

export interface RemoveResult {
  kind: Kind;
  name: string;
  host: string;
  /** `kept` means that edited files were left in place. */
  status: "removed" | "kept";
  paths: string[];
  reason?: string;
}

export interface RemoveReport {
  ok: boolean;
  dryRun: boolean;
  results: RemoveResult[];
  diagnostics: Diagnostic[];
}

const STAYS = "Its files were there before the install, so they stay.";

/** Deletes only what dotpack wrote and is unchanged. A shared file goes with its last user. */
export async function remove(options: RemoveOptions): Promise<RemoveReport> {
  const { names = [], all = false } = options;
  if (all === names.length > 0) {
    throw new DotpackError("usage", "Say what to remove.", { hint: "Pass either names or --all." });
  }
  if (options.confirm && !options.dryRun) {
    const preview = await remove({ ...options, dryRun: true });
    if (preview.results.length > 0 && !(await options.confirm(preview))) throw declined();
  }
  const installRoot = resolveScope(options);
  const { adapters, diagnostics } = await availableAdapters(installRoot.context);
  const only = options.hosts?.length ? resolveHosts(options.hosts, adapters).map(({ id }) => id) : undefined;
  const { plan, before } = await transact(installRoot, { ...options, adapters, isFromLock: true }, (staged, lock) => {
    const changes = recordsNamed(lock, names, options.kinds).map(({ hosts, ...record }): Change => {
      const leaving = Object.keys(hosts).filter((host) => only?.includes(host) ?? true);
      const lossy = record.consents?.lossy?.filter((host) => !leaving.includes(host));
      const rest = { ...record.consents, lossy: lossy?.length ? lossy : undefined };
      const consents = rest.lossy || rest.exec ? rest : undefined;
      const urn = urnOf(record.kind, record.name);
      return { urn, record: { ...record, consents }, hosts: new Map(leaving.map((host) => [host, null])) };
    });
    if (only && !all && changes.every(({ hosts }) => hosts.size === 0)) {
      const hint = `${commandFor(installRoot, "list")} shows the hosts of each resource.`;
      throw new DotpackError("not-found", `${names.join(", ")} is not installed for ${only.join(" or ")}.`, { hint });
    }
    return { plan: planChanges(staged, lock, changes, options), before: lock };
  });
  const results = plan.outcomes.map(({ urn, host, status, lockedOutputs, conflicts }): RemoveResult => {
    const { kind, name } = before.resources[urn] as LockRecord;
    const paths = unique(lockedOutputs.map(({ path }) => locate(installRoot, path) ?? path));
    if (status === "removed")
      return { kind, name, host, status, paths, reason: lockedOutputs.length > 0 ? undefined : STAYS };
    return { kind, name, host, status: "kept", paths, reason: conflictMessage(conflicts) };
  });
  const ok = results.every(({ status }) => status === "removed");
  return { ok, dryRun: options.dryRun ?? false, results, diagnostics };
}
