import type { Adapter } from "../model/adapter.js";
import type { Session } from "../session/session.js";
import type { Dialog } from "./dialog.js";
import type { InstallReport } from "./install-report.js";
import { LOCK_FILE, type Lock, type LockRecord } from "./lock/lockfile.js";
import type { InstallPolicy } from "./plan/policy.js";
import { planAndApply } from "./plan-and-apply.js";
import { fetchLocked, rejectRecord } from "./resolve/fetch-locked.js";

/** Installs records again, at their commits and with their hashes checked. `named` narrows that to some hosts. */
export async function restore(
  session: Session,
  lock: Lock,
  records: readonly LockRecord[],
  policy: Partial<InstallPolicy>,
  dialog?: Dialog,
): Promise<InstallReport> {
  const { hosts = [...session.adapters] } = policy;
  const isAmong = (all: readonly Adapter[], host: string) => all.some(({ id }) => id === host);
  const isWanted = (host: string) => !policy.hosts || isAmong(hosts, host);
  const fetched = await fetchLocked(
    session,
    lock,
    records.filter((record) => Object.keys(record.hosts).some(isWanted)),
    "recorded",
  );
  const unknown = records.map((record) => ({
    ...rejectRecord(record, `${LOCK_FILE} names a host that is not known here. Add its plugin.`),
    hosts: Object.keys(record.hosts).filter((host) => !isAmong(session.adapters, host)),
  }));
  const rejected = [...fetched.rejected, ...unknown]
    .map((one) => ({ ...one, hosts: one.hosts?.filter(isWanted) }))
    .filter((one) => one.hosts?.length);
  const whole = { ...policy, hosts, areNamed: true, purpose: "restore", owner: "lock" } as const;
  return (await planAndApply(session, { ...fetched, rejected }, whole, dialog)).report;
}
