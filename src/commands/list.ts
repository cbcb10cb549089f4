import { confinedLock } from "../installer/apply/transaction.js";
import { type LockRecord, listLocked } from "../installer/lock/lockfile.js";
import { isOnDisk } from "../installer/outputs/compare.js";
import { currentHash, type LockedOutput } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { commitOf, describeSource } from "../installer/resolve/locked-source.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import type { Scope } from "../model/scope.js";
import { availableAdapters } from "../session/available.js";
import { resolveScope, type ScopeOptions } from "../session/install-root.js";

export type InstalledState = "ok" | "modified" | "missing" | "unreadable";

export interface InstalledResource {
  kind: Kind;
  name: string;
  source: string;
  commit?: string;
  managedBy?: LockRecord["managedBy"];
  hosts: string[];
  state: InstalledState;
}

export interface ListReport {
  scope: Scope;
  resources: InstalledResource[];
  diagnostics: Diagnostic[];
}

/** With the fault, when the file that holds the part cannot be read or parsed. */
export function readState(
  staged: StagedChanges,
  locked: LockedOutput,
): { state: InstalledState; fault?: DotpackError } {
  try {
    if (!staged.canPlace(locked.path) || currentHash(staged, locked) === undefined) return { state: "missing" };
    return { state: isOnDisk(staged, locked) ? "ok" : "modified" };
  } catch (fault) {
    if (!(fault instanceof DotpackError)) throw fault;
    return { state: "unreadable", fault };
  }
}

/** What the lock records, compared with the disk. */
export async function list(options: ScopeOptions = {}): Promise<ListReport> {
  const installRoot = resolveScope(options);
  const { adapters, diagnostics } = await availableAdapters(installRoot.context);
  const lock = await confinedLock(installRoot, adapters);
  const staged = new StagedChanges(installRoot, new Set());
  const resources = Object.values(lock.resources).map((record): InstalledResource => {
    const { kind, name, source, hosts, managedBy } = record;
    const states = listLocked(record).map((locked) => readState(staged, locked).state);
    const state = (["unreadable", "modified", "missing"] as const).find((one) => states.includes(one)) ?? "ok";
    return {
      kind,
      name,
      source: describeSource(source),
      commit: commitOf(source),
      managedBy,
      hosts: Object.keys(hosts),
      state,
    };
  });
  return { scope: installRoot.scope, resources, diagnostics };
}
