import { listRules, type RulesOptions, type RulesReport } from "../../commands/rules.js";
import { rulePage } from "../../validator/reports/rule-page.js";

import { renderDiagnostic } from "../render/diagnostics.js";
import { type Line, printAside, report, table } from "../terminal.js";

export async function run(flags: RulesOptions): Promise<void> {
  const result = await listRules(flags);
  if (!flags.json) printAside(result.diagnostics.flatMap(renderDiagnostic));
  report(result, flags.json, flags.id === undefined ? renderList : renderPages);
}

const renderList = ({ rules }: RulesReport): Line[] => [
  ...table([
    ["rule", "finding", "severity", "--fix", "summary"],
    ...rules.map(({ id, category, severity, fixes, summary }) => [id, category, severity, fixes ? "yes" : "", summary]),
  ]),
  "",
  "dotpack rules <id> explains one, with examples.",
];

const renderPages = ({ rules }: RulesReport): Line[] => rules.map((rule) => rulePage(rule).trimEnd());
