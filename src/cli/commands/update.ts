import { type UpdateOptions, update } from "../../commands/update.js";
import type { Difference } from "../../installer/outputs/difference.js";
import type { UpdateReport, UpdateResult } from "../../installer/update-report.js";
import { abridge, groupBy } from "../../model/collections.js";
import { attended } from "../attended.js";
import { renderDiagnostics, renderDiff } from "../render/diagnostics.js";
import { countByKind, renderApprovals, renderCommands, renderHeld, renderLosses } from "../render/install.js";
import { type Line, line, report } from "../terminal.js";

export const run = async (options: UpdateOptions) => report(await attended(update, options), options.json, render);

function render(result: UpdateReport): Line[] {
  const { results, dryRun } = result;
  const having = (status: UpdateResult["status"]) => results.filter((one) => one.status === status);
  const [updated, refused, current] = [having("updated"), having("refused"), having("current")];
  const tally = (label: string, own: UpdateResult[]) => {
    const names = own.map(({ name }) => name);
    return own.length > 0 ? [line`${label}: ${countByKind(own)} (${abridge(names, 5)}).`] : [];
  };
  return [
    ...renderDiagnostics(result.diagnostics),
    ...(dryRun ? [...updated, ...refused].flatMap(({ changes }) => renderDifferences(changes)) : []),
    ...refused.flatMap(({ edits }) => renderDifferences(edits)),
    ...renderCommands([...updated, ...refused]),
    ...renderLosses(updated),
    ...renderHeld([...refused, ...having("could-not-check"), ...current.filter(({ reason }) => reason)]),
    ...tally(dryRun ? "Would update" : "Updated", updated),
    ...tally("Current", current),
    ...(results.length === 0 ? ["Nothing is installed there."] : []),
    ...(dryRun ? [] : renderApprovals(result)),
  ];
}

/** Hosts often get the same file, so one difference is printed once. */
function renderDifferences(differences: readonly Difference[]): Line[] {
  const bodyOf = ({ path, diff }: Difference) => (diff?.includes("\n@@") ? diff.slice(diff.indexOf("\n@@")) : path);
  return [...groupBy(differences, bodyOf).values()].flatMap((same) => {
    const [{ path, change, diff }, ...others] = same as [Difference, ...Difference[]];
    if (!diff?.includes("\n@@")) return [line`${change} ${path}`];
    const rows = renderDiff(diff);
    return others.length > 0 ? [...rows, line`Likewise ${abridge(others.map((other) => other.path))}.`] : rows;
  });
}
