import { mkdtempSync, rmSync } from "node:fs";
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
