import { join } from "node:path";
import { readIfPresent } from "../../formats/own-file.js";
import { unique } from "../../model/collections.js";
import { DotpackError } from "../../model/error.js";
import type { Kind } from "../../model/kind.js";
import { findSchemaFile } from "../../schema/find-schema.js";
import { jsonSchemaText, toJsonSchema } from "../../schema/json-schema.js";
import { parseSchema } from "../../schema/schema-file.js";
import { evidencePathOf } from "../count/evidence.js";
import { contradictions, evidenceIn, faultsOfAdr } from "./check.js";
import { claimsIn } from "./claims.js";
import { asComment, diffIn, digestOf, holdsProposal, type Proposal, proposalIn, withoutProposal } from "./proposal.js";
import { type Adr, adrsSeenFrom, hasStatus, isInForce, isOwn, today, withHeader } from "./records.js";

/** Paths from the root, each with its new text. */
export type Writes = [path: string, text: string][];

const refusal = (message: string, hint: string) => new DotpackError("refused", message, { hint });

function assertProposed(adr: Adr): void {
  if (hasStatus(adr, "proposed")) return;
  const message = `ADR ${adr.number} is ${adr.status || "without a status"}, and only a proposed ADR can be decided.`;
  const isUnapplied = hasStatus(adr, "accepted") && proposalIn(adr.text)?.evidence;
  throw refusal(
    message,
    isUnapplied
      ? "Its change was never applied. Set its status back to proposed, and accept it."
      : "See `dotpack adr list --status proposed`.",
  );
}

/** What a proposal is drafted against. */
export function baseOf(root: string, kind: Kind, census?: string): Proposal["base"] {
  const evidence = readIfPresent(join(root, evidencePathOf(kind, census)))?.toString();
  return { schema: digestOf(findSchemaFile(kind, root).text), evidence: digestOf(evidence) };
}

/** The ADRs that decide on this evidence and on no other. */
export function listReplaced(adrs: readonly Adr[], evidence: string): Adr[] {
  return adrs.filter(isInForce).filter((adr) => {
    const proposal = proposalIn(adr.text);
    if (proposal) return evidencePathOf(proposal.kind, proposal.census) === evidence;
    const claims = claimsIn(adr).filter(({ field }) => field !== undefined);
    return claims.every((claim) => claim.evidence === evidence) && claims.some(({ decision }) => decision);
  });
}

/** The files that accepting an ADR writes, and the ADRs that it supersedes. */
export async function planAcceptance(root: string, adr: Adr): Promise<{ writes: Writes; superseded: number[] }> {
  assertProposed(adr);
  const proposal = proposalIn(adr.text);
  const evidence = evidenceIn(adr);
  if (holdsProposal(adr.text) && !(proposal && evidence)) {
    throw refusal(`The comment at the end of ${adr.path} is damaged.`, "Delete the ADR, and propose it again.");
  }
  const change = proposal ? await planChange(root, adr, proposal) : [];
  const [fault] = faultsOfAdr(root, adr);
  if (fault) throw refusal(`${adr.path}:${fault.line}: ${fault.message}`, "Mend the ADR, or survey and propose again.");

  // An ADR that holds no change records one that is live already, as the first release's drafts do.
  const [decidedOn, second] = unique(claimsIn(adr).flatMap((claim) => (claim.decision && claim.evidence) || []));
  const path = proposal ? evidencePathOf(proposal.kind, proposal.census) : !second && decidedOn;
  const others = adrsSeenFrom(root).filter(({ number }) => number !== adr.number);
  // A proposal that is waiting was drafted against the live schema, which such an ADR leaves as it is.
  const rivals = others.filter((other) => proposal || !(hasStatus(other, "proposed") && proposalIn(other.text)));
  const candidates = path ? listReplaced(rivals, path) : [];
  // Nor does a table of a few fields replace one of them all.
  const replaced = candidates.filter(
    (old) => proposal || fieldsIn(old).every((field) => fieldsIn(adr).includes(field)),
  );
  const superseded = replaced.map(({ number }) => number);
  const header = { Supersedes: superseded.join(", ") };
  const marked = replaced.filter(isOwn).map((old): Writes[0] => [old.path, closed(old, `superseded by ${adr.number}`)]);
  return { writes: [...change, [adr.path, decided(adr, "accepted", header)], ...marked], superseded };
}

const fieldsIn = (adr: Adr) => claimsIn(adr).flatMap(({ field, decision }) => (decision ? [field] : []));

async function planChange(root: string, adr: Adr, { kind, census, base, hasDiff, evidence = "" }: Proposal) {
  const again = `Run \`dotpack survey ${kind}\` and \`dotpack survey propose ${kind}\` for a new proposal.`;
  const [schemaPath, evidencePath] = [`schema/${kind}.yaml`, evidencePathOf(kind, census)];
  const now = baseOf(root, kind, census);
  const changed = now.schema !== base.schema ? `The ${kind} schema` : now.evidence !== base.evidence && evidencePath;
  if (changed) throw refusal(`${changed} has changed since ADR ${adr.number} was proposed.`, again);
  const wanted: Writes = [[evidencePath, evidence]];
  if (!census) {
    const current = findSchemaFile(kind, root);
    assertReplaceable(join(root, schemaPath), current.file);
    const text = hasDiff ? await patched(current.text, diffIn(adr.text)) : current.text;
    if (text === undefined) throw refusal(`The diff in ${adr.path} does not apply to the ${kind} schema.`, again);
    const schema = parseSchema({ file: `${schemaPath}, as ${adr.path} changes it`, text });
    const [contrary] = contradictions(schema, claimsIn(adr));
    if (contrary) throw refusal(`The diff and the table of ${adr.path} disagree: ${contrary}`, "Make them agree.");
    wanted.push([schemaPath, text], [`schema/json/${kind}.json`, jsonSchemaText(toJsonSchema(schema))]);
  }
  return wanted.filter(([path, text]) => readIfPresent(join(root, path))?.toString() !== text);
}

async function patched(text: string, diff: string | undefined): Promise<string | undefined> {
  const { applyPatch } = await import("diff");
  try {
    return (diff && applyPatch(text, diff)) || undefined;
  } catch {
    return undefined;
  }
}

/** A project may have a schema/agent.yaml that has nothing to do with dotpack. */
export function assertReplaceable(file: string, schemaInUse: string): void {
  if (file === schemaInUse || !readIfPresent(file)) return;
  throw new DotpackError("conflict", `${file} exists and is no dotpack schema.`, {
    hint: "Keep the corpus in a folder of its own, and pass it with --corpus.",
  });
}

export function planRejection(adr: Adr, reason: string): Writes {
  assertProposed(adr);
  return [[adr.path, decided(adr, "rejected", { Reason: reason.replace(/\s+/g, " ").trim() })]];
}

const decided = (adr: Adr, status: string, header: Record<string, string>): string =>
  withHeader(closed(adr, status), { Date: today(), ...header });

/** With its new status, and without the evidence that it carried. */
function closed({ text }: Adr, status: string): string {
  const proposal = proposalIn(text);
  const rest = proposal?.evidence ? withoutProposal(text) + asComment({ ...proposal, evidence: undefined }) : text;
  return withHeader(rest, { Status: status });
}
