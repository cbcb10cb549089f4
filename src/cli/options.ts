import { existsSync } from "node:fs";
import { type Command, Option } from "commander";

export interface JsonFlag {
  json?: boolean;
}

export interface WriteFlags {
  yes?: boolean;
  dryRun?: boolean;
}

/** A list takes commas or a repeated flag. A file that exists keeps the commas in its name. */
export const listOption = (flags: string, description: string): Option =>
  new Option(flags, description).argParser((value: string, earlier: string[] = []) => [
    ...earlier,
    ...(existsSync(value) ? [value] : value.split(",").map((item) => item.trim())).filter(Boolean),
  ]);

export const hostOption = (description: string): Option => listOption("-a, --host <hosts>", description);

export const kindOption = (): Option => listOption("--kind <kinds>", "only resources of these kinds");

export const withScope = (command: Command): Command =>
  command
    .option("-g, --global", "use the personal scope, in your home")
    .option("--scope <scope>", "project (the default), personal or workspace");

export const withWriting = (command: Command): Command =>
  command
    .option("-y, --yes", "do not ask for confirmation")
    .option("--dry-run", "show the plan and write nothing")
    .option("--force", "overwrite files that were edited or that dotpack did not write");

export const withConsents = (command: Command): Command =>
  command
    .option("--allow-lossy", "accept translations that widen what a resource may do")
    .option("--allow-exec", "accept hooks and servers, which a host runs by itself");

/** Declares a command. Every command takes --json and shows an example. */
export const define = (parent: Command, usage: string, description: string, examples: string[]): Command =>
  parent
    .command(usage)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      `\n${examples.length > 1 ? "Examples" : "Example"}:\n${examples.map((one) => `  ${one}`).join("\n")}`,
    );
