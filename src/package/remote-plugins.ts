import { posix } from "node:path";
import { type Fields, isFields, textOf } from "../model/fields.js";

/** A marketplace's plugin that lives in another repository. */
export interface RemotePlugin {
  name: string;
  /** The source to install it from. */
  source: string;
}

/** Undefined for an entry whose plugin lies in the marketplace's own tree. */
export function readRemotePlugin(entry: Fields, _path: string, _marketplace: Fields): RemotePlugin | undefined {
  const source = isFields(entry.source) ? readRemoteSource(entry.source) : undefined;
  return source ? { name: textOf(entry.name) ?? source, source } : undefined;
}

function readRemoteSource({ repo, url, path, ref, sha, package: npmName }: Fields): string | undefined {
  const address = textOf(repo) ?? textOf(url);
  if (!address) return textOf(npmName) && `the package ${npmName}`;
  const short = address.replace(/^https:\/\/github\.com\/(.*?)(\.git)?$/, "$1");
  const revision = textOf(sha) ?? textOf(ref);
  const folder = textOf(path) && (short.includes(":") ? ` (folder ${path})` : `/${posix.normalize(`${path}`)}`);
  return `${short}${folder ?? ""}${revision ? `#${revision}` : ""}`;
}
