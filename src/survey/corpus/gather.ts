import { join } from "node:path";
import type { Kind } from "../../model/kind.js";
import type { Session } from "../../session/session.js";
import { type Collected, type CollectOptions, collect } from "../count/collect.js";
import type { Counts } from "../count/counts.js";
import { evidencePathOf, noEvidence, readCounts, recordedExamples, recordedFor } from "../count/evidence.js";
import { openSurveyFolder } from "../runtime/workdir.js";
import { type Corpus, sourcesFor } from "./corpus.js";
import { Fetcher } from "./fetch.js";
import { followSources, type Move } from "./update.js";

export interface GatherOptions extends Pick<CollectOptions, "onProgress"> {
  /** Uses the recorded evidence and fetches nothing. */
  offline?: boolean;
  /** Reads the default branches, and moves the corpus's pins to them. */
  update?: boolean;
  /** Writes nothing but the workdir, and makes drift a finding. */
  check?: boolean;
}

export interface Gathered {
  /** The corpus as it was surveyed, which after an update has new pins. */
  corpus: Corpus;
  kinds: Map<Kind, Collected>;
  /** What drift is measured from. */
  before: Map<Kind, Counts | undefined>;
  moves: Move[];
}

/** The counts of each kind: from the evidence, from the pins, or from the default branches. */
export async function gather(
  corpus: Corpus,
  kinds: Kind[],
  session: Session,
  options: GatherOptions,
): Promise<Gathered> {
  const recorded = new Map(kinds.map((kind) => [kind, corpus.file ? recordedFor(corpus, kind) : undefined]));
  const before = new Map(kinds.map((kind) => [kind, recorded.get(kind)?.counts]));
  if (options.offline) {
    const known = new Map([...recorded].filter((entry): entry is [Kind, Collected] => entry[1] !== undefined));
    // Sources for every kind may simply hold none of one kind.
    const isExpected = (kind: Kind) => known.size === 0 || corpus.sources.some((source) => source.kind === kind);
    const lacking = kinds.find((kind) => !known.has(kind) && isExpected(kind));
    if (lacking) throw noEvidence(corpus, lacking);
    return { corpus, kinds: known, before, moves: [] };
  }
  const ownCache = options.check ? join(openSurveyFolder(session.context.cwd), "cache") : undefined;
  const fetcher = new Fetcher(corpus, session, ownCache);
  const sources = sourcesFor(corpus.sources, kinds);
  const unrecorded = kinds.filter((kind) => !before.get(kind));
  if (!options.update) {
    // Pins that moved since the last review are compared with that review.
    for (const kind of corpus.file ? unrecorded : []) {
      before.set(kind, readCounts(corpus.home, evidencePathOf(kind, corpus.census)));
    }
    return { corpus, kinds: await collect(sources, kinds, fetcher, options), before, moves: [] };
  }

  const moves = await followSources(sources, fetcher);
  if (unrecorded.length > 0) {
    const atOldPins = await collect(sourcesFor(sources, unrecorded), unrecorded, fetcher);
    for (const [kind, { counts }] of atOldPins) before.set(kind, counts);
  }
  const vanished = moves.filter((move) => move.vanished);
  const standIns = new Map(vanished.map(({ from }) => [from, recordedExamples(corpus, from)]));
  const moved = { ...corpus, sources: moves.map(({ to }) => to) };
  const collected = await collect(moved.sources, kinds, fetcher, { ...options, recorded: standIns });
  return { corpus: moved, kinds: collected, before, moves };
}
