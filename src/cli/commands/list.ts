import { type ListReport, list } from "../../commands/list.js";
import { renderDiagnostic } from "../render/diagnostics.js";
import { type JsonOption, type Line, paint, report, table } from "../terminal.js";

export const run = async (options: JsonOption) => report(await list(options), options.json, render);

const render = (result: ListReport): Line[] => [
  ...result.diagnostics.flatMap(renderDiagnostic),
  ...renderResources(result),
];

function renderResources({ scope, resources }: ListReport): Line[] {
  if (resources.length === 0) return [`Nothing is installed in the ${scope} scope.`];
  return table([
    ["kind", "name", "state", "hosts", "source"].map((title) => paint("dim", title)),
    ...resources.map(({ kind, name, state, hosts, source, commit, managedBy }) => [
      kind,
      name,
      state === "ok" ? state : paint("yellow", state),
      hosts.join(","),
      [source, commit && `(${commit.slice(0, 7)})`, managedBy && `(${managedBy})`].filter(Boolean).join(" "),
    ]),
  ]);
}
