import { type ConvertReport, convert } from "../../commands/convert.js";
import { interruptibly } from "../interrupt.js";
import { type ConsentFlags, type JsonFlag, type ScopeFlags, scopeOf, type WriteFlags } from "../options.js";
import { renderDiagnostics, renderInstall } from "../render/install.js";
import { type Line, line, plural, report, shortPath } from "../terminal.js";

interface Flags extends JsonFlag, ScopeFlags, WriteFlags, ConsentFlags {
  from: string;
  to: string[];
  file?: string;
  kind?: string[];
}

export async function run(flags: Flags): Promise<void> {
  const options = { ...flags, kinds: flags.kind, scope: scopeOf(flags) };
  report(await interruptibly((signal) => convert({ ...options, signal })), flags.json, render);
}

function render(result: ConvertReport): Line[] {
  const { neutral, dryRun, diagnostics } = result;
  if (!neutral) return renderInstall(result, "Converted");
  const summary = line`${dryRun ? "Would write" : "Wrote"} ${plural(neutral.resources, "resource")} to ${shortPath(neutral.file)}.`;
  return [...renderDiagnostics(diagnostics), summary];
}
