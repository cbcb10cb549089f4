import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { relocate, supportOf } from "../../adapters/index.js";
import type { Adapter } from "../../model/adapter.js";
import { compareText, unique } from "../../model/collections.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import { DotpackError } from "../../model/error.js";
import { KINDS, type Kind } from "../../model/kind.js";
import { isInside } from "../../model/paths.js";
import { discover } from "../../package/discover.js";
import { findSubproject } from "../../package/place-names.js";
import { mentionedPaths } from "../../package/script-paths.js";
import type { SourceDocument } from "../../package/source-document.js";
import { type InstallRoot, locate } from "../../session/install-root.js";
import { type FileTree, folderOf, type TreeEntry, under } from "../../sources/file-tree.js";
import { openLocal } from "../../sources/local.js";
import { filesNamed } from "../../sources/project-files.js";
import { rulesFolderOf } from "../../sync/targets.js";
import { hostScopeOf } from "../plan/confinement.js";

export interface HostFiles {
  tree: FileTree;
  found: SourceDocument[];
  diagnostics: Diagnostic[];
}

const withoutHome = (path: string): string => path.replace(/^~\//, "");

/** What one host has in a scope, of every kind but memory. Only that host's own places are looked into. */
export async function readHostFiles(
  installRoot: InstallRoot,
  host: Adapter,
  adapters: readonly Adapter[],
  kinds: readonly Kind[] = KINDS,
  nestedRules: readonly string[] = [],
): Promise<HostFiles> {
  const listLocations = (kind: Kind) => {
    const support = supportOf(host, kind);
    return kind !== "memory" && kinds.includes(kind) && support?.read
      ? [...support.locations[hostScopeOf(installRoot)], ...(kind === "rule" ? nestedRules : [])]
      : [];
  };
  const paths = unique(KINDS.flatMap(listLocations));
  const { found, diagnostics } = await discover(mount(installRoot, host, paths), { adapters });
  const own = found
    .filter(({ kind, path }) =>
      listLocations(kind).some((location) => `${path}/`.startsWith(`${withoutHome(location)}/`)),
    )
    .filter(({ path }) => !/(^|\/)(dotpack|\.system)\//.test(path))
    // A file in a folder that several hosts read is taken as this one reads it.
    .map((one) => (one.kind === "mcp-server" || one.kind === "hook" ? { ...one, dialect: host.id } : one))
    .map((one) => (one.kind === "rule" ? { ...one, placeName: under(findSubproject(one.path), one.placeName) } : one));
  // Scripts in a host's own folder move with the set-up. Those elsewhere are the project's, and stay.
  const configs = own.filter(
    ({ kind }) => installRoot.scope !== "personal" && (kind === "hook" || kind === "mcp-server"),
  );
  const scriptFolders = configs
    .flatMap(({ document }) => mentionedPaths(document.text.replaceAll('\\"', '"')))
    .map(({ path }) => folderOf(path))
    .filter((folder) => /^\.\w[^/]*\/[^.]/.test(folder) && !folder.includes(".."));
  return { tree: mount(installRoot, host, unique([...paths, ...scriptFolders])), found: own, diagnostics };
}

/** The rule folders of subprojects. Finding them walks the whole project. */
export function nestedRuleFolders({ scope, root }: InstallRoot, host: Adapter): string[] {
  const own = scope === "personal" ? undefined : rulesFolderOf(host);
  const hostFolders = own ? filesNamed(root, own.split("/", 1)) : [];
  return hostFolders.filter((path) => path.includes("/")).map((path) => under(folderOf(path), own ?? ""));
}

/** One tree out of several places. Each place may be a link: that is the user's own arrangement. */
function mount(installRoot: InstallRoot, host: Adapter, paths: readonly string[]): FileTree {
  const outermost = paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
  const mounted = outermost.flatMap((path) => {
    const place = locate(installRoot, relocate(host, path, installRoot.context.env));
    return place && existsSync(place) ? filesAt(installRoot, realpathSync(place), withoutHome(path)) : [];
  });
  const byPath = new Map(mounted.map((one) => [one.entry.path, one]));
  const readOne = (path: string) =>
    byPath.get(path)?.read() ?? new DotpackError("not-found", `${path} does not exist.`);
  return {
    entries: mounted.map(({ entry }) => entry).sort((a, b) => compareText(a.path, b.path)),
    lead: [installRoot.scope === "personal" ? "personal" : basename(installRoot.root)],
    display: (path) => (installRoot.scope === "personal" ? `~/${path}` : path),
    read: (all) => Promise.all(all.map(readOne)),
  };
}

interface Mounted {
  entry: TreeEntry;
  read(): Promise<Uint8Array | DotpackError>;
}

/** A resource may be a link too, as other installers make them. In a project it must stay within the project. */
function filesAt(installRoot: InstallRoot, place: string, path: string, mayFollow = true): Mounted[] {
  if (statSync(place).isFile()) return [{ entry: { path, executable: false }, read: async () => readFileSync(place) }];
  const tree = openLocal(place, { cwd: installRoot.root });
  return tree.entries.flatMap((entry) => {
    const link = join(place, entry.path);
    const target = entry.problem && mayFollow && !entry.path.includes("/") && existsSync(link) && realpathSync(link);
    if (target && (installRoot.scope === "personal" || isInside(realpathSync(installRoot.root), target))) {
      return filesAt(installRoot, target, under(path, entry.path), false);
    }
    const read = async () => (await tree.read([entry.path]))[0] ?? new Uint8Array();
    return [{ entry: { ...entry, path: under(path, entry.path) }, read }];
  });
}
