import { diff3Merge } from "node-diff3";
import { detectLineEnd, withLf, withoutBom } from "./text.js";

/** `theirs` with the edits that turned `base` into `ours`. Where both changed the same or neighbouring lines, it gives those of ours. */
export function mergeThreeWays(ours: string, base: string, theirs: string): { text: string } | { contested: string } {
  const linesOf = (text: string) => withLf(withoutBom(text)).split("\n");
  const regions = diff3Merge(linesOf(ours), linesOf(base), linesOf(theirs));
  const conflict = regions.find((region) => region.conflict)?.conflict;
  if (conflict) return { contested: ([...conflict.a, ...conflict.o].find(Boolean) ?? "").trim().slice(0, 60) };
  return { text: regions.flatMap(({ ok = [] }) => ok).join(detectLineEnd(theirs)) };
}
