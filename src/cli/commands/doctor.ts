import { type DoctorOptions, type DoctorReport, doctor } from "../../commands/doctor.js";
import { groupBy, plural } from "../../model/collections.js";
import { attended } from "../attended.js";
import { renderContext } from "../render/context.js";
import { renderDiagnostics, SEVERITY_COLOURS } from "../render/diagnostics.js";
import { renderInstall } from "../render/install.js";
import { type Line, line, paint, report } from "../terminal.js";

export const run = async (options: DoctorOptions) => report(await attended(doctor, options), options.json, render);

function render({ scope, findings, context, fixed, diagnostics }: DoctorReport): Line[] {
  const count = (wanted: string) => findings.filter(({ severity }) => severity === wanted).length;
  const problems = count("error") === 0 ? "No problems" : plural(count("error"), "problem");
  const warnings = count("warning") === 0 ? "" : `, and ${plural(count("warning"), "warning")}`;
  return [
    ...renderDiagnostics(diagnostics),
    ...(fixed ? renderInstall({ ...fixed, approvals: [] }, "Restored") : []),
    ...[...groupBy(findings, ({ hint }) => hint)].flatMap(([hint, own]) => [
      ...own.map(({ check, severity, message }) => line`${paint(SEVERITY_COLOURS[severity], check)} ${message}`),
      line`  ${paint("dim", hint)}`,
    ]),
    ...renderContext(context),
    `${problems} in the ${scope} scope${warnings}.`,
  ];
}
