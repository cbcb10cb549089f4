import { type CheckOptions, type CheckReport, check } from "../../commands/check.js";
import { groupBy, plural } from "../../model/collections.js";
import { SEVERITY_COLOURS } from "../render/diagnostics.js";
import { type Line, line, paint, report } from "../terminal.js";

export const run = async (options: CheckOptions) => report(await check(options), options.json, render);

const MOST_ALIKE = 10;

function render({ ok, findings, resources }: CheckReport): Line[] {
  const errors = findings.filter(({ severity }) => severity === "error");
  return [
    ...[...groupBy(findings, ({ hint }) => hint)].flatMap(([hint, own]) => [
      ...own
        .slice(0, MOST_ALIKE)
        .map(({ check, severity, message }) => line`${paint(SEVERITY_COLOURS[severity], check)} ${message}`),
      ...(own.length > MOST_ALIKE ? [`Likewise ${own.length - MOST_ALIKE} more; --json lists them.`] : []),
      ...(hint ? [line`  ${paint("dim", hint)}`] : []),
    ]),
    ok ? `No drift in ${plural(resources, "locked resource")}.` : `${plural(errors.length, "problem")}.`,
  ];
}
