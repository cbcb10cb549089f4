import type { Command } from "commander";
import { define, hostOption, kindOption, listOption, runs, withConsents, withScope, withWriting } from "./options.js";

export function addProjectCommands(program: Command): void {
  const init = define(program, "init", "declare what the project has, and show which host lacks what", [
    "dotpack init --host claude-code,codex",
    "dotpack init -g",
  ])
    .addOption(hostOption("the project's hosts (default: those in use)"))
    .action(runs(() => import("./commands/init.js")));
  withWriting(withScope(init));

  const sync = define(program, "sync", "render AGENTS.md and the project's own resources for every host", [
    "dotpack sync",
    "dotpack sync --check --diff",
    "dotpack sync --adopt CLAUDE.md",
  ])
    .option("--check", "write nothing, and exit 1 on drift")
    .option("--diff", "show each difference from a fresh render")
    .addOption(listOption("--adopt <file>", "merge a hand-written file into AGENTS.md, and take it over"))
    .option("--reverse <file>", "move a target's edits into AGENTS.md")
    .addOption(hostOption("the hosts to render for (default: those in dotpack.yaml, else those in use)"))
    .action(runs(() => import("./commands/sync.js")));
  withConsents(withWriting(withScope(sync)));

  const convert = define(program, "convert", "write one host's whole set-up for another", [
    "dotpack convert --from cursor --to claude-code",
    "dotpack convert --from claude-code --to ir -g",
  ])
    .requiredOption("--from <host>", "the host to read, or ir for the neutral file")
    .addOption(listOption("--to <hosts>", "the hosts to write for, or ir").makeOptionMandatory())
    .option("--file <file>", "the neutral file (default: dotpack.ir.json)")
    .addOption(kindOption())
    .action(runs(() => import("./commands/convert.js")));
  withConsents(withWriting(withScope(convert)));
}
