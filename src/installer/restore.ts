import { existsSync } from "node:fs";
import { resolveHosts } from "../adapters/index.js";
import type { InstallOptions } from "../commands/install.js";
import type { Adapter } from "../model/adapter.js";
import { DotpackError } from "../model/error.js";
import { availableAdapters } from "../session/available.js";
import { type InstallRoot, resolveScope } from "../session/install-root.js";
import { confinedLock, ownPlaces } from "./apply/transaction.js";
import { importSkillsLock } from "./import/import-skills-lock.js";
import { skillsLockPathOf } from "./import/skills-lock.js";
import { type InstallReport, installReport, refusedResults, withRefusals } from "./install-report.js";
import { LOCK_FILE, type Lock, type LockRecord, lockPathOf } from "./lock/lockfile.js";
import { recordsNamed } from "./lock/records.js";
import { deliver } from "./plan-and-apply.js";
import { fetchLocked } from "./resolve/fetch-locked.js";

/** An install with no source: what the lock records, at its commits and with its hashes checked. */
export async function restore(options: InstallOptions): Promise<InstallReport> {
  if (options.as !== undefined) throw new DotpackError("usage", "--as needs a source.", { hint: "Name one." });
  const installRoot = resolveScope(options);
  const available = await availableAdapters(installRoot.context);
  const { adapters } = available;
  const lock = await confinedLock(installRoot, adapters, options.signal);
  const hasLock = existsSync(lockPathOf(installRoot));
  const isImport = options.fromSkillsLock || (!hasLock && !options.frozen && existsSync(skillsLockPathOf(installRoot)));
  if (!hasLock && !isImport) {
    throw new DotpackError("not-found", `There is no ${lockPathOf(installRoot)} to restore from.`, {
      hint: "Name a source, as in: dotpack install owner/repo",
    });
  }
  const report = isImport
    ? await importSkillsLock(installRoot, lock, adapters, options)
    : await restoreRecords(installRoot, lock, recordsNamed(lock, options.only, options.kinds), adapters, options);
  return { ...report, diagnostics: [...available.diagnostics, ...report.diagnostics] };
}

export async function restoreRecords(
  installRoot: InstallRoot,
  lock: Lock,
  records: readonly LockRecord[],
  adapters: readonly Adapter[],
  options: InstallOptions & { keepEdits?: boolean },
): Promise<InstallReport> {
  const named = options.hosts?.length ? resolveHosts(options.hosts, adapters) : undefined;
  const hostsOf = ({ hosts }: LockRecord) =>
    Object.keys(hosts).filter((host) => named?.some(({ id }) => id === host) ?? true);
  const wanted = records.filter((record) => hostsOf(record).length > 0);
  const exclude = ownPlaces(installRoot, lock);
  const { requests, failures } = await fetchLocked(installRoot, wanted, {
    ...options,
    at: "recorded",
    adapters,
    exclude,
  });
  const refusals = [
    ...failures.flatMap(({ record, reason }) => refusedResults(record, hostsOf(record), reason)),
    ...wanted.flatMap((record) => {
      const unknown = hostsOf(record).filter((host) => !adapters.some(({ id }) => id === host));
      return refusedResults(record, unknown, `${LOCK_FILE} names a host that is not known here. Add its plugin.`);
    }),
  ];
  const choice = { hosts: named ?? [...adapters], areNamed: true };
  const preparation = { prepared: [], rejected: [], diagnostics: [] };
  const policy = { ...options, purpose: "restore", hosts: choice.hosts, adapters } as const;
  const { report } = await deliver(installRoot, requests, policy, (delivery) =>
    withRefusals(installReport({ installRoot, choice, preparation, ...delivery }), refusals),
  );
  return report;
}
