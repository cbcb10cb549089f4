import { join } from "node:path";
import { checkAdrs, findAdr, listAdrs } from "../../commands/adr.js";
import { plural } from "../../model/collections.js";
import type { AdrCheck, AdrProblem } from "../../survey/adr/check.js";
import { isInForce } from "../../survey/adr/records.js";
import { type JsonOption, type Line, line, paint, report, shortPath, table } from "../terminal.js";

export function list({ json }: JsonOption): void {
  const adrs = listAdrs();
  report({ adrs: adrs.map(({ text: _, ...summary }) => summary) }, json, () =>
    table(adrs.map((adr) => [String(adr.number), adr.status, isInForce(adr) ? adr.title : paint("dim", adr.title)])),
  );
}

export async function show({ adr: wanted, json }: JsonOption & { adr: string }): Promise<void> {
  const { renderMarkdown } = await import("../render/adr.js");
  report(findAdr(wanted), json, ({ text }) => renderMarkdown(text, Math.min(process.stdout.columns || 100, 100)));
}

export function check({ json }: JsonOption): void {
  report(checkAdrs(), json, renderCheck);
}

function renderCheck({ root, adrs, counts, decisions, problems }: AdrCheck): Line[] {
  const locate = ({ file, line: row }: AdrProblem) => shortPath(join(root, file)) + (row ? `:${row}` : "");
  const checked = `${plural(adrs, "ADR")}, ${plural(counts, "cited count")} and ${plural(decisions, "schema decision")}`;
  const verdict = problems.length > 0 ? plural(problems.length, "problem") : "all agree";
  return [...problems.map((one) => line`${locate(one)}: ${one.message}`), `Checked ${checked}: ${verdict}.`];
}
