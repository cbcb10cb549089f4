import { markdownLines } from "../../formats/markdown.js";
import { type Citation, citationsIn } from "../runtime/citations.js";
import { withoutProposal } from "./proposal.js";
import type { Adr } from "./records.js";

/** A count that an ADR cites, with the evidence named by the last `Evidence:` line above it. */
export interface Claim extends Citation {
  line: number;
  evidence: string | undefined;
}

const EVIDENCE_LINE = /^Evidence: *`?([^\s`]+)/;

export function claimsIn({ text }: Adr): Claim[] {
  let evidence: string | undefined;
  return markdownLines(withoutProposal(text)).flatMap(({ text: line, isCode }, index) => {
    if (isCode) return [];
    evidence = EVIDENCE_LINE.exec(line)?.[1] ?? evidence;
    return citationsIn(line).map((citation) => ({ ...citation, line: index + 1, evidence }));
  });
}
