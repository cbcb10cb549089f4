import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canWriteIn } from "../formats/own-file.js";
import { type Context, resolveDotpackHome } from "../model/context.js";
import { memoise } from "../model/memoise.js";

const temporaryCache = memoise(() => {
  const folder = mkdtempSync(join(tmpdir(), "dotpack-cache-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
});

/** A cache is never needed: with no home that can be written, it lasts only as long as the process. */
export function findCache(context: Context): string {
  const own = (context.home || context.env.DOTPACK_HOME) && join(resolveDotpackHome(context), "cache");
  return own && canWriteIn(own) ? own : temporaryCache();
}

/** A cache holds private files, and a home may be a repository of dotfiles. */
export function makeCache(folder: string): void {
  if (existsSync(join(folder, ".gitignore"))) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, ".gitignore"), "*\n");
}
