import type { Diagnostic } from "../../model/diagnostic.js";
import type { Kind } from "../../model/kind.js";
import type { KindSchema } from "../../schema/schema-file.js";
import type { Counts, Place } from "../count/counts.js";
import type { FieldDecision } from "../review/derive.js";
import type { Finding } from "../runtime/audit.js";

/** Keys that are proposed as other names of one field. */
export interface Cluster {
  field: string;
  aliases: string[];
  /** The runtime's name. */
  proposedBy: string;
}

export interface HistoryPoint {
  /** As `2026-03-31`. The count is of the last commits up to the end of that day. */
  date: string;
  count: number;
  total: number;
}

export interface Drift extends Finding {
  /** The repositories or folders behind it. */
  sources?: string[];
}

/** Files that look like examples and were not counted, for one reason. */
export interface PassedOver {
  reason: "link" | "submodule" | "test-data" | "bundled" | "ignored" | "no-entry" | "no-resource" | "unreadable";
  /** The reason in words. */
  why: string;
  count: number;
  /** The first thousand. */
  files: Place[];
}

export interface HistoryScope {
  every: string;
  /** The repositories that the history counts. */
  sources: string[];
  without: { source: string; reason: string }[];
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
  /** Set by `update`: how many pins lag behind, and the file in which they were moved. */
  pins?: { behind: number; movedIn?: string };
  kinds: KindSurvey[];
  /** Empty offline, where no file is seen. */
  passedOver: PassedOver[];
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
