import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readYamlMapping } from "../../formats/yaml.js";
import { unique } from "../../model/collections.js";
import { type Fields, isFields, lookUp, textOf } from "../../model/fields.js";
import { LIMITS } from "../../model/limits.js";
import { typesOf } from "../../schema/schema-file.js";
import { fieldIn, fractionOf, typesSeen } from "../count/counts.js";
import { decide, decideByRules, type Grounds, listedIn } from "../review/derive.js";
import { citationsIn, miscount } from "./citations.js";

export interface Finding {
  /** Empty when it concerns no one field. */
  field: string;
  message: string;
}

const general = (message: string): Finding[] => [{ field: "", message }];

/** Checks each claim of a runtime against the counts. Where they differ, the counts win. */
export function audit(workdir: string, grounds: Grounds): Finding[] {
  const [clusters, schema] = ["clusters.md", "schema.yaml"].map((name) => readOutput(join(workdir, "output", name)));
  return [
    ...(schema ? auditSchema(schema, grounds) : general("output/schema.yaml is missing or empty.")),
    ...(clusters ? auditClusters(clusters, grounds) : general("output/clusters.md is missing or empty.")),
  ];
}

function readOutput(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LIMITS.documentBytes ? textOf(readFileSync(file, "utf8")) : undefined;
}

/** A model names a field in backticks, in bold, or bare at the start of a row or an item. */
const inBackticks = (line: string): string =>
  line.includes("`") ? line : line.replace(/^\s*[|*-]?\s*\*{0,2}([A-Za-z][\w-]*)\*{0,2}(?=\s*[|:(]|\s+\d)/, "`$1`");

function auditClusters(text: string, { counts }: Grounds): Finding[] {
  const nested = new Set(counts.fields.flatMap((field) => field.nested.map(({ name }) => name)));
  let isAboutSections = false;
  return text.split("\n").flatMap((line) => {
    const mentionsSections = /section|heading|body/i.test(line);
    if (line.startsWith("#")) isAboutSections = mentionsSections;
    // Sections are counted there too, and are only advice.
    const isAdvice = isAboutSections || mentionsSections;
    return citationsIn(isAdvice ? line : inBackticks(line)).flatMap((citation) => {
      const { field = "" } = citation;
      const isUnseenKey =
        !isAdvice && line.includes(`\`${field}\``) && /^[a-z][\w-]*$/.test(field) && !nested.has(field);
      const fault = (fieldIn(counts, field) || isUnseenKey) && miscount(field, citation, counts);
      return fault ? [{ field, message: `output/clusters.md ${fault}` }] : [];
    });
  });
}

/** A model may put any value anywhere. */
const asText = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));

function auditSchema(text: string, grounds: Grounds): Finding[] {
  const reading = readYamlMapping(text);
  if ("error" in reading) return general(`output/schema.yaml is not a YAML map: ${reading.error}`);
  const { kind, fields } = reading.fields;
  if (!Array.isArray(fields)) return general("output/schema.yaml has no list of fields.");
  const claims = fields.filter(isFields).filter(({ name }) => textOf(name));
  const names = claims.map(({ name }) => String(name));
  const omitted = grounds.counts.fields.filter(
    (field) => !names.includes(field.name) && decide(field.name, grounds, field).decision !== "excluded",
  );
  return [
    ...(kind === grounds.reviewed.kind ? [] : general(`output/schema.yaml must say kind: ${grounds.reviewed.kind}.`)),
    ...(claims.length === fields.length ? [] : general("output/schema.yaml lists a field that has no name.")),
    ...claims.flatMap((claim, index) => {
      const field = String(claim.name);
      const faults = names.indexOf(field) < index ? ["Listed twice."] : findFaults(field, claim, grounds);
      return faults.map((message) => ({ field, message }));
    }),
    ...omitted.map(({ name }) => ({
      field: name,
      message: `Omitted, though it passes the floor at ${fractionOf(grounds.counts, name)}.`,
    })),
  ];
}

const WHY_EXCLUDED = {
  "adapter-layer": "it is a run-time setting, which belongs to an adapter",
  override: "a reviewed override excludes it",
};

function findFaults(name: string, claim: Fields, grounds: Grounds): string[] {
  const counted = fractionOf(grounds.counts, name);
  const { decision, basis } = decide(name, grounds);
  if (!fieldIn(grounds.counts, name) && basis === "below-floor") return [`Invented: no example has it (${counted}).`];
  const claimed = asText(claim.appears_in ?? "nothing").replace(/\s*\/\s*/, "/");
  const faults = claimed === counted ? [] : [`Reported as ${claimed}; counted as ${counted}.`];
  if (decision === "excluded") {
    const reason = textOf(claim.reason) ? " The reason given needs a reviewer's override." : "";
    return [
      ...faults,
      `Included at ${counted}, though ${lookUp(WHY_EXCLUDED, basis) ?? "that is below the floor"}.${reason}`,
    ];
  }
  // Either side of an override is a fair reading.
  const fair = [decision, decideByRules(name, grounds).decision].map((one) => one === "required");
  if (typeof claim.required !== "boolean") faults.push("`required` must be true or false.");
  else if (!fair.includes(claim.required)) {
    faults.push(`Called ${claim.required ? "required" : "optional"} at ${counted}; the counts make it ${decision}.`);
  }
  return [...faults, ...typeFaults(name, claim.type, grounds)];
}

const TYPE_SYNONYMS = {
  string: ["str", "text", "enum"],
  number: ["int", "integer", "float"],
  boolean: ["bool"],
  list: ["array", "sequence"],
  map: ["object", "mapping", "dict"],
};

const toTypeName = (word: string): string =>
  Object.entries(TYPE_SYNONYMS).find(([, synonyms]) => synonyms.includes(word))?.[0] ?? word;

/** Models write `string | string[]`, `array of strings` or `[string, list]`. */
function claimedTypes(type: unknown): string[] {
  const words = [type ?? []]
    .flat()
    .map(asText)
    .join("|")
    .toLowerCase()
    .replace(/\w+\[\]/g, "list")
    .replace(/<[^<>]*>|\[[^[\]]*\]|\([^()]*\)| of \w+/g, "")
    .match(/[a-z]+/g);
  return unique((words ?? []).map(toTypeName)).filter((word) => word !== "or" && word !== "null");
}

function typeFaults(name: string, type: unknown, { counts, reviewed }: Grounds): string[] {
  const claimed = claimedTypes(type);
  const seen = typesSeen(fieldIn(counts, name));
  const allowed: string[] = [...seen, ...typesOf(listedIn(reviewed, name)?.type)];
  if (seen.every((one) => claimed.includes(one)) && claimed.every((one) => allowed.includes(one))) return [];
  return [`Given the type ${claimed.join(" or ") || "nothing"}; the examples have ${seen.join(" or ") || "no value"}.`];
}
