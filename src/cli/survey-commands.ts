import type { Command } from "commander";
import { define, listOption, runs } from "./options.js";

export function addSurveyCommands(program: Command): void {
  const survey = define(program, "survey [kinds...]", "count the fields of public files and derive the schemas", [
    "dotpack survey --offline",
    "dotpack survey --update --check",
    "dotpack survey skill --from ./my-skills",
  ])
    .option("--corpus <file>", "the corpus to survey (default: schema-corpus.yaml, else the shipped one)")
    .addOption(listOption("--from <dirs...>", "survey local trees instead"))
    .option("--offline", "derive the result from the recorded evidence")
    .option("--update", "read the default branches, move the pins and report the drift")
    .option("--check", "write nothing but the workdir, and exit 1 on drift")
    .option(
      "--runtime <name>",
      "who clusters: builtin, gemini, claude or codex (default: $DOTPACK_AGENT_CMD, else builtin)",
    )
    .option("--timeout <seconds>", "for each attempt of the runtime (default: 600)", Number)
    .option("--report <file>", "write the HTML report here instead of in the workdir")
    .option("--export <file>", "write one row for each example, as .jsonl or .csv")
    .option("--history", "count earlier commits of each git source too")
    .option("--every <period>", "the step of --history, such as 2w, 6m or 1y (default: 3m)")
    .action(runs(() => import("./commands/survey.js")));

  // `survey` itself takes --json and --corpus wherever they stand, so its subcommands read its flags too.
  const loadReview = () => import("./commands/survey-propose.js");
  define(survey, "propose <kind>", "write the last survey as a proposed ADR that holds its schema change", [
    "dotpack survey skill --from ./my-skills && dotpack survey propose skill",
  ])
    .option("-y, --yes", "do not ask for confirmation")
    .option("--dry-run", "show the difference and write nothing")
    .action(runs(loadReview, "propose"));
  define(survey, "accept <kind>", "propose the last survey and accept that ADR, in one step", [
    "dotpack survey skill --update && dotpack survey accept skill",
  ])
    .option("-y, --yes", "do not ask for confirmation")
    .option("--dry-run", "show the difference and write nothing")
    .action(runs(loadReview, "accept"));
  define(survey, "add <sources...>", "pin repositories or folders in the project's corpus", [
    "dotpack survey add owner/repo https://example.com/team/skills.git",
  ])
    .option("--corpus <file>", "the corpus to add them to (default: schema-corpus.yaml)")
    .option("--dry-run", "show the pins and write nothing")
    .action(runs(() => import("./commands/survey-add.js")));
  define(survey, "discover [kinds...]", "propose new sources through GitHub's code search (needs a token)", [
    "dotpack survey discover skill --limit 5",
  ])
    .option("--corpus <file>", "the corpus whose owners to leave out")
    .option("--query <query>", "search for this instead")
    .option("--limit <count>", "the most proposals for each kind (default: 10)", Number)
    .action(runs(() => import("./commands/survey-discover.js")));

  define(program, "schema [kind]", "show a kind's reviewed schema, or list the kinds", [
    "dotpack schema skill",
    "dotpack schema agent --json-schema > agent.schema.json",
  ])
    .option("--json-schema", "print the kind's JSON Schema")
    .option("--markdown", "print the fields as a page of a manual")
    .action(runs(() => import("./commands/schema.js")));

  const load = () => import("./commands/adr.js");
  const adr = define(program, "adr", "read, decide and check the architecture decision records", [
    "dotpack adr list",
    "dotpack adr show 4",
  ]);
  define(adr, "list", "list the decisions", ["dotpack adr list", "dotpack adr list --status proposed"])
    .addOption(listOption("--status <statuses>", "only those that are proposed, accepted, rejected or superseded"))
    .action(runs(load, "list"));
  define(adr, "show <adr>", "show one by its number or by words of its title, or the decisions about a field", [
    "dotpack adr show 4",
    "dotpack adr show allowed-tools",
  ]).action(runs(load, "show"));
  const loadDecide = () => import("./commands/adr-decide.js");
  define(adr, "accept <adr>", "apply a proposed ADR's change, and supersede what it replaces", [
    "dotpack adr accept 30",
  ])
    .option("-y, --yes", "do not ask for confirmation")
    .option("--dry-run", "list the files and write nothing")
    .action(runs(loadDecide, "accept"));
  define(adr, "reject <adr>", "turn a proposed ADR down, for as long as its counts stand", [
    'dotpack adr reject 30 --reason "A maintainer need not be the author."',
  ])
    .option("--reason <text>", "why it is rejected (required)")
    .option("-y, --yes", "do not ask for confirmation")
    .option("--dry-run", "list the files and write nothing")
    .action(runs(loadDecide, "reject"));
  define(adr, "check", "verify cited counts against the evidence, and schemas against the decisions", [
    "dotpack adr check",
  ]).action(runs(load, "check"));
}
