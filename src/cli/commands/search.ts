import { type SearchOptions, type SearchReport, search } from "../../commands/search.js";
import { plural } from "../../model/collections.js";
import { interruptibly } from "../attended.js";
import { renderHeld } from "../render/install.js";
import { fitted } from "../render/source-listing.js";
import { type Line, line, measureWidth, paint, printAside, report } from "../terminal.js";

export async function run(options: SearchOptions): Promise<void> {
  const onFetch = (location: string) => process.stderr.isTTY && printAside([line`Fetching ${location}…`]);
  report(await interruptibly(search, { ...options, onFetch }), options.json, render);
}

function render({ results, total, sources, diagnostics }: SearchReport): Line[] {
  const more = total > results.length ? `, of which these are the best ${results.length}. --limit shows more` : "";
  const count = total === 0 ? "No match" : plural(total, "match", "matches");
  return [
    ...results.flatMap(({ kind, name, description, install }) => [
      line`${paint("bold", line`${name}`)} [${kind}]  ${fitted(description, measureWidth(name + kind) + 5)}`,
      line`  ${paint("dim", line`${install}`)}`,
    ]),
    ...renderHeld(diagnostics.map(({ file, message }) => ({ name: file, status: "skipped", reason: message }))),
    `${count} in ${plural(sources.length, "source")}${more}.`,
  ];
}
