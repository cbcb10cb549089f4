import { type HostSummary, hosts } from "../../commands/hosts.js";
import { KINDS } from "../../model/kind.js";
import { renderDiagnostics } from "../render/diagnostics.js";
import { type JsonOption, type Line, paint, report, table } from "../terminal.js";

export const run = async (options: JsonOption) => report(await hosts(options), options.json, render);

const COLOURS = { native: "green", mapped: "yellow", unsupported: "red" } as const;

const renderGrid = (all: readonly HostSummary[]): Line[] =>
  table([
    ["host", "checked", ...KINDS].map((title) => paint("dim", title)),
    ...all.map(({ id, version, kinds }) => [
      id,
      version ?? "unverified",
      ...KINDS.map((kind) => paint(COLOURS[kinds[kind].support], kinds[kind].support)),
    ]),
  ]);

function renderPaths({ label, kinds }: HostSummary): Line[] {
  const rows = KINDS.filter((kind) => kinds[kind].support !== "unsupported").map((kind) => {
    const { mappedTo, paths } = kinds[kind];
    if (mappedTo) return [`  ${kind}`, paint("dim", mappedTo)];
    return [`  ${kind}`, paths.project[0] ?? "-", paths.personal[0] ?? "-"];
  });
  return ["", paint("bold", label), ...table(rows)];
}

const render = ({ diagnostics, hosts: all }: Awaited<ReturnType<typeof hosts>>): Line[] => [
  ...renderDiagnostics(diagnostics),
  ...renderGrid(all),
  ...all.flatMap(renderPaths),
];
