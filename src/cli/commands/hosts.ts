import { type HostSummary, type HostsReport, hosts } from "../../commands/hosts.js";
import { unique } from "../../model/collections.js";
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

function renderSkillsOnly(all: readonly HostSummary[]): Line[] {
  const sources = unique(all.map(({ skillsOnly }) => skillsOnly?.source));
  return [
    ...table([
      ["host", "name", "project", "personal"].map((title) => paint("dim", title)),
      ...all.map(({ id, label, kinds: { skill } }) => [
        id,
        label,
        skill.paths.project[0] ?? "-",
        skill.paths.personal[0] ?? "-",
      ]),
    ]),
    "",
    `Skills only, and unverified. Source: ${sources.join("; ")}.`,
  ];
}

function render({ diagnostics, hosts: all, more }: HostsReport): Line[] {
  const [usual, others] = [all.filter(({ skillsOnly }) => !skillsOnly), all.filter(({ skillsOnly }) => skillsOnly)];
  const sections = [
    usual.length > 0 && [...renderGrid(usual), ...usual.flatMap(renderPaths)],
    others.length > 0 && renderSkillsOnly(others),
    more > 0 && [`${more} more hosts take only skills, and are unverified. dotpack hosts --all lists them.`],
  ];
  return [...renderDiagnostics(diagnostics), ...sections.flatMap((lines) => (lines ? ["", ...lines] : [])).slice(1)];
}
