import { join } from "node:path";
import { type Marked, readSyncMarker, renderHash } from "../formats/sync-marker.js";
import { resolveDotpackHome } from "../model/context.js";
import type { InstallRoot } from "../session/install-root.js";
import { BlobCache } from "../sources/blob-cache.js";

// A marker holds only a hash. Merging an edited target with an edited AGENTS.md needs the text that both began from.

const openCache = ({ context }: InstallRoot): BlobCache | undefined =>
  context.home || context.env.DOTPACK_HOME
    ? new BlobCache(join(resolveDotpackHome(context), "cache", "renders"))
    : undefined;

export const rememberRender = (installRoot: InstallRoot, text: string): void =>
  openCache(installRoot)?.write(renderHash(text), text);

const COMMITS_SEARCHED = 20;

/** From this machine's cache, else from the target's recent commits. */
export async function findLastRender(
  installRoot: InstallRoot,
  path: string,
  { hash }: Marked,
): Promise<string | undefined> {
  const cached = openCache(installRoot)?.read(hash)?.toString();
  if (cached !== undefined && renderHash(cached) === hash) return cached;
  const { runGit } = await import("../sources/run-git.js");
  const git = (...args: string[]) =>
    runGit(["-C", installRoot.root, ...args], installRoot.context).then(String, () => "");
  for (const commit of (
    await git("log", `--max-count=${COMMITS_SEARCHED}`, "--format=%H", "--", `:(literal)${path}`)
  ).match(/\w+/g) ?? []) {
    const text = readSyncMarker(await git("cat-file", "blob", `${commit}:./${path}`), path)?.text;
    if (text !== undefined && renderHash(text) === hash) return text;
  }
  return undefined;
}
