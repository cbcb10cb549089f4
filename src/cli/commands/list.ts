import { type ListReport, list } from "../../commands/list.js";
import { abridge, plural } from "../../model/collections.js";
import { commandFor } from "../../session/install-root.js";
import { renderDiagnostic } from "../render/diagnostics.js";
import { type JsonOption, type Line, line, paint, report, table } from "../terminal.js";

export const run = async (options: JsonOption) => report(await list(options), options.json, render);

function render({ scope, resources, otherScopes, diagnostics }: ListReport): Line[] {
  const rows = table([
    ["kind", "name", "state", "hosts", "source"].map((title) => paint("dim", title)),
    ...resources.map(
      ({ kind, name, state, hosts, source, commit, tag, managedBy, patch, neededBy, hasSourceChanged }) => {
        const notes = [
          tag && !source.endsWith(`#${tag}`) && tag,
          commit?.slice(0, 7),
          managedBy,
          patch && "patched",
          neededBy && `for ${abridge(neededBy, 2)}`,
          hasSourceChanged && "changed",
        ].filter(Boolean);
        return [
          kind,
          name,
          state === "ok" ? state : paint("yellow", state),
          hosts.join(","),
          notes.length > 0 ? `${source} (${notes.join(", ")})` : source,
        ];
      },
    ),
  ]);
  const changed = resources.flatMap(({ name, hasSourceChanged }) => (hasSourceChanged ? name : []));
  return [
    ...diagnostics.flatMap(renderDiagnostic),
    ...(resources.length > 0 ? rows : [`Nothing is installed in the ${scope} scope.`]),
    ...(changed.length > 0
      ? [line`The source of ${abridge(changed)} has changed. ${commandFor({ scope }, "update")} installs that.`]
      : []),
    ...otherScopes.map(
      (other) => `The ${other.scope} scope has ${plural(other.count, "resource")}: ${commandFor(other, "list")}`,
    ),
  ];
}
