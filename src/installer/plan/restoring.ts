import { contentHash } from "../../model/hash.js";
import type { HostTranslation } from "../../translator/emit.js";
import { isWholeFile } from "../lock/locked-output.js";
import type { LockRecord } from "../lock/lockfile.js";
import { isAsRecorded, isOnDisk } from "../outputs/compare.js";
import { lockOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Translation } from "./consent.js";
import type { InstallPolicy } from "./policy.js";

// An earlier dotpack may have translated the same source otherwise.

const PRESENT = { cause: "present", message: "It is there as the lock records it." } as const;

/**
 * What was written then stays if it is all there. Else today's translation takes its place, if the source is known to be
 * the same. A file that is only copied must still have its hash. This gives the record to judge by.
 */
export function acceptEarlierCopies(
  staged: StagedChanges,
  translation: Translation,
  record: LockRecord,
  { purpose, isCheck }: InstallPolicy,
): { record: LockRecord; hosts: HostTranslation[] } {
  const { hosts, resource } = translation;
  const recordedOn = ({ host }: HostTranslation) => record.hosts[host] ?? [];
  const isSame = (one: HostTranslation) => isAsRecorded(staged, recordedOn(one), one.outputs);
  const others = purpose === "restore" || isCheck ? hosts.filter((one) => !isSame(one)) : [];
  if (others.length === 0) return { record, hosts };

  const copied = new Set([resource.original, ...resource.files.map(({ bytes }) => bytes)].map(contentHash));
  const copiesOf = ({ outputs }: HostTranslation) =>
    outputs.map(lockOutput).filter((one) => isWholeFile(one) && copied.has(one.hash));
  const hasOtherCopy = (one: HostTranslation) =>
    copiesOf(one).some(({ path, hash }) => recordedOn(one).some((old) => old.path === path && old.hash !== hash));
  const hasNewFile = (one: HostTranslation) =>
    copiesOf(one).some((copy) => !recordedOn(one).some(({ hash }) => hash === copy.hash) && !isOnDisk(staged, copy));
  const isWhole = (one: HostTranslation) =>
    recordedOn(one).length > 0 && recordedOn(one).every((old) => staged.canPlace(old.path) && isOnDisk(staged, old));

  /** A folder has no commit. The copy in its own dialect loses nothing, so that is the surest witness. */
  const judgeSource = (): "same" | "changed" | "unknown" => {
    const witnesses = hosts.filter((one) => recordedOn(one).length > 0 && !others.includes(one));
    if (record.source.type === "git" || witnesses.some(({ host }) => host === resource.source.dialect)) return "same";
    if (isCheck || others.some((one) => hasOtherCopy(one) || (resource.kind === "skill" && hasNewFile(one))))
      return "changed";
    const isConfig = resource.kind === "hook" || resource.kind === "mcp-server";
    if (isConfig && record.consents?.exec && !resource.secretVariables)
      return record.consents.exec === translation.commandsDigest ? "same" : "changed";
    return witnesses.length > 0 ? "same" : "unknown";
  };
  const source = judgeSource();
  const earlier = source === "changed" ? [] : others.filter((one) => !hasOtherCopy(one));
  const staying = earlier.filter(isWhole);
  const vouched = source === "same" && !isCheck ? earlier : staying;
  const today = Object.fromEntries(vouched.map(({ host, outputs }) => [host, outputs.map(lockOutput)]));
  return {
    record: { ...record, hosts: { ...record.hosts, ...today } },
    hosts: hosts.map((one) => (staying.includes(one) ? { ...one, refusal: PRESENT } : one)),
  };
}
