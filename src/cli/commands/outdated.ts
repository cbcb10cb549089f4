import { type OutdatedOptions, type OutdatedReport, outdated } from "../../commands/outdated.js";
import { abridge } from "../../model/collections.js";
import { interruptibly } from "../attended.js";
import { renderDiagnostics } from "../render/diagnostics.js";
import { type Line, paint, report, table } from "../terminal.js";

export const run = async (options: OutdatedOptions) =>
  report(await interruptibly(outdated, options), options.json, (result) =>
    render(result, options.global ? " -g" : options.scope ? ` --scope ${options.scope}` : ""),
  );

const short = (version: string): string => (/^[0-9a-f]{16,}$/.test(version) ? version.slice(0, 7) : version);

function render({ ok, packages, diagnostics }: OutdatedReport, scope: string): Line[] {
  const rows = table([
    ["source", "current", "wanted", "latest", "resources"].map((title) => paint("dim", title)),
    ...packages.map(({ source, current, wanted, latest, names }) => [
      source,
      ...[current, wanted, latest].map(short),
      abridge(names),
    ]),
  ]);
  const next = [
    packages.some(({ current, wanted }) => current !== wanted) && `update${scope} takes what is wanted.`,
    packages.some(({ wanted, latest }) => wanted !== latest) &&
      `update SOURCE --to REF${scope} moves past a package's ref.`,
  ].flatMap((words) => (words ? paint("dim", `dotpack ${words}`) : []));
  return [
    ...renderDiagnostics(diagnostics),
    ...(packages.length > 0 ? rows : []),
    ...next,
    ...(ok ? ["Every package is up to date."] : []),
  ];
}
