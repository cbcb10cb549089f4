import type { Kind } from "../../model/kind.js";
import { PACKAGE_ROOT } from "../../schema/package-root.js";
import { evidencePathOf, readCounts } from "./evidence.js";
import { isCountedByEntry } from "./observe.js";

/** The body sections that recur across owners in the shipped evidence, commonest first. Advice, never a rule. */
export function commonSections(kind: Kind): string[] {
  const counts = isCountedByEntry(kind) ? undefined : readCounts(PACKAGE_ROOT, evidencePathOf(kind));
  return counts?.sections.map(({ name }) => name) ?? [];
}
