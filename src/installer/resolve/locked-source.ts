import { posix, relative, resolve } from "node:path";
import { toPosix } from "../../model/paths.js";
import type { InstallRoot } from "../../session/install-root.js";
import { under } from "../../sources/file-tree.js";
import { type OpenedSource, type OpenOptions, type Origin, openPath, openRemote } from "../../sources/open-source.js";
import { parseGitSpec, toRepositoryKey } from "../../sources/source-spec.js";
import type { LockedSource } from "../lock/lockfile.js";

/** A source as the lock records it: with nothing that is particular to this machine. */
export function toLockedSource(installRoot: InstallRoot, origin: Origin, path: string): LockedSource {
  if (origin.type === "local") {
    return { type: "local", location: toPosix(relative(installRoot.stateFolder, origin.location)) || ".", path };
  }
  const { folder, ...repository } = origin;
  return { ...repository, path: under(folder, path) };
}

/** Opens a source again, at the commit that was locked. */
export async function openLocked(
  installRoot: InstallRoot,
  source: LockedSource,
  options: OpenOptions,
): Promise<OpenedSource> {
  if (source.type === "local")
    return openPath(resolve(installRoot.stateFolder, source.location), installRoot.context, options);
  const { location, url } = parseGitSpec(source.location);
  return openRemote({ location, url, ref: source.commit, subpath: source.subpath }, installRoot.context, options);
}

/** A source for people to read. */
export function describeSource(source: LockedSource): string {
  const { location, path } = source;
  if (source.type === "git") return `${location}/${path}${source.ref ? `#${source.ref}` : ""}`;
  return `/${location}`.endsWith(`/${path}`) ? location : posix.join(location, path);
}

/** The same for one file whether the user named it, its folder or its repository, at any ref and by any spelling. */
export const toSourceKey = (source: LockedSource): string =>
  source.type === "git"
    ? `${toRepositoryKey(parseGitSpec(source.location).url)} ${source.path}`
    : describeSource(source);

export const commitOf = (source: LockedSource): string | undefined =>
  source.type === "git" ? source.commit : undefined;
