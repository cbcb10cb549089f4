import type { Diagnostic } from "../../model/diagnostic.js";
import type { Kind } from "../../model/kind.js";
import type { KindSchema } from "../../schema/schema-file.js";
import type { PassedOver } from "../corpus/passed-over.js";
import type { Counts } from "../count/counts.js";
import type { HistoryPoint, HistoryScope } from "../count/history.js";
import type { Cluster, FieldDecision } from "../review/derive.js";
import type { Finding } from "../runtime/audit.js";

export type { Cluster, HistoryPoint, HistoryScope, PassedOver };

export interface Drift extends Finding {
  /** The repositories or folders behind it. */
  sources?: string[];
}

export interface KindSurvey extends Omit<Counts, "fields"> {
  kind: Kind;
  /** `files` or `entries`. */
  unit: string;
  template: KindSchema["template"];
  fields: (FieldDecision & { history?: HistoryPoint[] })[];
  /** With `history`: fields that only earlier commits have. */
  formerFields?: { name: string; history: HistoryPoint[] }[];
  /** Adapter-layer fields that no example has. */
  unseen: string[];
  clusters: Cluster[];
  /** The runtime's clusters.md, if it passed the audit. It is a stranger's text. */
  clusterNotes?: string;
  /** What was still wrong with the runtime's answer after its last attempt. */
  audit: Finding[];
  attempts: number;
  /** How the result departs from the recorded evidence and the reviewed schema. */
  drift: Drift[];
  /** The earlier counts that `drift` is measured from. Absent when there are none, and only the schema was compared. */
  baseline?: { total: number };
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
  /** Set by `update`: how many pins lag behind, the file in which they were moved, and how many are another corpus's to move. */
  pins?: { behind: number; movedIn?: string; inherited: number };
  kinds: KindSurvey[];
  /** Empty offline, where no file is seen. */
  passedOver: PassedOver[];
  /** Sources that are gone from their default branch, and were counted at their old pins. Any other failure ends the run. */
  unfetched: { source: string; reason: string }[];
  history?: HistoryScope;
  /** Set by `export`. */
  exported?: { file: string; rows: number };
  diagnostics: Diagnostic[];
  /** The HTML report. */
  report: string;
}

export const describeDisagreements = ({ disagreements }: KindSurvey, list: (files: string[]) => string): Finding[] =>
  disagreements.map(({ field, parsed, matched, files }) => ({
    field,
    message: `${parsed} parsed, ${matched} by line, in ${list(files)}`,
  }));
