import type { Kind } from "../../model/kind.js";
import { classify } from "../../package/classify.js";
import { type HostLayouts, toFileKind } from "../../package/host-layouts.js";
import type { GitHubApi } from "../../sources/github-api.js";
import { type Corpus, findOwner, GITHUB_NAME, sourcesFor } from "./corpus.js";

/** One search for each kind, since code search allows ten requests a minute. */
export const QUERIES: Record<Kind, string> = {
  skill: "description filename:SKILL.md",
  agent: "description path:agents extension:md",
  command: "description path:commands extension:md",
  memory: "filename:AGENTS.md",
  rule: "description extension:mdc",
  hook: "command filename:hooks.json",
  "mcp-server": "mcpServers filename:mcp.json",
};

export interface ProposedSource {
  repo: string;
  commit: string;
  path: string;
}

/** One matching file from each owner that the corpus lacks. */
export async function searchForSources(api: GitHubApi, hosts: HostLayouts, corpus: Corpus, kind: Kind, query: string) {
  const { data } = await api.call((rest) => rest.search.code({ q: query, per_page: 100 }));
  const owners = new Set(sourcesFor(corpus.sources, [kind]).map((source) => findOwner(source, "").toLowerCase()));
  const sources = data.items.flatMap(({ path, url, repository }): ProposedSource[] => {
    const { full_name: repo, fork, private: isPrivate } = repository;
    const owner = repo.split("/")[0]?.toLowerCase() ?? "";
    // An item's `sha` is its blob. The commit that was indexed is in its URL.
    const commit = /[?&]ref=([0-9a-f]{40})\b/.exec(url)?.[1];
    const [candidate] = classify({ entries: [{ path, executable: false }], lead: [] }, hosts);
    const isResource = candidate?.kind === toFileKind(kind) && candidate.confidence !== "maybe";
    if (!commit || !isResource || fork || isPrivate || owners.has(owner) || !GITHUB_NAME.test(repo)) return [];
    owners.add(owner);
    return [{ repo, commit, path }];
  });
  return { kind, query, matches: data.total_count, incomplete: data.incomplete_results, sources };
}
