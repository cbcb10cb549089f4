import { join } from "node:path";
import { findSyncSource, isMarkerOf, type Marked, readSyncMarker, renderHash } from "../formats/sync-marker.js";
import { resolveDotpackHome } from "../model/context.js";
import type { InstallRoot } from "../session/install-root.js";
import { BlobCache } from "../sources/blob-cache.js";

// A marker holds only hashes. Merging an edited target with an edited AGENTS.md needs the text that both began from.

/** The cache is never needed, so a home that cannot be read or written is no fault. */
function withCache<Result>({ context }: InstallRoot, use: (cache: BlobCache) => Result): Result | undefined {
  try {
    const hasHome = context.home || context.env.DOTPACK_HOME;
    return hasHome ? use(new BlobCache(join(resolveDotpackHome(context), "cache", "renders"))) : undefined;
  } catch {
    return undefined;
  }
}

export const rememberRender = (installRoot: InstallRoot, text: string): void =>
  withCache(installRoot, (cache) => cache.write(renderHash(text), text));

const COMMITS_SEARCHED = 20;

/** The file in each of its recent commits in which it had a marker, newest first. */
async function* markedVersions({ root, context }: InstallRoot, path: string): AsyncGenerator<string> {
  const { runGit } = await import("../sources/run-git.js");
  const git = (...args: string[]) => runGit(["-C", root, ...args], context).then(String, () => "");
  const log = await git("log", `--max-count=${COMMITS_SEARCHED}`, "--format=%H", "--", `:(literal)${path}`);
  for (const commit of log.match(/\w+/g) ?? []) {
    const text = await git("cat-file", "blob", `${commit}:./${path}`);
    if (findSyncSource(text)) yield text;
  }
}

export const wasRendered = async (installRoot: InstallRoot, path: string): Promise<boolean> =>
  !(await markedVersions(installRoot, path).next()).done;

/** From this machine's cache, else from the target's recent commits. */
export async function findLastRender(
  installRoot: InstallRoot,
  path: string,
  marked: Marked,
): Promise<string | undefined> {
  const cached = withCache(installRoot, (cache) => cache.read(marked.hash)?.toString());
  if (cached !== undefined && renderHash(cached) === marked.hash) return cached;
  for await (const version of markedVersions(installRoot, path)) {
    const text = readSyncMarker(version, path)?.text;
    if (text !== undefined && isMarkerOf(marked, text)) return text;
  }
  return undefined;
}
