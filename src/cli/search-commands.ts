import type { Command } from "commander";
import { define, kindOption, runs } from "./options.js";

export function addSearchCommand(program: Command): void {
  define(program, "search <text> [sources...]", "find resources in these sources, or in those that you use", [
    'dotpack search "slow query"',
    "dotpack search review owner/repo --kind agent",
  ])
    .addOption(kindOption())
    .option("--limit <count>", "show at most this many (default: 10)", Number)
    .action(runs(() => import("./commands/search.js")));
}
