import { findBlocks } from "../formats/blocks.js";
import { readSyncMarker, withSyncMarker } from "../formats/sync-marker.js";
import { detectLineEnd, withLf, withoutBom } from "../formats/text.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { textAt } from "../installer/resolve/project-imports.js";
import type { Render } from "./render.js";

/**
 * - `current`, `missing`, `stale`: as `sync` would write it, not there, or rendered from an older AGENTS.md.
 * - `edited`: changed by hand since it was rendered.
 * - `orphaned`: rendered from something that is gone.
 * - `unmanaged`: it has no marker. `linked`: it is a link, and so already one with another file.
 */
export type TargetState = "current" | "missing" | "stale" | "edited" | "orphaned" | "unmanaged" | "linked";

export interface TargetResult {
  path: string;
  /** As it was found. */
  state: TargetState;
  action: "none" | "written" | "deleted" | "skipped";
  /** Why it was skipped, with the next step. */
  reason?: string;
  /** Where its former content was saved. */
  backup?: string;
  /** From the file to the fresh render, unified. */
  diff?: string;
  warnings: string[];
}

export interface TargetPlan extends TargetResult {
  before: string;
  /** The fresh render with its marker. Empty for an orphan. */
  after: string;
}

export interface Permissions {
  /** Unmanaged files to take over. */
  adopt: readonly string[];
  /** The file whose edits AGENTS.md now has. */
  promoted: string | undefined;
  force: boolean;
}

/** Judges one file on `disk` against its render, which is undefined when nothing renders it any more. */
export function planTarget(
  disk: StagedChanges,
  path: string,
  fresh: Render | undefined,
  allowed: Permissions,
): TargetPlan {
  const after = fresh ? withSyncMarker(fresh.text) : "";
  const isLink = disk.placeOf(path) !== disk.placeOf(path, true);
  const before = isLink ? undefined : textAt(disk, path);
  const warnings = [...new Set(fresh?.warnings)];
  const plan = (state: TargetState, action: TargetResult["action"], more: Partial<TargetResult> = {}) => {
    return { path, state, action, before: before ?? "", after, warnings, ...more };
  };
  const replacing = fresh ? "written" : "deleted";
  if (isLink) return plan("linked", "skipped", { reason: "It is a link. Delete the link to have it rendered." });
  if (fresh && disk.placeOf(fresh.from.file, true) === disk.placeOf(path))
    return plan("linked", "skipped", { reason: `${fresh.from.file} is a link to it, so the two are one file.` });
  const obstacle = disk.obstacleTo(path);
  if (obstacle) return plan("unmanaged", "skipped", { reason: `${obstacle}.` });
  if (before === undefined) return plan("missing", "written");
  const marked = readSyncMarker(before, path);
  if (!marked) {
    if (!allowed.adopt.includes(path))
      return plan("unmanaged", "skipped", {
        reason: `It has no dotpack marker. To take it over: dotpack sync --adopt ${path}`,
      });
    if (findBlocks(before, path).length > 0)
      warnings.push("It held marked blocks. dotpack install puts those that the lock records back, into AGENTS.md.");
    return plan("unmanaged", "written", { backup: freeBackupPath(disk, path) });
  }
  if (withLf(withoutBom(before)).trimEnd() === after.trimEnd()) return plan("current", "none");
  if (!marked.isEdited || marked.text.trimEnd() === fresh?.text.trimEnd())
    return plan(fresh ? "stale" : "orphaned", replacing);
  if (allowed.promoted === path) return plan("edited", replacing);
  if (allowed.force) return plan("edited", replacing, { backup: freeBackupPath(disk, path) });
  const keep = fresh ? `To keep the edits: dotpack sync --reverse ${path}.` : "Nothing renders it any more.";
  return plan("edited", "skipped", { reason: `It was edited by hand. ${keep} To discard them: --force` });
}

/** No host reads a file with this ending. */
function freeBackupPath(disk: StagedChanges, path: string, count = 1): string {
  const backup = `${path}.dotpack-backup${count > 1 ? `-${count}` : ""}`;
  return disk.hashOf(backup) === undefined ? backup : freeBackupPath(disk, path, count + 1);
}

/** A file keeps its own line ends. */
export function carryOutTarget(staged: StagedChanges, { path, action, before, after, backup }: TargetPlan): void {
  if (backup) staged.write(backup, Buffer.from(before));
  if (action === "written") staged.write(path, Buffer.from(after.replaceAll("\n", detectLineEnd(before))));
  if (action === "deleted") staged.delete(path);
}
