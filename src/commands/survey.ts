import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BUILT_IN_ADAPTERS } from "../adapters/index.js";
import { type Context, type ContextOptions, resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import { type KindSchema, loadSchema } from "../schema/schema-file.js";
import { corpusOfFolders, kindsToSurvey, readCorpus } from "../survey/corpus/corpus.js";
import { type Gathered, type GatherOptions, gather } from "../survey/corpus/gather.js";
import { writePins } from "../survey/corpus/update.js";
import type { Collected } from "../survey/count/collect.js";
import { type Counts, fieldIn } from "../survey/count/counts.js";
import { renderEvidence } from "../survey/count/evidence.js";
import { unitOf } from "../survey/count/observe.js";
import { renderPage } from "../survey/report/page.js";
import { derive, type FieldDecision, listAdapterFields } from "../survey/review/derive.js";
import { countDrift, decisionDrift, needlessOverrides } from "../survey/review/drift.js";
import type { Finding } from "../survey/runtime/audit.js";
import { spellingClusters } from "../survey/runtime/cluster.js";
import { chooseRuntime, type Runtime, runUnderAudit } from "../survey/runtime/runtime.js";
import { layOutWorkdir, openSurveyFolder, recordRun } from "../survey/runtime/workdir.js";

export interface SurveyOptions extends ContextOptions, GatherOptions {
  /** Defaults to every kind in the corpus. */
  kinds?: readonly string[];
  /** A corpus file. Defaults to the project's `schema-corpus.yaml`, else the shipped one. */
  corpus?: string;
  /** Local folders to survey in place of a corpus. */
  from?: readonly string[];
  /** `builtin`, or a binding in `scripts/runtime/`. Defaults to `$DOTPACK_AGENT_CMD`, else `builtin`. */
  runtime?: string;
  /** Seconds for each attempt of the runtime. */
  timeout?: number;
  /** Where to write the HTML report, in place of the workdir. */
  report?: string;
}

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
  /** With `check`, there is no drift. Without it, the audit has no findings. */
  ok: boolean;
  /** The corpus file. Absent for `from`. */
  corpus?: string;
  census?: string;
  offline: boolean;
  runtime: string;
  /** Set by `update`: how many pins lag behind, and the file in which they were moved. */
  pins?: { behind: number; movedIn?: string };
  kinds: KindSurvey[];
  /** The HTML report. */
  report: string;
}

const CONFLICTS = [
  ["from", "corpus"],
  ["from", "offline"],
  ["from", "update"],
  ["offline", "update"],
  ["check", "report"],
] as const;

/** Counts the corpus's fields and derives each kind's schema. Unless told otherwise it writes only to its workdir and the cache. */
export async function survey(options: SurveyOptions = {}): Promise<SurveyReport> {
  const conflict = CONFLICTS.find((pair) => pair.every((flag) => options[flag]));
  if (conflict) {
    throw new DotpackError("usage", `--${conflict.join(" and --")} do not go together.`, { hint: "Pass one of them." });
  }
  const context = resolveContext(options);
  const runtime = await chooseRuntime(context, options.runtime, options.timeout);
  const corpus = options.from ? corpusOfFolders(context.cwd, options.from) : readCorpus(context.cwd, options.corpus);
  const gathered = await gather(corpus, kindsToSurvey(corpus, options.kinds), context, options);
  const behind = gathered.moves.filter(({ from, to }) => from.commit !== to.commit).length;
  const run = { runtime, context, isAheadOfPins: options.check === true && behind > 0 };
  const kinds: KindSurvey[] = [];
  for (const [kind, collected] of gathered.kinds) {
    if (collected.counts.total > 0) kinds.push(await surveyKind(kind, collected, gathered, run));
  }
  if (kinds.length === 0) {
    const what = options.kinds?.length ? options.kinds.join(" or ") : "resource";
    throw new DotpackError("not-found", `No ${what} was found in ${options.from?.join(", ") ?? corpus.file}.`, {
      hint: "Name trees that hold folders such as skills/, agents/ or .claude/.",
    });
  }

  const movedIn = options.update && !options.check ? writePins(corpus, gathered.moves) : undefined;
  const result: SurveyReport = {
    ok: kinds.every(({ drift, audit }) => (options.check ? drift : audit).length === 0),
    corpus: corpus.file,
    census: corpus.census,
    offline: options.offline ?? false,
    runtime: runtime.name,
    pins: options.update ? { behind, movedIn } : undefined,
    kinds,
    report: options.report ? resolve(context.cwd, options.report) : join(openSurveyFolder(context.cwd), "report.html"),
  };
  mkdirSync(dirname(result.report), { recursive: true });
  writeFileSync(result.report, renderPage(result));
  return result;
}

async function surveyKind(
  kind: Kind,
  collected: Collected,
  { corpus, before, moves }: Gathered,
  { runtime, context, isAheadOfPins }: { runtime: Runtime; context: Context; isAheadOfPins: boolean },
): Promise<KindSurvey> {
  const { counts } = collected;
  const reviewed = loadSchema(kind, corpus.home);
  const grounds = { counts, reviewed, floor: corpus.floor };
  const fields = derive(grounds, BUILT_IN_ADAPTERS);
  const workdir = layOutWorkdir(context.cwd, grounds, collected.inputs);
  const audited = await runUnderAudit(runtime, workdir, grounds, fields, context);
  recordRun(workdir, corpus, renderEvidence(kind, corpus, collected), isAheadOfPins);

  const earlier = before.get(kind);
  const news = moves.flatMap(({ from, news }) => (news && (from.kind ?? kind) === kind ? [news] : []));
  return {
    kind,
    unit: unitOf(kind),
    template: reviewed.template,
    ...counts,
    fields,
    unseen: listAdapterFields(reviewed).filter((name) => !fieldIn(counts, name)),
    clusters: spellingClusters(fields),
    ...audited,
    drift: [
      ...news.map((message) => ({ field: "", message })),
      ...(earlier ? countDrift(earlier, counts) : []),
      // A census is expected to differ from the schema, so it drifts only from its own record.
      ...(corpus.census ? decisionDrift(grounds, earlier ?? counts) : decisionDrift(grounds)),
    ],
    proposals: corpus.census ? decisionDrift(grounds) : [],
    needlessOverrides: corpus.census ? [] : needlessOverrides(grounds),
    workdir,
  };
}
