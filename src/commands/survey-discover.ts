import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { type ContextOptions, resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind, parseKind } from "../model/kind.js";
import { classify } from "../package/classify.js";
import type { GitHubApi } from "../sources/github-api.js";
import { type Corpus, GITHUB_NAME, ownerOf, readCorpus, sourcesFor } from "../survey/corpus/corpus.js";
import { candidateKindOf } from "../survey/corpus/select.js";
import { openSurveyFolder } from "../survey/runtime/workdir.js";

/** One search for each kind, since code search allows ten requests a minute. */
const QUERIES: Record<Kind, string> = {
  skill: "description filename:SKILL.md",
  agent: "description path:agents extension:md",
  command: "description path:commands extension:md",
  memory: "filename:AGENTS.md",
  rule: "description extension:mdc",
  hook: "command filename:hooks.json",
  "mcp-server": "mcpServers filename:mcp.json",
};

export interface ProposeOptions extends ContextOptions {
  kinds?: readonly string[];
  corpus?: string;
  /** In place of the kind's own query, in the syntax of GitHub's REST code search. */
  query?: string;
  /** The most proposals for each kind. Defaults to 10. */
  limit?: number;
}

export interface ProposedSource {
  repo: string;
  commit: string;
  path: string;
}

export interface Proposals {
  kinds: { kind: Kind; query: string; matches: number; incomplete: boolean; sources: ProposedSource[] }[];
  /** The proposals as a corpus, ready for `survey --corpus`. Absent when there are none. */
  file?: string;
}

/** Searches GitHub for one file from each owner that the corpus lacks. It changes no corpus: a person decides. */
export async function proposeSources(options: ProposeOptions = {}): Promise<Proposals> {
  const { cwd, env } = resolveContext(options);
  const { limit = 10 } = options;
  if (!Number.isInteger(limit) || limit < 1) {
    throw new DotpackError("usage", "The limit must be a whole number above 0.", { hint: "For example, --limit 20." });
  }
  const corpus = readCorpus(cwd, options.corpus);
  const wanted = options.kinds?.length ? options.kinds.map(parseKind) : KINDS;
  const api = new (await import("../sources/github-api.js")).GitHubApi(env);
  if (!api.hasToken) {
    throw new DotpackError("usage", "GitHub's code search answers only to a token.", {
      hint: "Set GITHUB_TOKEN or GH_TOKEN.",
    });
  }
  const kinds: Proposals["kinds"] = [];
  for (const kind of wanted) kinds.push(await search(api, kind, options.query ?? QUERIES[kind], corpus, limit));
  const found = kinds.filter(({ sources }) => sources.length > 0).map(({ kind, sources }) => [kind, sources]);
  if (found.length === 0) return { kinds };
  const file = join(openSurveyFolder(cwd), "proposed.yaml");
  writeFileSync(file, stringify({ version: 1, census: "proposed", kinds: Object.fromEntries(found) }));
  return { kinds, file };
}

async function search(api: GitHubApi, kind: Kind, query: string, corpus: Corpus, limit: number) {
  const { data } = await api.call((rest) => rest.search.code({ q: query, per_page: 100 }));
  const owners = new Set(sourcesFor(corpus.sources, [kind]).map((source) => ownerOf(source, "").toLowerCase()));
  const sources = data.items.flatMap(({ path, url, repository }): ProposedSource[] => {
    const { full_name: repo, fork, private: isPrivate } = repository;
    const owner = repo.split("/")[0]?.toLowerCase() ?? "";
    // An item's `sha` is its blob. The commit that was indexed is in its URL.
    const commit = /[?&]ref=([0-9a-f]{40})\b/.exec(url)?.[1];
    const [candidate] = classify({ entries: [{ path, executable: false }], lead: [] });
    const isResource = candidate?.kind === candidateKindOf(kind) && candidate.confidence !== "maybe";
    if (!commit || !isResource || fork || isPrivate || owners.has(owner) || !GITHUB_NAME.test(repo)) return [];
    owners.add(owner);
    return [{ repo, commit, path }];
  });
  return {
    kind,
    query,
    matches: data.total_count,
    incomplete: data.incomplete_results,
    sources: sources.slice(0, limit),
  };
}
