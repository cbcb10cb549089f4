import type { Adapter } from "../../model/adapter.js";
import { groupBy } from "../../model/collections.js";
import type { Hook, HookHandler, McpServer } from "../../model/resource.js";
import { readBundles } from "../../package/bundle.js";
import { withOneHookVariant } from "../../package/hook-variants.js";
import { toFileKind } from "../../package/host-layouts.js";
import type { Package } from "../../package/load.js";
import { readResource } from "../../package/read-resource.js";
import type { Chosen } from "../../package/select.js";
import type { SourceDocument } from "../../package/source-document.js";
import type { Session } from "../../session/session.js";
import type { OpenedSource } from "../../sources/open-source.js";
import { guardsOf } from "../../translator/guards.js";
import { toLockedSource } from "./locked-source.js";
import type { Neighbour } from "./request.js";

// A server and the hook that guards it belong together, whichever of them was asked for.

export type LoadedSource = Package &
  Pick<OpenedSource, "origin"> & {
    /** Its hooks and servers, where `documents` has only one of the two kinds. */
    configs?: SourceDocument[];
  };

const isConfig = ({ kind }: SourceDocument): boolean => toFileKind(kind) === "config";

/** The hooks and servers of each package folder that has a chosen one. They are read as they are, with no check. */
export async function readNeighbours(
  session: Session,
  { tree, origin, documents, configs = documents }: LoadedSource,
  chosen: readonly SourceDocument[],
): Promise<Map<string, (Neighbour & { found: SourceDocument })[]>> {
  const folders = new Set(chosen.filter(isConfig).map(({ folder }) => folder));
  const all = configs.filter((one) => isConfig(one) && folders.has(one.folder));
  const hasServer = new Set(chosen.flatMap(({ kind, folder }) => (kind === "mcp-server" ? folder : [])));
  const hooks = all.filter(({ kind, folder }) => kind === "hook" && hasServer.has(folder));
  const bundles = await readBundles(hooks, tree);
  const neighbours = all.map((found) => {
    const files = bundles[hooks.indexOf(found)];
    const read = readResource(found, Array.isArray(files) ? files : [], session.scope, session.adapters) as
      | Hook
      | McpServer;
    const resource =
      read.kind === "hook" && !found.document.readable ? { ...read, handlers: guessGuards(found) } : read;
    return { found, resource, source: toLockedSource(session, origin, found.path) };
  });
  return groupBy(neighbours, ({ found }) => found.folder);
}

/** A hooks file that does not parse still shows which servers it was to guard. */
const guessGuards = ({ document }: SourceDocument): HookHandler[] =>
  (document.text.match(/\bmcp_[^\s"|,]+/g) ?? []).map((name) => {
    const event = "PreToolUse";
    const matcher = name.replace(/^mcp_([^_]+)_/, "mcp__$1__");
    return { event, matcher, type: "command", ext: {}, authored: { event, handler: {} } };
  });

/** What was chosen, with the hooks that guard its servers. */
export async function withGuards(
  session: Session,
  source: LoadedSource,
  chosen: readonly Chosen[],
  hosts: readonly Adapter[],
): Promise<Chosen[]> {
  const servers = chosen.filter(({ kind }) => kind === "mcp-server");
  const guards = [...(await readNeighbours(session, source, servers))].flatMap(([folder, neighbours]) => {
    const keys = servers.filter((one) => one.folder === folder).map(({ at }) => String(at.at(-1)));
    const hooks = chosen.filter((one) => one.kind === "hook" && one.folder === folder);
    return neighbours
      .filter(({ resource }) => resource.kind === "hook" && keys.some((key) => guardsOf(resource, key).length > 0))
      .map(({ found }) => found)
      .filter((found) => source.documents.includes(found))
      .filter(({ path, dialect }) => hooks.every((one) => one.path !== path && one.dialect === dialect));
  });
  return [...chosen, ...withOneHookVariant(guards, [...hosts, ...session.adapters]).chosen];
}
