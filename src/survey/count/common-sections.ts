import { join } from "node:path";
import type { Kind } from "../../model/kind.js";
import { PACKAGE_ROOT } from "../../schema/package-root.js";
import { evidencePathOf, readEvidence, toCounts } from "./evidence.js";
import { isCountedByEntry } from "./observe.js";

/** The body sections that recur across owners in the shipped evidence, commonest first. Advice, never a rule. */
export function commonSections(kind: Kind): string[] {
  const evidence = isCountedByEntry(kind) ? undefined : readEvidence(join(PACKAGE_ROOT, evidencePathOf(kind)));
  return evidence ? toCounts(evidence).sections.map(({ name }) => name) : [];
}
