import { type ListReport, list } from "../../commands/list.js";
import { renderDiagnostic } from "../render/diagnostics.js";
import { type JsonOption, type Line, paint, report, table } from "../terminal.js";

export const run = async (options: JsonOption) => report(await list(options), options.json, render);

function render({ scope, resources, diagnostics }: ListReport): Line[] {
  const problems = diagnostics.flatMap(renderDiagnostic);
  if (resources.length === 0) return [...problems, `Nothing is installed in the ${scope} scope.`];
  const rows = table([
    ["kind", "name", "state", "hosts", "source"].map((title) => paint("dim", title)),
    ...resources.map(({ kind, name, state, hosts, source, commit, managedBy }) => [
      kind,
      name,
      state === "ok" ? state : paint("yellow", state),
      hosts.join(","),
      [source, commit && `(${commit.slice(0, 7)})`, managedBy && `(${managedBy})`].filter(Boolean).join(" "),
    ]),
  ]);
  return [...problems, ...rows];
}
