import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { textOf } from "../model/fields.js";
import type { Kind } from "../model/kind.js";
import { slugify } from "../model/name.js";
import { unknownChoice } from "../model/suggest.js";
import { folderOf } from "../sources/file-tree.js";
import type { Package } from "./load.js";
import { assertUsableName } from "./repair.js";
import { fieldsOf, nameOf, type SourceDocument } from "./source-document.js";

export interface Selection {
  all?: boolean;
  /** Names of resources or of plugins, or paths within the source. */
  only?: readonly string[];
  /** Installs the one chosen resource under this name. */
  as?: string;
}

/** A resource as `--list` and the picker show it. */
export interface ListedResource {
  kind: Kind;
  name: string;
  description: string;
  /** Its file within the source. */
  path: string;
  /** The plugins or extensions that it belongs to. */
  plugins: string[];
}

export type Entry = ListedResource & { found: SourceDocument };

export type Picker = <Choice extends ListedResource>(choices: readonly Choice[]) => Promise<Choice[]>;

export const listResources = ({ documents, pluginsAround }: Package): Entry[] =>
  documents.map((found) => {
    const { kind, path } = found;
    const description = textOf(fieldsOf(found).description) ?? "";
    return { kind, name: nameOf(found), description, path, plugins: pluginsAround(path), found };
  });

export interface Chosen extends SourceDocument {
  /** The name to install it under, in place of its own. */
  installAs?: string;
}

/** A source with one resource needs no choice. */
export async function select(loaded: Package, selection: Selection, pick?: Picker): Promise<Chosen[]> {
  const chosen = (await choose(listResources(loaded), selection, pick)).map(({ found }) => found);
  const [first, second] = chosen;
  if (selection.as === undefined || !first) return chosen;
  if (second) {
    const hint = `Pick one with --only, as in --only ${first.path}.`;
    throw new DotpackError("usage", `--as renames one resource, and ${chosen.length} were chosen.`, { hint });
  }
  assertUsableName(first.kind, selection.as);
  return [{ ...first, installAs: selection.as }];
}

async function choose(entries: Entry[], { all, only }: Selection, pick: Picker | undefined): Promise<Entry[]> {
  if (all && only?.length) {
    throw new DotpackError("usage", "--all and --only exclude each other.", { hint: "Pass one." });
  }
  if (only?.length) return unique(only.flatMap(matcher(entries)));
  if (all || entries.length === 1) return entries;
  const outer = entries.filter(({ kind, found }) => kind === "skill" && found.folder === "");
  // A skill's folder may hold further skills. They come along as its files, unless they are laid out as a collection.
  const isInner = ({ kind, path }: Entry) => kind === "skill" && !/(^|\/)skills\//.test(path);
  if (outer.length === 1 && entries.every(isInner)) return outer;
  if (pick) return pick(entries);
  const names = unique(entries.map(({ name }) => name));
  throw new DotpackError("usage", `The source holds ${entries.length} resources, and none was chosen.`, {
    hint: `Pass --all, or --only with names such as ${names.slice(0, 3).join(",")}. --list shows them all.`,
  });
}

/** What a word may stand for. The first of these that matches anything wins. */
const SPELLINGS: ((entry: Entry) => string[])[] = [
  ({ kind, name }) => [name, slugify(name), `${kind}:${name}`],
  ({ path, name, found }) => [
    path,
    `${path}:${name}`,
    found.file,
    `${found.file}:${name}`,
    ...(found.kind === "skill" ? [found.folder, folderOf(found.file)] : []),
  ],
  ({ plugins }) => plugins.flatMap((plugin) => [plugin, `plugin:${plugin}`]),
  ({ found }) => [found.placeName],
];

/** What each word chooses. One that chooses nothing is an error, unless `otherwise` says what it gives. */
export function matcher(entries: readonly Entry[], otherwise?: () => Entry[]): (typed: string) => Entry[] {
  const indexes = SPELLINGS.map((spellingsOf) => {
    const index = new Map<string, Entry[]>();
    for (const entry of entries) {
      for (const word of unique(spellingsOf(entry))) index.get(word)?.push(entry) ?? index.set(word, [entry]);
    }
    return index;
  });
  return (typed) => {
    const word = typed.replace(/^\.\/|\/$/g, "");
    const matches = indexes.map((index) => index.get(word)).find(Boolean) ?? otherwise?.();
    if (matches) return matches;
    const known = unique(entries.flatMap(({ name, plugins }) => [name, ...plugins]));
    throw new DotpackError("not-found", ...unknownChoice("resource", typed, known));
  };
}
