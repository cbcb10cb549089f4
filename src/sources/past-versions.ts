import type { Environment } from "../model/context.js";

const COMMITS_SEARCHED = 20;

/** A file's text in each of its recent commits, newest first. Outside a repository there are none. */
export async function* pastVersions(folder: string, path: string, env: Environment): AsyncGenerator<string> {
  const { runGit } = await import("./run-git.js");
  const git = (...args: string[]) => runGit(["-C", folder, ...args], { env }).then(String, () => "");
  const log = await git("log", `--max-count=${COMMITS_SEARCHED}`, "--format=%H", "--", `:(literal)${path}`);
  for (const commit of log.match(/\w+/g) ?? []) yield await git("cat-file", "blob", `${commit}:./${path}`);
}
