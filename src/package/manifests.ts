import { posix } from "node:path";
import { readDocument } from "../formats/read-document.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { type Fields, isFields, isText, textOf, valueAt } from "../model/fields.js";
import type { Kind } from "../model/kind.js";
import { entriesUnder, entryAt, type FileTree, fileNameOf, folderOf } from "../sources/file-tree.js";
import { type Declared, NOT_SHIPPED } from "./classify.js";
import type { HostLayouts } from "./host-layouts.js";
import { type RemotePlugin, readRemotePlugin } from "./remote-plugins.js";

/** A plugin or an extension: a named group of a source's resources. */
export interface PluginManifest {
  name: string;
  folder: string;
  /** The manifest or marketplace that describes it, and what that says of it. */
  path: string;
  fields: Fields;
  declared: Declared[];
  /** It holds only what it declares, as when a marketplace cuts several plugins from one folder. */
  isListOnly: boolean;
}

export interface Manifests {
  plugins: PluginManifest[];
  /** A marketplace's plugins that live in other repositories. */
  elsewhere: RemotePlugin[];
  diagnostics: Diagnostic[];
}

const COMPONENT_KEYS: Record<string, Kind> = {
  skills: "skill",
  agents: "agent",
  commands: "command",
  rules: "rule",
  hooks: "hook",
  mcpServers: "mcp-server",
  contextFileName: "memory",
};

interface Reading {
  tree: FileTree;
  path: string;
  result: Manifests;
  warn(message: string, hint: string): void;
}

/** The manifests among a tree's files, by their paths alone. */
export const listManifests = ({ entries, focus }: FileTree, hosts: HostLayouts): string[] =>
  (focus === undefined ? entries : [])
    .map(({ path }) => path)
    .filter(
      (path) => hosts.folderOfManifest(path) !== undefined && !path.split("/").some((name) => NOT_SHIPPED.test(name)),
    );

/** Reads a tree's plugin, marketplace and extension manifests. A broken one is a warning, and hides nothing. */
export async function readManifests(tree: FileTree, hosts: HostLayouts): Promise<Manifests> {
  const result: Manifests = { plugins: [], elsewhere: [], diagnostics: [] };
  const paths = listManifests(tree, hosts);
  const contents = await tree.read(paths);
  for (const [index, path] of paths.entries()) {
    const warn = (message: string, hint: string) =>
      void result.diagnostics.push(fileDiagnostic("manifest", "warning", tree.display(path), { message, hint }));
    const reading = { tree, path, result, warn };
    const { readable, fields, faults } = readDocument(path, contents[index] ?? new Uint8Array());
    const folder = hosts.folderOfManifest(path) ?? "";
    if (!readable) warn(faults[0]?.message ?? "", "Resources are still found by their folders.");
    else if (fileNameOf(path) === "marketplace.json") readMarketplace(reading, fields, folder);
    else result.plugins.push(readPlugin(reading, fields, folder));
  }
  return result;
}

function readMarketplace(reading: Reading, fields: Fields, root: string): void {
  const pluginRoot = textOf(valueAt(fields, ["metadata", "pluginRoot"])) ?? ".";
  for (const entry of Array.isArray(fields.plugins) ? fields.plugins.filter(isFields) : []) {
    const remote = readRemotePlugin(entry, reading.path, fields);
    if (remote) reading.result.elsewhere.push(remote);
    const path = textOf(isFields(entry.source) ? entry.source.path : entry.source);
    if (remote || path === undefined) continue;
    const folder = pathWithin(reading, root, path.startsWith(".") ? path : `${pluginRoot}/${path}`);
    if (folder === undefined) continue;
    const plugin = readPlugin(reading, entry, folder);
    reading.result.plugins.push({ ...plugin, isListOnly: folder === root && plugin.declared.length > 0 });
  }
}

function readPlugin(reading: Reading, fields: Fields, folder: string): PluginManifest {
  const declared = Object.entries(COMPONENT_KEYS).flatMap(([key, kind]) =>
    [fields[key]]
      .flat()
      .filter(isText)
      .flatMap((written) => {
        const path = pathWithin(reading, folder, written);
        return path === undefined ? [] : [{ kind, path }];
      }),
  );
  const name = textOf(fields.name) ?? (fileNameOf(folder) || (reading.tree.lead.at(-1) ?? ""));
  return { name, folder, path: reading.path, fields, declared, isListOnly: false };
}

function pathWithin({ tree, warn }: Reading, folder: string, written: string): string | undefined {
  const path = posix.join(folder, written.replace(/^\$\{\w+\}\//, "")).replace(/^\.(\/|$)|\/$/g, "");
  if (written.startsWith("/") || /^\.\.(\/|$)/.test(path)) {
    warn(`"${written}" leaves the source, and is not followed.`, "Name a source that holds both.");
  } else if (entryAt(tree, path) || entriesUnder(tree, path).length > 0) return path;
  else warn(`"${written}" is not in the source.`, "Mend the path in the manifest.");
  return undefined;
}

/** A lookup of the plugins that a file belongs to: those that declare it, then the nearest one around it. */
export function pluginFinder(plugins: readonly PluginManifest[]): (path: string) => string[] {
  const declaring = new Map<string, string[]>();
  const around = new Map<string, string[]>();
  for (const { name, folder, declared, isListOnly } of plugins) {
    for (const { path } of declared) declaring.set(path, [...(declaring.get(path) ?? []), name]);
    if (!isListOnly) around.set(folder, [...(around.get(folder) ?? []), name]);
  }
  return (path) => {
    const places = [path];
    while (places.at(-1)) places.push(folderOf(places.at(-1) ?? ""));
    const nearest = places.map((place) => around.get(place)).find(Boolean) ?? [];
    return [...new Set([...places.flatMap((place) => declaring.get(place) ?? []), ...nearest])];
  };
}

/** Where a plugin of any host keeps its hooks and its servers. */
export const PLUGIN_HOOKS = "hooks/hooks.json";
export const PLUGIN_SERVERS = ".mcp.json";
