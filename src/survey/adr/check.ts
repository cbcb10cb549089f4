import { join } from "node:path";
import type { Kind } from "../../model/kind.js";
import { memoise } from "../../model/memoise.js";
import { findSchemaFile } from "../../schema/find-schema.js";
import { parseSchema } from "../../schema/schema-file.js";
import { type Counts, fractionOf } from "../count/counts.js";
import { evidencePathOf, readCounts, readEvidence, toCounts } from "../count/evidence.js";
import { listedFields, reviewedDecision } from "../review/derive.js";
import { decisionDrift } from "../review/drift.js";
import { miscount } from "../runtime/citations.js";
import { type Claim, claimsIn } from "./claims.js";
import { type Adr, isInForce, listOwnSchemas, readAdrs } from "./records.js";

export interface AdrProblem {
  file: string;
  line?: number;
  message: string;
}

export interface AdrCheck {
  ok: boolean;
  /** The folder that holds `adr/` and `schema/`. */
  root: string;
  adrs: number;
  counts: number;
  decisions: number;
  problems: AdrProblem[];
}

/** Verifies every count that an ADR cites against its evidence, and every schema decision against an ADR. */
export function checkRecords(root: string): AdrCheck {
  const adrs = readAdrs(root);
  const claims = adrs
    .filter(isInForce)
    .flatMap((adr) => claimsIn(adr).map((claim) => ({ ...claim, file: adr.path })))
    // Away from any evidence, a bare fraction is not a count of the survey's.
    .filter(({ evidence, field }) => evidence ?? field);
  const countsAt = memoise((path: string) => readCounts(root, path));
  const schemas = listOwnSchemas(root).map((kind) => checkSchema(root, kind, claims));
  const problems = [
    ...adrs.flatMap((adr) => faultsOfForm(adr, adrs).map((message) => ({ file: adr.path, line: 1, message }))),
    ...claims.flatMap((claim) => {
      const message = faultOfClaim(claim, claim.evidence ? countsAt(claim.evidence) : undefined);
      return message ? [{ file: claim.file, line: claim.line, message }] : [];
    }),
    ...schemas.flatMap((schema) => schema.problems),
    ...(adrs.length + schemas.length === 0
      ? [{ file: "adr", message: "There is evidence, and no ADR to check against it." }]
      : []),
  ];
  const decisions = schemas.reduce((sum, schema) => sum + schema.decisions, 0);
  return { ok: problems.length === 0, root, adrs: adrs.length, counts: claims.length, decisions, problems };
}

function faultsOfForm(adr: Adr, all: readonly Adr[]): string[] {
  const twin = all.find((other) => other.number === adr.number && other !== adr);
  const hasTitle = new RegExp(`^\uFEFF?# ${adr.number}\\. \\S`).test(adr.text);
  const hasStatus = /^(accepted|proposed|rejected|superseded)/i.test(adr.status);
  const faults = hasTitle ? [] : [`It must start with "# ${adr.number}. Title".`];
  if (!hasStatus) faults.push('It needs a line "Status:" with accepted, proposed, rejected or superseded.');
  if (twin) faults.push(`${twin.path} has the same number.`);
  return faults;
}

export function faultOfClaim(claim: Claim, counts: Counts | undefined): string | undefined {
  const { evidence, field, fraction } = claim;
  if (!evidence) return `${field} ${fraction} cannot be checked. Put a line "Evidence: <file>" above it.`;
  if (!counts) return `${fraction} rests on ${evidence}, which does not exist.`;
  if (!field) return `${fraction} cannot be checked. Put its field before it on the same line, in backticks.`;
  const fault = miscount(field, claim, counts);
  return fault && `For ${field} it ${fault}`;
}

function checkSchema(root: string, kind: Kind, claims: readonly Claim[]) {
  const reviewed = parseSchema(findSchemaFile(kind, root));
  const path = evidencePathOf(kind);
  const evidence = readEvidence(join(root, path));
  const fields = listedFields(reviewed);
  const accept = `Run \`dotpack survey ${kind}\`, then \`dotpack survey accept ${kind}\`.`;
  const messages = fields.flatMap(({ name }) => {
    const decision = reviewedDecision(reviewed, name);
    const recorded = claims.filter((claim) => claim.evidence === path && claim.field === name && claim.decision);
    const contrary = recorded.find((claim) => claim.decision !== decision);
    if (contrary) return `${name} is ${decision}, and an ADR has it ${contrary.decision}.`;
    return recorded.length > 0 ? [] : `${name} is ${decision}, and no ADR records that.`;
  });
  if (evidence) {
    const counts = toCounts(evidence);
    for (const { name, appears_in: cited } of fields) {
      const counted = fractionOf(counts, name);
      if (cited && cited !== counted) messages.push(`${name} has ${cited}; counted as ${counted}. ${accept}`);
    }
    for (const { field, message } of decisionDrift({ counts, reviewed, floor: evidence.floor })) {
      messages.push(`${field}: ${message} A departure from the counts needs an override.`);
    }
  } else messages.push(`It has no evidence. ${accept}`);
  return { decisions: fields.length, problems: messages.map((message) => ({ file: `schema/${kind}.yaml`, message })) };
}
