import { type ConvertOptions, type ConvertReport, convert } from "../../commands/convert.js";
import { interruptibly } from "../interrupt.js";
import { renderDiagnostics, renderInstall } from "../render/install.js";
import { type Line, line, plural, report, shortPath } from "../terminal.js";

export async function run(flags: ConvertOptions): Promise<void> {
  report(await interruptibly((signal) => convert({ ...flags, signal })), flags.json, render);
}

function render(result: ConvertReport): Line[] {
  const { neutral, dryRun, diagnostics } = result;
  if (!neutral) return renderInstall(result, "Converted");
  const summary = line`${dryRun ? "Would write" : "Wrote"} ${plural(neutral.resources, "resource")} to ${shortPath(neutral.file)}.`;
  return [...renderDiagnostics(diagnostics), summary];
}
