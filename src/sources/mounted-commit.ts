// A commit together with those of its submodules that are asked for. The commit pins each of them.
import { compareText, groupBy } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { under } from "./file-tree.js";
import type { GitEntry, GitObjects } from "./git-objects.js";
import { withoutCredentials } from "./source-spec.js";
import { locateSubmodule, readSubmodules } from "./submodules.js";

export const SUBMODULE = "160000";
const MOST_SUBMODULES = 50;

/** A submodule that could not be fetched has a `problem`. */
export type MountedEntry = GitEntry & { problem?: DotpackError };

interface Part {
  url: string;
  objects: GitObjects;
  /** Where it lies in the whole. */
  folder: string;
}

export class MountedCommit {
  hasSubmodules = false;
  private mounted = 0;
  /** For each blob of a submodule, the repository that holds it. */
  private readonly holders = new Map<string, GitObjects>();
  private readonly parents = new Map<string, Part & { modules?: string }>();

  /** `open` throws where a repository cannot or may not be fetched. */
  constructor(
    private readonly url: string,
    private readonly objects: GitObjects,
    private readonly open: (url: string, commit: string) => Promise<GitObjects>,
  ) {}

  async list(): Promise<MountedEntry[]> {
    const entries = await this.listPart({ url: this.url, objects: this.objects, folder: "" });
    return entries.sort((a, b) => compareText(a.path, b.path));
  }

  private async listPart(part: Part): Promise<GitEntry[]> {
    const own = await part.objects.list();
    const modules = own.find(({ path }) => path === ".gitmodules")?.id;
    const entries = part.folder ? own.map((entry) => ({ ...entry, path: under(part.folder, entry.path) })) : own;
    for (const { path, mode, id } of entries) {
      if (mode === SUBMODULE) this.parents.set(path, { ...part, modules });
      else if (part.folder) this.holders.set(id, part.objects);
    }
    this.hasSubmodules = this.parents.size > 0;
    return entries;
  }

  /** The entries that take a submodule's place. One that cannot be had stays, with the cause. */
  async mount(entry: GitEntry): Promise<MountedEntry[]> {
    const { url: parent, folder, modules = "" } = this.parents.get(entry.path) ?? { url: "", folder: "" };
    try {
      if (++this.mounted > MOST_SUBMODULES)
        throw new DotpackError("limit", `The source has more than the limit of ${MOST_SUBMODULES}.`);
      const text = modules ? (await this.read([modules])).get(modules)?.toString() : "";
      const written = readSubmodules(text ?? "").get(entry.path.slice(under(folder, "").length));
      if (written === undefined) throw new DotpackError("not-found", ".gitmodules has no address for it.");
      const url = locateSubmodule(written, parent);
      return await this.listPart({ url, objects: await this.open(url, entry.id), folder: entry.path });
    } catch (error) {
      if (!(error instanceof DotpackError) || error.code === "interrupted") throw error;
      const message = withoutCredentials(`${entry.path} is a submodule whose files cannot be had. ${error.message}`);
      const hint = "Install from the submodule's own repository, or from a checkout that includes it.";
      return [{ ...entry, problem: new DotpackError("unreadable", message, { hint }) }];
    }
  }

  async read(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    for (const [objects, own] of groupBy(ids, (id) => this.holders.get(id) ?? this.objects))
      for (const [id, bytes] of await objects.read(own)) blobs.set(id, bytes);
    return blobs;
  }
}
