import { existsSync, realpathSync } from "node:fs";
import { type Adapter, findLayout, relocate } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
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
  constructor(private readonly scopes: readonly Session[]) {}

  readonly byName = memoise(
    async (adapter: Adapter, kind: NamedKind) => {
      const folders = this.scopes.flatMap((scope) =>
        (findLayout(adapter, kind)?.places[hostScopeOf(scope)] ?? []).flatMap((path) => {
          const place = locate(scope, relocate(adapter, path, scope.context.env));
          return place && existsSync(place) ? this.read(realpathSync(place), kind, path, scope, adapter) : [];
        }),
      );
      return groupBy((await Promise.all(unique(folders))).flat(), ({ name }) => name);
    },
    ({ id }, kind) => `${id} ${kind}`,
  );

  private readonly read = memoise(readFolder, (folder, kind) => `${kind} ${folder}`);
}

async function readFolder(
  folder: string,
  kind: NamedKind,
  path: string,
  scope: Session,
  adapter: Adapter,
): Promise<Visible[]> {
  // A host follows a link wherever it leads, as a personal scope does.
  const tree = mountPlaces({ ...scope, scope: "personal" }, adapter, [path]);
  const depth = path.replace(/^~\//, "").split("/").length + 2;
  return (await loadPackage(tree, scope.layouts, [kind])).documents
    .filter((found) => kind !== "skill" || found.path.split("/").length === depth)
    .map((found) => ({
      name: nameOf(found),
      description: textOf(found.document.fields.description) ?? "",
      folder,
      file: tree.placeOf?.(found.path) ?? "",
      hash: contentHash(found.document.text),
      isExplicitOnly: isTrue(found.document.fields[EXPLICIT_ONLY_KEY]),
    }));
}
