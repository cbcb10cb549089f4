import { unique } from "../../model/collections.js";
import type { Session } from "../../session/session.js";
import { findSkillFolder } from "../lock/copies.js";
import { type LockRecord, listLocked } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";

/** The files in installed skills' folders that dotpack did not write, and that git does not ignore. */
export function listAddedFiles({ ignores }: Session, staged: StagedChanges, records: readonly LockRecord[]) {
  const added = records.flatMap((record) => {
    const recorded = new Set(listLocked(record).map(({ path }) => path));
    const folders = unique(Object.values(record.hosts).flatMap((outputs) => findSkillFolder(outputs) ?? []));
    return folders.flatMap((folder) =>
      staged.listFiles(folder).flatMap((path) => (recorded.has(path) ? [] : { record, path })),
    );
  });
  const ignored = ignores.ignored(added.map(({ path }) => staged.placeOf(path)));
  return added.filter(({ path }) => !ignored.has(staged.placeOf(path)));
}
