import { SYNC_SOURCE } from "../formats/sync-marker.js";
import type { LockedOutput } from "../installer/lock/locked-output.js";
import { listLocked } from "../installer/lock/lockfile.js";
import { readState } from "../installer/outputs/compare.js";
import type { Transaction } from "../installer/plan/plan.js";
import { PrivateFiles } from "../installer/resolve/private-files.js";

/** What `install` put in a file that is about to be rendered moves to AGENTS.md, so that its host goes on reading it. */
export function moveInstalledBlocks({ staged, records }: Transaction, path: string): void {
  const isLink = staged.placeOf(path) !== staged.placeOf(path, true);
  if (isLink || PrivateFiles.of(staged).wouldPublish(path, SYNC_SOURCE)) return;
  const move = (locked: LockedOutput): LockedOutput => {
    if (locked.path !== path || !locked.block || readState(staged, locked).state !== "ok") return locked;
    const moved = { ...locked, path: SYNC_SOURCE };
    // Another host may have its copy there already.
    const twin = Object.values(records)
      .flatMap(listLocked)
      .find((one) => one.path === SYNC_SOURCE && one.block === locked.block);
    if (!staged.shared(moved).read(moved)) staged.edit(moved, staged.shared(locked).read(locked)?.value);
    return twin ?? moved;
  };
  for (const [urn, record] of Object.entries(records)) {
    const hosts = Object.entries(record.hosts).map(([host, outputs]) => [host, outputs.map(move)]);
    records[urn] = { ...record, hosts: Object.fromEntries(hosts) };
  }
}
