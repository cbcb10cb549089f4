import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import { stringify } from "yaml";
import { groupBy, plural } from "../../model/collections.js";
import { type FieldCount, typesSeen } from "../count/counts.js";
import type { FieldDecision, Grounds } from "../review/derive.js";
import { asCode } from "./markdown.js";

/** Slips are sought among this many of the commonest keys, since each is compared with every other. */
const MOST_COMPARED = 500;

/** Keys that differ only in case, separators, a plural or one slip of the hand. The commonest spelling is first. */
export function spellingClusters(fields: readonly Pick<FieldCount, "name">[]): string[][] {
  const toStem = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]|s$/gu, "");
  const names = fields.map(({ name }) => name);
  const clusters = groupBy(names, toStem);
  const stems = [...clusters.keys()].slice(0, MOST_COMPARED).filter((stem) => stem.length >= 8);
  for (const [index, stem] of stems.entries()) {
    const commoner = stems.slice(0, index).find((other) => clusters.has(other) && distance(other, stem) === 1);
    if (commoner === undefined) continue;
    clusters.get(commoner)?.push(...(clusters.get(stem) ?? []));
    clusters.delete(stem);
  }
  return [...clusters.values()].filter((cluster) => cluster.length > 1);
}

/** The built-in runtime. It needs no model, and writes the same two files as any other. */
export function runBuiltIn(workdir: string, { counts, reviewed }: Grounds, decisions: readonly FieldDecision[]): void {
  const { total, sections } = counts;
  const listed = (items: string[]) => (items.length > 0 ? items.map((item) => `- ${item}`).join("\n") : "None.");
  const spellings = spellingClusters(decisions).map((names) => names.map(asCode).join(", "));
  const headings = sections.map(({ name, count, owners }) => `${name}: ${count}/${total}, ${plural(owners, "owner")}`);
  writeFileSync(
    join(workdir, "output", "clusters.md"),
    `# Clusters for ${reviewed.kind}\n\n## Spellings of one field\n\n${listed(spellings)}\n\n## Sections\n\n${listed(headings)}\n`,
  );
  const fields = decisions
    .filter(({ decision }) => decision !== "excluded")
    .map((field) => ({
      name: field.name,
      type: typesSeen(field).join(" | "),
      required: field.decision === "required",
      appears_in: `${field.count}/${total}`,
    }));
  writeFileSync(join(workdir, "output", "schema.yaml"), stringify({ kind: reviewed.kind, fields }));
}
