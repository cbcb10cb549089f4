import { join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod/v3";
import { applyNow, textChange } from "../installer/apply/exclusive.js";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind, parseKinds } from "../model/kind.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { type ProposedSource, QUERIES, searchForSources } from "../survey/corpus/code-search.js";
import { readCorpus } from "../survey/corpus/corpus.js";
import { findWorkdirs } from "../survey/corpus/own-folder.js";
import { openSurveyFolder } from "../survey/runtime/workdir.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  kinds: option.words.optional(),
  corpus: option.text,
  /** In place of the kind's own query, in the syntax of GitHub's REST code search. */
  query: option.text,
  /** The most proposals for each kind. */
  limit: z.number().int().min(1, "Expected a whole number above 0").default(10),
});

export type ProposeOptions = z.input<typeof shape>;

export interface Proposals {
  kinds: { kind: Kind; query: string; matches: number; incomplete: boolean; sources: ProposedSource[] }[];
  /** The proposals as a corpus, ready for `survey --corpus`. Absent when there are none. */
  file?: string;
}

/** Searches GitHub for one file from each owner that the corpus lacks. It changes no corpus: a person decides. */
export async function proposeSources(given: ProposeOptions = {}): Promise<Proposals> {
  const options = readOptions(shape, given);
  const { context, layouts } = await openSession(options);
  const { cwd, env } = context;
  const corpus = readCorpus(cwd, options.corpus);
  const wanted = parseKinds(options.kinds) ?? KINDS;
  const api = new (await import("../sources/github-api.js")).GitHubApi(env);
  if (!api.hasToken) {
    throw new DotpackError("usage", "GitHub's code search answers only to a token.", {
      hint: "Set GITHUB_TOKEN or GH_TOKEN.",
    });
  }
  const kinds: Proposals["kinds"] = [];
  for (const kind of wanted) {
    const search = await searchForSources(api, layouts, corpus, kind, options.query ?? QUERIES[kind]);
    kinds.push({ ...search, sources: search.sources.slice(0, options.limit) });
  }
  const found = kinds.filter(({ sources }) => sources.length > 0).map(({ kind, sources }) => [kind, sources]);
  if (found.length === 0) return { kinds };
  const file = join(openSurveyFolder(cwd), "proposed.yaml");
  const proposed = stringify({ version: 1, census: "proposed", kinds: Object.fromEntries(found) });
  applyNow(findWorkdirs(cwd), [textChange(file, proposed)]);
  return { kinds, file };
}
