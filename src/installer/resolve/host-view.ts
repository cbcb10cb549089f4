import { existsSync, realpathSync } from "node:fs";
import { type Adapter, findLayout, relocate } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
import { systemCodeOf } from "../../model/error.js";
import { isTrue, textOf } from "../../model/fields.js";
import { contentHash } from "../../model/hash.js";
import { memoise } from "../../model/memoise.js";
import { loadPackage } from "../../package/load.js";
import { nameOf } from "../../package/source-document.js";
import { hostScopeOf, locate } from "../../session/install-root.js";
import type { Session } from "../../session/session.js";
import { EXPLICIT_ONLY_KEY } from "../../translator/skill.js";
import { mountPlaces } from "./host-files.js";

export type NamedKind = "skill" | "agent" | "command";

/** A resource in a host's folder, whoever put it there. */
export interface Visible {
  name: string;
  description: string;
  /** The host's folder that it is in. */
  folder: string;
  file: string;
  hash: string;
  isExplicitOnly: boolean;
}

/** Lists what hosts see across scopes. Each folder is read once, however many hosts read it. */
export class HostView {
  private readonly folders = new Map<string, Promise<Visible[]>>();

  constructor(private readonly scopes: readonly Session[]) {}

  readonly byName = memoise((adapter: Adapter) =>
    memoise(async (kind: NamedKind) => {
      const folders = this.scopes.flatMap((scope) =>
        (findLayout(adapter, kind)?.places[hostScopeOf(scope)] ?? []).map((path) =>
          this.read(scope, adapter, kind, path),
        ),
      );
      return groupBy((await Promise.all(unique(folders))).flat(), ({ name }) => name);
    }),
  );

  private read(scope: Session, adapter: Adapter, kind: NamedKind, path: string): Promise<Visible[]> {
    const place = locate(scope, relocate(adapter, path, scope.context.env));
    const folder = place && existsSync(place) ? realpathSync(place) : "";
    const load = async () => {
      // A host follows a link wherever it leads, as a personal scope does.
      const tree = mountPlaces({ ...scope, scope: "personal" }, adapter, [path]);
      const depth = path.replace(/^~\//, "").split("/").length + 2;
      const { documents } = await loadPackage(tree, scope.layouts, [kind]);
      return documents
        .filter((found) => kind !== "skill" || found.path.split("/").length === depth)
        .map((found) => ({
          name: nameOf(found),
          description: textOf(found.document.fields.description) ?? "",
          folder,
          file: tree.placeOf?.(found.path) ?? "",
          hash: contentHash(found.document.text),
          isExplicitOnly: isTrue(found.document.fields[EXPLICIT_ONLY_KEY]),
        }));
    };
    const key = `${kind} ${folder}`;
    // What cannot be read here, a host cannot read either.
    const orNothing = (error: unknown) => (systemCodeOf(error) ? [] : Promise.reject(error));
    if (!this.folders.has(key)) this.folders.set(key, folder ? load().catch(orNothing) : Promise.resolve([]));
    return this.folders.get(key) as Promise<Visible[]>;
  }
}
