import { type Adapter, findLayout, type KindLayout } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { KINDS, type Kind } from "../model/kind.js";
import { memoise } from "../model/memoise.js";
import { manifestNamesOf } from "../model/plugin-format.js";
import { fileNameOf, folderOf } from "../sources/file-tree.js";

/** `config` is a file that may hold hooks, MCP servers or both. */
export type FileKind = Exclude<Kind, "hook" | "mcp-server"> | "config";

export const toFileKind = (kind: Kind): FileKind => (kind === "hook" || kind === "mcp-server" ? "config" : kind);

/** A folder or file in which a host keeps one kind. It is known at any depth of a source. */
export interface HostPlace extends Pick<KindLayout, "endings" | "format"> {
  host: string;
  kind: FileKind;
  path: string;
}

/** What the hosts' tables say of where resources lie, arranged for looking paths up. */
export class HostLayouts {
  /** The longest first. */
  private readonly places: HostPlace[];
  private readonly marks: { kind: FileKind; ending: string }[];
  private readonly excluded: string[];
  private readonly manifests: string[];
  private readonly sharedFolders: string[];
  private readonly dialectFolders: string[];

  constructor(readonly adapters: readonly Adapter[]) {
    const layouts = adapters.flatMap((adapter) =>
      KINDS.flatMap((kind) =>
        [findLayout(adapter, kind) ?? []]
          .flat()
          .map((layout) => ({ ...layout, host: adapter.id, kind: toFileKind(kind) })),
      ),
    );
    this.places = layouts
      .flatMap(({ places, ...place }) =>
        unique([...places.project, ...places.personal].map(withoutHome)).map((path) => ({ ...place, path })),
      )
      .sort((a, b) => b.path.length - a.path.length);
    this.marks = layouts.flatMap(({ kind, marks = [] }) => marks.map((ending) => ({ kind, ending })));
    this.excluded = unique(layouts.flatMap(({ excluded = [] }) => excluded.map((path) => `/${withoutHome(path)}/`)));
    this.manifests = adapters.flatMap(({ pluginFormat }) => manifestNamesOf(pluginFormat));
    this.sharedFolders = adapters.flatMap(({ sharedFolders = [] }) => sharedFolders);
    this.dialectFolders = adapters.flatMap(({ dialectFolders = [] }) => dialectFolders);
  }

  /** The hosts' places that hold this file. One with only a kind's name, such as `agents`, could be anyone's. */
  placesAround(path: string): HostPlace[] {
    const whole = `/${path}/`;
    const holds = ({ path: place, endings }: HostPlace) =>
      path.includes(place) &&
      !/^((sub)?agents|commands|rules|skills|hooks)$/.test(place) &&
      whole.includes(`/${place}/`) &&
      (endings?.some((one) => path.endsWith(one)) ?? true);
    return this.places.filter(holds).filter((place, _, [longest]) => place.path === longest?.path);
  }

  /** The kinds for which some host has a folder or file of this name. */
  readonly kindsNamed = memoise((name: string): FileKind[] =>
    unique(this.places.filter(({ path }) => fileNameOf(path) === name).map(({ kind }) => kind)),
  );

  markOn(name: string): { kind: FileKind; ending: string } | undefined {
    return this.marks.find(({ ending }) => name.toLowerCase().endsWith(ending));
  }

  isExcluded(path: string): boolean {
    return this.excluded.some((folder) => `/${path}`.includes(folder));
  }

  /** The folder that a manifest describes. Hosts that have no table name their manifests in the same two ways. */
  folderOfManifest(path: string): string | undefined {
    if (!path.endsWith(".json")) return undefined;
    const known = this.manifests.find((name) => `/${path}`.endsWith(`/${name}`));
    const name = known ?? /(?<=^|\/)(\.[a-z]+-plugin\/(plugin|marketplace)|[a-z]+-extension)\.json$/.exec(path)?.[0];
    return name && folderOf(path.slice(0, -name.length));
  }

  /** A host's own folder. Any dot-folder may be that of a host without a table. */
  isHostFolder(name = ""): boolean {
    return (/^\.[a-z]/.test(name) || this.dialectFolders.includes(name)) && !this.isSharedFolder(name);
  }

  isSharedFolder(name: string): boolean {
    return this.sharedFolders.includes(name);
  }
}

const withoutHome = (path: string): string => path.replace(/^~\/(\.config\/)?/, "");
