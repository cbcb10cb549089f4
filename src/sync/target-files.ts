import { findBlocks } from "../formats/blocks.js";
import { findSyncSource, SYNC_SOURCE, withSyncMarker } from "../formats/sync-marker.js";
import { detectLineEnd, withLf, withoutBom } from "../formats/text.js";
import { unifiedDiff } from "../formats/unified-diff.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { type Outcome, planChanges, type Transaction } from "../installer/plan/plan.js";
import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { textFile } from "../model/output.js";
import { unknownChoice } from "../model/suggest.js";
import { type Layout, renderAll } from "./layout.js";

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

interface Permissions {
  /** Unmanaged files to take over. */
  adopt: readonly string[];
  /** The file whose edits AGENTS.md now has. */
  promoted: string | undefined;
  force: boolean;
}

/** No host reads a file with this ending. */
function freeBackupPath(disk: StagedChanges, path: string, count = 1): string {
  const backup = `${path}.dotpack-backup${count > 1 ? `-${count}` : ""}`;
  return disk.hashOf(backup) === undefined ? backup : freeBackupPath(disk, path, count + 1);
}

/** Renders every target, and has the planner compare each with its marker. */
export async function planTargets(transaction: Transaction, layout: Layout, allowed: Permissions, withDiffs = false) {
  const { staged } = transaction;
  const { renders, diagnostics } = renderAll(staged, layout, allowed.adopt);
  const byPath = new Map(renders.map((fresh) => [fresh.path, fresh]));
  const stray = allowed.adopt.find((path) => !byPath.has(path));
  if (stray) throw new DotpackError("usage", ...unknownChoice("sync target", stray, [...byPath.keys()]));
  const targets: TargetResult[] = [];
  for (const path of unique([...byPath.keys(), ...layout.managed])) {
    const fresh = byPath.get(path);
    const warnings = unique(fresh?.warnings ?? []);
    const link = describeLink(staged, path, fresh);
    if (link) {
      targets.push({ path, state: "linked", action: "skipped", reason: link, warnings });
      continue;
    }
    const [before, after] = [staged.text(path), fresh && withSyncMarker(fresh.text)];
    const outcome = planTarget(transaction, path, before, after, allowed);
    const result = describeOutcome(outcome, path, before !== undefined, fresh !== undefined);
    const backup =
      outcome.overridden.length > 0 && allowed.promoted !== path ? freeBackupPath(staged, path) : undefined;
    if (backup) staged.write(backup, Buffer.from(before ?? ""));
    if (backup && result.state === "unmanaged" && findBlocks(before ?? "", path).length > 0)
      warnings.push("It held marked blocks. dotpack install puts those that the lock records back, into AGENTS.md.");
    const isShown = result.state !== "current" && (withDiffs || backup);
    const diff = isShown ? await unifiedDiff([`a/${path}`, `b/${path}`], before, after) : undefined;
    targets.push({ path, ...result, backup, diff, warnings });
  }
  return { renders, diagnostics, targets };
}

function describeLink(staged: StagedChanges, path: string, fresh: Render | undefined): string | undefined {
  if (staged.placeOf(path) !== staged.placeOf(path, true)) return "It is a link. Delete the link to have it rendered.";
  const isLinkedTo = fresh && staged.placeOf(fresh.from.file, true) === staged.placeOf(path);
  return isLinkedTo ? `${fresh.from.file} is a link to it, so the two are one file.` : undefined;
}

/** A file keeps its own line ends, and a BOM or blank lines at its end are no reason to write it. */
function planTarget(
  transaction: Transaction,
  path: string,
  before = "",
  after: string | undefined,
  allowed: Permissions,
): Outcome {
  const text =
    withLf(withoutBom(before)).trimEnd() === after?.trimEnd() ? before : after?.replaceAll("\n", detectLineEnd(before));
  const record = { kind: "memory", name: path, source: { type: "local", location: ".", path: SYNC_SOURCE } } as const;
  const force = findSyncSource(before) ? allowed.force || allowed.promoted === path : allowed.adopt.includes(path);
  const hosts = new Map([["sync", text === undefined ? null : [textFile(path, text)]]]);
  return planChanges(transaction, "marker", [{ urn: path, record, hosts }], { force })[0] as Outcome;
}

function describeOutcome(
  { status, conflicts, overridden }: Outcome,
  path: string,
  existed: boolean,
  isRendered: boolean,
): Pick<TargetResult, "state" | "action" | "reason"> {
  const [obstacle] = [...conflicts, ...overridden];
  const unedited = !existed ? "missing" : isRendered ? "stale" : "orphaned";
  const state = !obstacle ? unedited : obstacle.type === "edited" ? "edited" : "unmanaged";
  if (status === "unchanged") return { state: "current", action: "none" };
  if (conflicts.length === 0) return { state, action: isRendered ? "written" : "deleted" };
  const keep = isRendered ? `To keep the edits: dotpack sync --reverse ${path}.` : "Nothing renders it any more.";
  const reason =
    state === "edited"
      ? `It was edited by hand. ${keep} To discard them: --force`
      : obstacle?.detail
        ? `${obstacle.detail}.`
        : `It has no dotpack marker. To take it over: dotpack sync --adopt ${path}`;
  return { state, action: "skipped", reason };
}
