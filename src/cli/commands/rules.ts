import { listRules, type RulesReport } from "../../commands/rules.js";
import { rulePage } from "../../validator/reports/rule-page.js";
import type { JsonFlag } from "../options.js";
import { renderDiagnostic } from "../render/diagnostics.js";
import { type Line, printAside, report, table } from "../terminal.js";

export async function run(id: string | undefined, flags: JsonFlag): Promise<void> {
  const result = await listRules({ id });
  if (!flags.json) printAside(result.diagnostics.flatMap(renderDiagnostic));
  report(
    result,
    flags.json,
    id === undefined ? renderList : ({ rules }) => rules.map((rule) => rulePage(rule).trimEnd()),
  );
}

const renderList = ({ rules }: RulesReport): Line[] => [
  ...table([
    ["rule", "finding", "severity", "--fix", "summary"],
    ...rules.map(({ id, category, severity, fixes, summary }) => [id, category, severity, fixes ? "yes" : "", summary]),
  ]),
  "",
  "dotpack rules <id> explains one, with examples.",
];
