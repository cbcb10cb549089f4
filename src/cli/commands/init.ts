import { type InitOptions, init } from "../../commands/init.js";
import { shellWord } from "../../formats/shell.js";
import { abridge } from "../../model/collections.js";
import { CONFIG_FILE } from "../../session/project-config.js";
import type { InitReport } from "../../sync/starting-point.js";
import { interruptibly, loadPrompts } from "../attended.js";
import { renderDiagnostics } from "../render/diagnostics.js";
import { type Line, line, paint, report } from "../terminal.js";

export async function run(options: InitOptions): Promise<void> {
  const prompts = await loadPrompts(options);
  const confirm =
    prompts && ((proposal: InitReport) => prompts.confirmPlan(render({ ...proposal, dryRun: true }), "Go ahead?"));
  const result = await interruptibly(init, { ...options, pickHosts: prompts?.terminalDialog.pickHosts, confirm });
  report(result, options.json, render);
}

const NOT_COVERED = "AGENTS.md lacks some of this text. Move it there before you adopt such a file.";

function render({ dryRun, files, sources, toAdopt, diagnostics }: InitReport): Line[] {
  const pathsOf = (isCovered: boolean) =>
    sources.filter((source) => source.isCovered === isCovered).map(({ path }) => path);
  const described = files.flatMap(({ path, status, text = "" }): Line[] => {
    if (status === "exists") return [`${path} exists, and is left as it is.`];
    const verb = dryRun ? "Would create" : "Created";
    if (path === CONFIG_FILE) return [paint("bold", `${verb} ${path}:`), text.trimEnd().replace(/^/gm, "  ")];
    const origin = sources.length > 0 ? ` from ${abridge(pathsOf(true), 5)}` : "";
    return [line`${paint("bold", `${verb} ${path}`)}${origin}.`];
  });
  const differing = pathsOf(false);
  const adoption = toAdopt.length > 0 ? ` --adopt ${shellWord(toAdopt.join(","))}` : "";
  return [
    ...renderDiagnostics(diagnostics),
    ...described,
    ...(differing.length > 0 ? [line`${paint("yellow", "differs")} ${abridge(differing, 5)}: ${NOT_COVERED}`] : []),
    ...(dryRun ? [] : [line`${paint("cyan", "next")} Read AGENTS.md, then run: dotpack sync${adoption}`]),
  ];
}
