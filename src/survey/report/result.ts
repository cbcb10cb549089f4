import type { Diagnostic } from "../../model/diagnostic.js";
import type { Kind } from "../../model/kind.js";
import type { KindSchema } from "../../schema/schema-file.js";
import type { Counts } from "../count/counts.js";
import type { FieldDecision } from "../review/derive.js";
import type { Finding } from "../runtime/audit.js";

export interface KindSurvey extends Omit<Counts, "fields"> {
  kind: Kind;
  /** `files` or `entries`. */
  unit: string;
  template: KindSchema["template"];
  fields: FieldDecision[];
  /** Adapter-layer fields that no example has. */
  unseen: string[];
  /** Keys that are spellings of one field. */
  clusters: string[][];
  /** What was still wrong with the runtime's answer after its last attempt. */
  audit: Finding[];
  attempts: number;
  /** How the result departs from the recorded evidence and the reviewed schema. */
  drift: Finding[];
  /** For a census: what its counts would change in the reviewed schema. */
  proposals: Finding[];
  needlessOverrides: Finding[];
  workdir: string;
}

export interface SurveyReport {
  /** With `check`, there is no drift and nothing went uncounted. Without it, the audit has no findings. */
  ok: boolean;
  /** The corpus file. Absent for `from`. */
  corpus?: string;
  census?: string;
  offline: boolean;
  runtime: string;
  /** Set by `update`: how many pins lag behind, and the file in which they were moved. */
  pins?: { behind: number; movedIn?: string };
  kinds: KindSurvey[];
  diagnostics: Diagnostic[];
  /** The HTML report. */
  report: string;
}

export const describeDisagreements = ({ disagreements }: KindSurvey, list: (files: string[]) => string): Finding[] =>
  disagreements.map(({ field, parsed, matched, files }) => ({
    field,
    message: `${parsed} parsed, ${matched} by line, in ${list(files)}`,
  }));
