import type { Kind } from "../model/kind.js";
import { loadSchema } from "../schema/schema-file.js";
import type { Session } from "../session/session.js";
import type { Gathered } from "./corpus/gather.js";
import type { Collected } from "./count/collect.js";
import { fieldIn } from "./count/counts.js";
import { renderEvidence } from "./count/evidence.js";
import { unitOf } from "./count/observe.js";
import type { KindSurvey } from "./report/result.js";
import { derive, listAdapterFields } from "./review/derive.js";
import { countDrift, decisionDrift, needlessOverrides } from "./review/drift.js";
import { spellingClusters } from "./runtime/cluster.js";
import { type Runtime, runUnderAudit } from "./runtime/runtime.js";
import { layOutWorkdir, recordRun } from "./runtime/workdir.js";

type Setting = { runtime: Runtime; session: Session; isAheadOfPins: boolean };

/** Derives one kind's schema from its counts, and has the runtime's answer audited. */
export async function surveyKind(kind: Kind, collected: Collected, gathered: Gathered, setting: Setting) {
  const { corpus, before, moves } = gathered;
  const { context, adapters } = setting.session;
  const { counts } = collected;
  const reviewed = loadSchema(kind, corpus.home);
  const grounds = { counts, reviewed, floor: corpus.floor };
  const fields = derive(grounds, adapters);
  const workdir = layOutWorkdir(context.cwd, grounds, collected.inputs);
  const audited = await runUnderAudit(setting.runtime, workdir, grounds, fields);
  recordRun(workdir, corpus, renderEvidence(kind, corpus, collected), setting.isAheadOfPins);

  const earlier = before.get(kind);
  const news = moves.flatMap(({ from, news }) => (news && (from.kind ?? kind) === kind ? [news] : []));
  return {
    kind,
    unit: unitOf(kind),
    template: reviewed.template,
    ...counts,
    fields,
    unseen: listAdapterFields(reviewed).filter((name) => !fieldIn(counts, name)),
    clusters: spellingClusters(fields).map(([field = "", ...aliases]) => ({ field, aliases, proposedBy: "builtin" })),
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
  } satisfies KindSurvey;
}
