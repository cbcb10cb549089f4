import { contentHash } from "../../model/hash.js";
import type { HostTranslation } from "../../translator/emit.js";
import type { LockRecord } from "../lock/lockfile.js";
import { isAsRecorded, isOnDisk } from "../outputs/compare.js";
import { lockOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Request } from "../resolve/request.js";

/**
 * An earlier dotpack may have translated a commit otherwise. What it wrote stays if it is all there, and else the commit
 * vouches for today's translation. A file that is only copied must still have its hash. This gives the record to judge by.
 */
export function restoreByCommit(
  staged: StagedChanges,
  { resource }: Request,
  record: LockRecord,
  hosts: readonly HostTranslation[],
): { record: LockRecord; hosts: HostTranslation[] } {
  const isRetranslated = ({ host, outputs }: HostTranslation) => {
    const recorded = record.hosts[host] ?? [];
    if (record.source.type !== "git" || isAsRecorded(staged, recorded, outputs)) return false;
    const copied = new Set([resource.original, ...resource.files.map(({ bytes }) => bytes)].map(contentHash));
    const copies = outputs.map(lockOutput).filter(({ hash }) => copied.has(hash));
    return !recorded.some((one) => copies.some(({ path, hash }) => path === one.path && hash !== one.hash));
  };
  const others = hosts.filter(isRetranslated);
  const isWhole = ({ host }: HostTranslation) =>
    record.hosts[host]?.length && record.hosts[host].every((one) => staged.canPlace(one.path) && isOnDisk(staged, one));
  const present = { cause: "present", message: "It is there as the lock records it." } as const;
  const vouched = Object.fromEntries(others.map(({ host, outputs }) => [host, outputs.map(lockOutput)]));
  return {
    record: { ...record, hosts: { ...record.hosts, ...vouched } },
    hosts: hosts.map((one) => (others.includes(one) && isWhole(one) ? { ...one, refusal: present } : one)),
  };
}
