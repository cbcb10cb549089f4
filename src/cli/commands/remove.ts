import { type RemoveReport, remove } from "../../commands/remove.js";
import { unique } from "../../model/collections.js";
import { interruptibly } from "../interrupt.js";
import { type JsonFlag, type ScopeFlags, scopeOf, type WriteFlags } from "../options.js";
import { mayAsk } from "../prompts/attended.js";
import { renderDiagnostic } from "../render/diagnostics.js";
import { countByKind, renderHeld } from "../render/install.js";
import { type Line, report } from "../terminal.js";

interface Flags extends JsonFlag, ScopeFlags, WriteFlags {
  all?: boolean;
  host?: string[];
  kind?: string[];
}

export async function run(names: string[], flags: Flags): Promise<void> {
  const options = { ...flags, names, hosts: flags.host, kinds: flags.kind, scope: scopeOf(flags) };
  const ask = async (plan: RemoveReport) => (await import("../prompts/dialog.js")).confirmPlan(render(plan), "Remove?");
  const confirm = mayAsk(flags) ? ask : undefined;
  report(await interruptibly((signal) => remove({ ...options, confirm, signal })), flags.json, render);
}

function render({ results, dryRun, diagnostics }: RemoveReport): Line[] {
  const removed = results.filter(({ status }) => status === "removed");
  const hosts = unique(removed.map(({ host }) => host)).join(", ");
  return [
    ...diagnostics.flatMap(renderDiagnostic),
    ...renderHeld(results.filter(({ reason }) => reason).map((one) => ({ ...one, status: "kept" }))),
    removed.length > 0
      ? `${dryRun ? "Would remove" : "Removed"} ${countByKind(removed)} from ${hosts}.`
      : results.length > 0
        ? "No resource was removed whole."
        : "Nothing is installed there.",
  ];
}
