import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { openSandbox } from "./sandbox.js";

export const PRIVATE = "only-mine";
export const SHARED = "Use pnpm.";
export const IGNORED = ".env\nnotes/\n*.mine.md\n.claude/rules/mine.md\n";
export type Box = ReturnType<typeof openSandbox>;
export const git = (box: Box, ...args: string[]) =>
  String(execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "pipe" }));
export const append = (box: Box, path: string, text: string) =>
  box.exists(path) && box.write({ [path]: box.read(path) + text });
/** The files that `git add` would take, with their text. A link gives only its name. */
export function taken(box: Box): [path: string, text: string][] {
  return git(box, "ls-files", "-z", "--others", "--exclude-standard")
    .split("\0")
    .filter((path) => path && lstatSync(join(box.project, path)).isFile())
    .map((path) => [path, readFileSync(join(box.project, path), "utf8")]);
}
