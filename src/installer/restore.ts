import type { Session } from "../session/session.js";
import type { Dialog } from "./dialog.js";
import type { InstallReport } from "./install-report.js";
import type { Lock, LockRecord } from "./lock/lockfile.js";
import type { InstallPolicy } from "./plan/policy.js";
import { planAndApply } from "./plan-and-apply.js";
import { fetchLocked, rejectUnknownHosts } from "./resolve/fetch-locked.js";

/** Installs records again, at their commits and with their hashes checked.  `policy.hosts` narrows that to some hosts. */
export async function restore(
  session: Session,
  lock: Lock,
  records: readonly LockRecord[],
  policy: Partial<InstallPolicy>,
  dialog?: Dialog,
): Promise<InstallReport> {
  const { hosts = [...session.adapters] } = policy;
  const isWanted = (host: string) => !policy.hosts || hosts.some(({ id }) => id === host);
  const wanted = await fetchLocked(
    session,
    lock,
    records.filter((record) => Object.keys(record.hosts).some(isWanted)),
    "recorded",
  );
  const rejected = [...wanted.rejected, ...rejectUnknownHosts(session, records)]
    .map((one) => ({ ...one, hosts: one.hosts?.filter(isWanted) }))
    .filter((one) => one.hosts?.length);
  const whole = { ...policy, hosts, areNamed: true, purpose: "restore", isRestore: true, owner: "lock" } as const;
  return (await planAndApply(session, { ...wanted, rejected }, whole, dialog)).report;
}
