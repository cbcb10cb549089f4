// Tries every behaviour on one host, judges each by its effect, and writes the table.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { play } from "../oracle.js";
import { openSandbox } from "../scratch.js";
import { BEHAVIOURS, type Behaviour, PROJECT, turns } from "./behaviours.js";
import type { Way } from "./ways.js";

export type Verdict = "works" | "refused" | "broken, reported" | "broken in silence";
export interface Cell {
  group: string;
  behaviour: Behaviour;
  verdict: Verdict;
  /** What dotpack said of it. */
  said?: string;
}

export function judge(behaviour: Behaviour, run, results): Pick<Cell, "verdict" | "said"> {
  const { needs, alsoIn = [], about, works } = behaviour;
  const among = (ids: string[]) => results.filter(({ kind, name }) => ids.includes(`${kind}:${name}`));
  const refusal = among(needs).find(({ status }) => status === "refused");
  if (refusal) return { verdict: "refused", said: refusal.reason };
  if (works(run)) return { verdict: "works" };
  const loss = among([...needs, ...alsoIn])
    .flatMap(({ losses }) => losses)
    .find(({ grade, field, message }) => grade !== "note" && about.test(`${field} ${message}`));
  return loss ? { verdict: "broken, reported", said: loss.message } : { verdict: "broken in silence" };
}

/** With MATRIX_DUMP set to a folder, all that was seen is saved there as `<label>.json`. */
export async function measure(host: string, way: Way, label = host): Promise<Cell[]> {
  const box = openSandbox();
  try {
    box.write(PROJECT);
    execFileSync("git", ["init", "--quiet"], { cwd: box.project, env: box.env });
    const { names, results, session } = way(host, box);
    const run = await play(host, box, { ...session, turns: turns(names) });
    const cells = Object.entries(BEHAVIOURS).flatMap(([group, list]) =>
      list.map((behaviour) => ({ group, behaviour, ...judge(behaviour, run, results) })),
    );
    const { MATRIX_DUMP } = process.env;
    if (MATRIX_DUMP) {
      const seen = { cells, results, files: run.files, turns: run.turns };
      writeFileSync(join(MATRIX_DUMP, `${label}.json`), JSON.stringify(seen, null, 1));
    }
    return cells;
  } finally {
    box.dispose();
  }
}

/** A Markdown table with a column for each entry, and the totals below it. */
export function table(columns: Record<string, Cell[]>): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const [titles, lists] = [Object.keys(columns), Object.values(columns)];
  const rows = lists[0].flatMap(({ group, behaviour }, index, all) => [
    ...(all[index - 1]?.group === group ? [] : [line([`**${group}**`, ...titles.map(() => "")])]),
    line([behaviour.title, ...lists.map((cells) => cells[index].verdict)]),
  ]);
  const count = (verdict: Verdict) => lists.flat().filter((cell) => cell.verdict === verdict).length;
  return [
    line(["Behaviour", ...titles]),
    line(["---", ...titles.map(() => "---")]),
    ...rows,
    "",
    `Of ${lists.flat().length} cells, ${count("works")} work. Refused: ${count("refused")}. Broken with a reported loss: ${count("broken, reported")}. Broken in silence: ${count("broken in silence")}.`,
  ].join("\n");
}
