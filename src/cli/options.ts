import { existsSync } from "node:fs";
import { type Command, Option } from "commander";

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
    .addHelpText("after", `\nExample${examples.length > 1 ? "s" : ""}:\n  ${examples.join("\n  ")}`);

/** A command's code loads when it runs. It gets the flags and the arguments by name, which are the library's options. */
export const runs =
  <Name extends string = "run">(
    load: () => Promise<Record<NoInfer<Name>, (options: never) => unknown>>,
    name = "run" as Name,
  ) =>
  async (...args: unknown[]) => {
    const command = args.at(-1) as Command;
    const named = command.registeredArguments.map((argument, index) => [argument.name(), args[index]]);
    // A parent such as `survey` takes its own flags wherever they stand, so those that both have are read from it.
    const flags = Object.entries(command.optsWithGlobals()).filter(([key]) =>
      command.options.some((one) => one.attributeName() === key),
    );
    await (await load())[name](Object.fromEntries([...flags, ...named]) as never);
  };
