import { plural, unique } from "../../model/collections.js";
import { fieldIn, fractionOf, typesSeen } from "../count/counts.js";
import { evidencePathOf } from "../count/evidence.js";
import { unitOf } from "../count/observe.js";
import { decide, type Grounds, listedFields, listedIn } from "../review/derive.js";
import type { Finding } from "../runtime/audit.js";
import { asCode, fenced } from "../runtime/markdown.js";
import { faultOfClaim } from "./check.js";
import { type Claim, claimsIn } from "./claims.js";
import { adrsSeenFrom, isInForce, readAdrs } from "./records.js";

/** A proposed ADR from the counts, and each earlier one that they make untrue, marked as superseded. */
export function draftAdr(root: string, grounds: Grounds, changes: Finding[], census?: string): [string, string][] {
  const { counts, reviewed } = grounds;
  const adrs = readAdrs(root);
  const number = Math.max(0, ...adrsSeenFrom(root).map((adr) => adr.number)) + 1;
  const evidence = evidencePathOf(reviewed.kind, census);
  const isUntrue = (claim: Claim) => {
    if (claim.evidence !== evidence || claim.field === undefined) return false;
    return faultOfClaim(claim, counts) || (claim.decision && claim.decision !== decide(claim.field, grounds).decision);
  };
  const superseded = adrs.filter((adr) => isInForce(adr) && claimsIn(adr).some(isUntrue));
  const title = census ? `What the ${census} census says of ${reviewed.kind}` : `The ${reviewed.kind} schema`;
  const names = census ? changes.map(({ field }) => field) : listedFields(reviewed).map(({ name }) => name);
  const text = `# ${number}. ${title}

Status: proposed

Evidence: ${evidence}

## Context

The survey counted ${counts.total} ${unitOf(reviewed.kind)} from ${plural(counts.owners, "owner")}.${superseded.map((adr) => ` This supersedes ADR ${adr.number}.`).join("")}

## Decision

${decisionTable(unique(names).filter(Boolean), grounds)}

## Consequences

${changes.length > 0 ? fenced(changes.map(({ field, message }) => (field ? `${field}: ${message}` : message).replaceAll("\n", " ")).join("\n")) : "No count or decision changes."}
`;
  const slug = census ? `${census}-${reviewed.kind}-census` : `${reviewed.kind}-schema`;
  const markSuperseded = (old: string) => old.replace(/^Status:.*/m, `Status: superseded by ${number}`);
  const marked = superseded.map((adr): [string, string] => [adr.path, markSuperseded(adr.text)]);
  return [[`adr/${String(number).padStart(4, "0")}-${slug}.md`, text], ...marked];
}

function decisionTable(names: readonly string[], grounds: Grounds): string {
  const rows = names.map((name) => {
    const field = fieldIn(grounds.counts, name);
    const { decision, basis } = decide(name, grounds);
    const reason = listedIn(grounds.reviewed, name)?.override?.reason.replace(/[\s|]+/g, " ");
    const [count, owners] = [fractionOf(grounds.counts, name), plural(field?.owners ?? 0, "owner")];
    const why = reason ? `override: ${reason}` : basis.replace("-", " ");
    return `| ${asCode(name)} | ${count} | ${owners} | ${decision} | ${typesSeen(field).join(", ")} | ${why} |`;
  });
  const head = ["| Field | Count | Owners | Decision | Types seen | Why |", "|---|---|---|---|---|---|"];
  return rows.length > 0 ? [...head, ...rows].join("\n") : "No field is affected.";
}
