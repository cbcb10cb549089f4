import { type ConvertOptions, type ConvertReport, convert } from "../../commands/convert.js";
import { plural } from "../../model/collections.js";
import { interruptibly } from "../attended.js";
import { renderDiagnostics } from "../render/diagnostics.js";
import { renderInstall } from "../render/install.js";
import { type Line, line, report, shortPath } from "../terminal.js";

export const run = async (options: ConvertOptions) =>
  report(await interruptibly(convert, options), options.json, render);

function render(result: ConvertReport): Line[] {
  const { neutral, dryRun, diagnostics } = result;
  if (!neutral) return renderInstall(result, "Converted");
  const summary = line`${dryRun ? "Would write" : "Wrote"} ${plural(neutral.resources, "resource")} to ${shortPath(neutral.file)}.`;
  return [...renderDiagnostics(diagnostics), summary];
}
