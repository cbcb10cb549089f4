import type { z } from "zod/v3";
import { openLock } from "../installer/apply/transaction.js";
import { type LockRecord, listLocked } from "../installer/lock/lockfile.js";
import { isHere } from "../installer/lock/records.js";
import { type InstalledState, readState } from "../installer/outputs/compare.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { commitOf, describeSource } from "../installer/resolve/locked-source.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { Kind } from "../model/kind.js";
import type { Scope } from "../model/scope.js";
import { defineOptions, readOptions, SCOPE } from "../session/options.js";
import { openSession } from "./open-session.js";

const shape = defineOptions(SCOPE);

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

/** What the lock records, compared with the disk. */
export async function list(options: z.input<typeof shape> = {}): Promise<ListReport> {
  const session = await openSession(readOptions(shape, options));
  const lock = await openLock(session);
  const staged = new StagedChanges(session, { lock });
  const resources = Object.values(lock.resources)
    .filter(isHere)
    .map((record): InstalledResource => {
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
  return { scope: session.scope, resources, diagnostics: session.diagnostics };
}
