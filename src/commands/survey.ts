import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { type Apply, exclusively, settle, textChange } from "../installer/apply/exclusive.js";
import { fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { openSession, type Session } from "../session/session.js";
import { corpusOfFolders, kindsToSurvey, readCorpus, writableCorpusFile } from "../survey/corpus/corpus.js";
import { gather } from "../survey/corpus/gather.js";
import { findWorkdirs, ownFolder } from "../survey/corpus/own-folder.js";
import { movePins } from "../survey/corpus/update.js";
import type { OnProgress } from "../survey/count/collect.js";
import { renderPage } from "../survey/report/page.js";
import type { KindSurvey, SurveyReport } from "../survey/report/result.js";
import { chooseRuntime, type Runtime } from "../survey/runtime/runtime.js";
import { openSurveyFolder } from "../survey/runtime/workdir.js";
import { surveyKind } from "../survey/survey-kind.js";
import { asFailure } from "../validator/unchecked.js";

const shape = defineOptions({
  /** Defaults to every kind in the corpus. */
  kinds: option.words.optional(),
  /** A corpus file. Defaults to the project's `schema-corpus.yaml`, else the shipped one. */
  corpus: option.text,
  /** Local folders to survey in place of a corpus. */
  from: option.paths.optional(),
  offline: option.flag,
  update: option.flag,
  check: option.flag,
  /** `builtin`, or a binding in `scripts/runtime/`. Defaults to `$DOTPACK_AGENT_CMD`, else `builtin`. */
  runtime: option.text,
  /** Seconds for each attempt of the runtime. */
  timeout: z.number({ message: "Expected a number of seconds" }).optional(),
  /** Where to write the HTML report, in place of the workdir. */
  report: option.text,
  onProgress: option.callback<OnProgress>(),
});

export type SurveyOptions = z.input<typeof shape>;

const CONFLICTS = [
  ["from", "corpus"],
  ["from", "offline"],
  ["from", "update"],
  ["offline", "update"],
  ["check", "report"],
] as const;

/** Counts the corpus's fields and derives each kind's schema. Unless told otherwise it writes only to its workdir and the cache. */
export async function survey(given: SurveyOptions = {}): Promise<SurveyReport> {
  const options = readOptions(shape, given);
  const conflict = CONFLICTS.find((pair) => pair.every((one) => options[one]));
  if (conflict) {
    throw new DotpackError("usage", `--${conflict.join(" and --")} do not go together.`, { hint: "Pass one of them." });
  }
  const session = await openSession(options);
  const { cwd } = session.context;
  const runtime = await chooseRuntime(session.context, options.runtime, options.timeout);
  await settle(ownFolder(session.projectRoot, cwd), session.signal);
  // Surveys of one project share a workdir, so they take turns.
  return exclusively(findWorkdirs(cwd), session.signal, (apply) => run(session, options, runtime, apply));
}

async function run(session: Session, options: z.output<typeof shape>, runtime: Runtime, apply: Apply) {
  const { context, diagnostics } = session;
  const corpus = options.from ? corpusOfFolders(context.cwd, options.from) : readCorpus(context.cwd, options.corpus);
  const gathered = await gather(corpus, kindsToSurvey(corpus, options.kinds), session, options);
  const behind = gathered.moves.filter(({ from, to }) => from.commit !== to.commit).length;
  const setting = { runtime, session, isAheadOfPins: options.check === true && behind > 0 };
  const kinds: KindSurvey[] = [];
  const unchecked = (message: string) => fileDiagnostic("unexplored", "warning", corpus.file ?? ".", { message });
  for (const [kind, collected] of gathered.kinds) {
    if (collected.counts.total > 0) kinds.push(await surveyKind(kind, collected, gathered, setting));
    else if (gathered.before.get(kind)?.total)
      diagnostics.push(unchecked(`No ${kind} was found, though the evidence records some.`));
    if (options.check && corpus.census && collected.counts.total > 0 && !gathered.before.get(kind))
      diagnostics.push(unchecked(`No ${kind} evidence is recorded to compare this census with.`));
  }
  if (kinds.length === 0) {
    const what = options.kinds?.length ? options.kinds.join(" or ") : "resource";
    throw new DotpackError("not-found", `No ${what} was found in ${options.from?.join(", ") ?? corpus.file}.`, {
      hint: "Name trees that hold folders such as skills/ or agents/.",
    });
  }

  const pinned = options.update && !options.check ? movePins(corpus, gathered.moves) : undefined;
  const movedIn = pinned && writableCorpusFile(corpus);
  const result: SurveyReport = {
    // Each diagnostic is of something that was not counted, and a check cannot vouch for that.
    ok: options.check
      ? diagnostics.length === 0 && kinds.every(({ drift }) => drift.length === 0)
      : kinds.every(({ audit }) => audit.length === 0),
    corpus: corpus.file,
    census: corpus.census,
    offline: options.offline ?? false,
    runtime: runtime.name,
    pins: options.update ? { behind, movedIn } : undefined,
    kinds,
    passedOver: [],
    diagnostics: options.check ? diagnostics.map(asFailure) : diagnostics,
    report: options.report ? resolve(context.cwd, options.report) : join(openSurveyFolder(context.cwd), "report.html"),
  };
  await apply([textChange(result.report, renderPage(result)), ...(movedIn ? [textChange(movedIn, pinned)] : [])]);
  return result;
}
