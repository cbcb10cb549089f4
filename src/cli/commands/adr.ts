import { join } from "node:path";
import { checkAdrs, findAdrs, type ListAdrsOptions, listAdrs } from "../../commands/adr.js";
import { plural } from "../../model/collections.js";
import { passagesAbout } from "../../survey/adr/about.js";
import type { AdrCheck, AdrProblem } from "../../survey/adr/check.js";
import { withoutProposal } from "../../survey/adr/proposal.js";
import { type Adr, isInForce } from "../../survey/adr/records.js";
import { type JsonOption, type Line, line, paint, report, shortPath, table } from "../terminal.js";

export function list({ json, status }: ListAdrsOptions & JsonOption): void {
  const adrs = listAdrs({ status });
  const toRow = (adr: Adr) => [String(adr.number), adr.status, adr.title, adr.date ?? ""];
  report({ adrs: adrs.map(({ text: _, ...summary }) => summary) }, json, () =>
    adrs.length > 0
      ? table(adrs.map((adr) => toRow(adr).map((cell) => (isInForce(adr) ? cell : paint("dim", cell)))))
      : [`No ADR is ${[status].flat().join(" or ")}.`],
  );
}

/** The ADR that was named is shown whole, and of the others what they say about the field. */
export async function show({ adr: wanted, json }: JsonOption & { adr: string }): Promise<void> {
  const { renderMarkdown } = await import("../render/adr.js");
  const { named, adrs } = findAdrs(wanted);
  const excerptOf = (adr: Adr) =>
    `# ${adr.number}. ${adr.title} (${[adr.status, adr.date ?? []].flat().join(", ")})\n\n${passagesAbout(adr, wanted)}`;
  const texts = adrs.map((adr) => (adr === named ? withoutProposal(adr.text) : excerptOf(adr)));
  report({ ...adrs[0], adrs }, json, () =>
    renderMarkdown(texts.join("\n\n"), Math.min(process.stdout.columns || 100, 100)),
  );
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
