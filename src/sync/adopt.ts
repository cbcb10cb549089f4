import { type Block, findBlocks, withoutBlocks } from "../formats/blocks.js";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import type { LockedOutput } from "../installer/lock/locked-output.js";
import { listLocked } from "../installer/lock/lockfile.js";
import { readState } from "../installer/outputs/compare.js";
import { dropOutput, lockOutput } from "../installer/outputs/on-disk.js";
import type { Transaction } from "../installer/plan/plan.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import { PrivateFiles } from "../installer/resolve/private-files.js";
import { type Adapter, relocate } from "../model/adapter.js";
import { fileNameOf } from "../sources/file-tree.js";
import { targetFor } from "../translator/emit.js";
import { IMPORT_BLOCK } from "../translator/memory.js";

/**
 * What `install` put in a file that is about to be rendered moves to AGENTS.md, so that its host goes on reading it.
 * So does what it put in that file's namesake, and a setting that had another host read the file goes: both would
 * now bring the same text a second time.
 */
export function moveInstalledBlocks({ session, staged, records }: Transaction, path: string): void {
  const isLink = staged.placeOf(path) !== staged.placeOf(path, true);
  if (isLink || PrivateFiles.of(staged).wouldPublish(path, SYNC_SOURCE)) return;
  const settings = session.adapters.flatMap(
    (adapter) => adapter.kinds.memory?.memory?.keepReading?.(path, targetFor(adapter, toDestination(staged))) ?? [],
  );
  const isSetting = ({ key, hash }: LockedOutput) => key && settings.some((one) => lockOutput(one).hash === hash);
  const isMovable = (locked: LockedOutput) =>
    locked.block &&
    fileNameOf(locked.path) === fileNameOf(path) &&
    !PrivateFiles.of(staged).wouldPublish(locked.path, SYNC_SOURCE) &&
    readState(staged, locked).state === "ok";
  const left: LockedOutput[] = [];
  const move = (locked: LockedOutput): LockedOutput | [] => {
    if (!isSetting(locked) && !isMovable(locked)) return locked;
    if (locked.path !== path) left.push(locked);
    if (!locked.block || locked.block === IMPORT_BLOCK) return [];
    const moved = { ...locked, path: SYNC_SOURCE };
    // Another host may have its copy there already.
    const twin = Object.values(records)
      .flatMap(listLocked)
      .find((one) => one.path === SYNC_SOURCE && one.block === locked.block);
    if (!staged.shared(moved).read(moved)) staged.edit(moved, staged.shared(locked).read(locked)?.value);
    return twin ?? moved;
  };
  mapOutputs(records, move);
  for (const locked of left) dropOutput(staged, locked);
}

/** A record, and a host's list of outputs, stay the very same objects unless something in them changes. */
function mapOutputs(
  records: Transaction["records"],
  change: (locked: LockedOutput, host: string) => LockedOutput | [],
) {
  for (const [urn, { hosts }] of Object.entries(records)) {
    for (const [host, outputs] of Object.entries(hosts)) {
      const next = outputs.flatMap((locked) => change(locked, host));
      const record = records[urn];
      if (record && outputs.some((locked, at) => next[at] !== locked))
        records[urn] = { ...record, hosts: { ...record.hosts, [host]: next } };
    }
  }
}

/** A host that gets a file of its own in the home stops reading the one that it fell back on. Its blocks come along. */
export function carryBlocks({ staged, records }: Transaction, host: Adapter, path: string): void {
  const { env } = staged.installRoot.context;
  const read = host.kinds.memory?.memory?.filesRead(targetFor(host, toDestination(staged))) ?? [];
  const isRead = (file: string) => read.some((one) => relocate(host, one, env) === file);
  const left: LockedOutput[] = [];
  mapOutputs(records, (locked, id) => {
    if (id !== host.id || !locked.block || isRead(locked.path) || !isRead(path)) return locked;
    if (readState(staged, locked).state !== "ok") return locked;
    const moved = { ...locked, path };
    staged.edit(moved, staged.shared(locked).read(locked)?.value);
    left.push(locked);
    return moved;
  });
  const held = Object.values(records).flatMap(listLocked);
  for (const locked of left)
    if (!held.some((one) => one.path === locked.path && one.block === locked.block)) dropOutput(staged, locked);
}

/** A file that holds nothing but what `install` wrote is nobody's work, and makes way for its render unasked. */
export function clearIfOnlyInstalled(transaction: Transaction, path: string): void {
  const { staged, records } = transaction;
  const recorded = () =>
    Object.values(records)
      .flatMap(listLocked)
      .filter((one) => one.path === path);
  const ours = recorded();
  if (ours.length === 0 || ours.some((one) => readState(staged, one).state !== "ok")) return;
  const text = staged.text(path) ?? "";
  const isOurs = ({ id }: Block) => ours.some(({ block }) => block === id);
  if (withoutBlocks(text, path).trim() || !findBlocks(text, path).every(isOurs)) return;
  moveInstalledBlocks(transaction, path);
  if (recorded().length === 0) staged.delete(path);
}
