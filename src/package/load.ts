import type { Adapter } from "../model/adapter.js";
import { type ContextOptions, resolveContext } from "../model/context.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { textOf } from "../model/fields.js";
import { type Kind, parseKind } from "../model/kind.js";
import { availableAdapters } from "../session/available.js";
import type { FileTree } from "../sources/file-tree.js";
import { type OpenOptions, openSource } from "../sources/open-source.js";
import { discover, nothingFound } from "./discover.js";
import { type Manifests, pluginFinder, readManifests } from "./manifests.js";
import { fieldsOf, nameOf, type SourceDocument } from "./source-document.js";

export interface ListedResource {
  kind: Kind;
  name: string;
  description: string;
  /** Its file within the source. */
  path: string;
  /** The plugins or extensions that it belongs to. */
  plugins: string[];
}

/** What a source holds. */
export interface Catalog extends Pick<Manifests, "elsewhere" | "diagnostics"> {
  entries: (ListedResource & { found: SourceDocument })[];
}

export async function loadPackage(
  tree: FileTree,
  adapters: readonly Adapter[],
  kinds?: readonly Kind[],
): Promise<Catalog> {
  const { plugins, elsewhere, diagnostics } = await readManifests(tree);
  const discovery = await discover(tree, { kinds, adapters, declared: plugins.flatMap(({ declared }) => declared) });
  const pluginsOf = pluginFinder(plugins);
  const entries = discovery.found.map((found) => {
    const { kind, path } = found;
    const description = textOf(fieldsOf(found).description) ?? "";
    return { kind, name: nameOf(found), description, path, plugins: pluginsOf(path), found };
  });
  return { entries, elsewhere, diagnostics: [...diagnostics, ...discovery.diagnostics] };
}

export interface SourceListing {
  source: string;
  commit?: string;
  resources: ListedResource[];
  /** A marketplace's plugins that live in other repositories. */
  elsewhere: Manifests["elsewhere"];
  diagnostics: Diagnostic[];
}

export interface ListSourceOptions extends ContextOptions, Omit<OpenOptions, "exclude"> {
  source: string;
  kinds?: readonly string[];
}

/** Shows what a source holds, and installs nothing. */
export async function listSource(options: ListSourceOptions): Promise<SourceListing> {
  const context = resolveContext(options);
  const available = await availableAdapters(context);
  const { tree, origin } = await openSource(options.source, context, options);
  const kinds = options.kinds?.map(parseKind);
  const { entries, elsewhere, diagnostics } = await loadPackage(tree, available.adapters, kinds);
  const source = origin.type === "git" ? origin.location : options.source;
  if (entries.length + elsewhere.length === 0) throw nothingFound(source, kinds);
  return {
    source,
    commit: origin.type === "git" ? origin.commit : undefined,
    resources: entries.map(({ found: _, ...listed }) => listed),
    elsewhere,
    diagnostics: [...available.diagnostics, ...diagnostics],
  };
}
