import { createRequire } from "node:module";
import type picomatch from "picomatch";

/** picomatch loads slowly, so it is required only once a policy has a glob. */
export function matchesGlob(glob: string, text: string, nocase = false): boolean {
  const { isMatch }: typeof picomatch = createRequire(import.meta.url)("picomatch");
  return glob !== "" && isMatch(text, glob, { dot: true, nonegate: true, nocase });
}
