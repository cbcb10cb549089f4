import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { relocate, supportOf } from "../../adapters/index.js";
import { readIfPresent } from "../../formats/own-file.js";
import { readDocument } from "../../formats/read-document.js";
import type { Adapter } from "../../model/adapter.js";
import { systemCodeOf } from "../../model/error.js";
import { isTrue, textOf } from "../../model/fields.js";
import { contentHash } from "../../model/hash.js";
import { toPosix } from "../../model/paths.js";
import { type InstallRoot, locate } from "../../session/install-root.js";
import { EXPLICIT_ONLY_KEY } from "../../translator/skill.js";
import { hostScopeOf } from "../plan/confinement.js";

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
  private readonly folders = new Map<string, Visible[]>();

  constructor(private readonly sites: readonly InstallRoot[]) {}

  of(adapter: Adapter, kind: NamedKind): Visible[] {
    const places = this.sites.flatMap((installRoot) =>
      (supportOf(adapter, kind)?.locations[hostScopeOf(installRoot)] ?? []).flatMap(
        (path) => locate(installRoot, relocate(adapter, path, installRoot.context.env)) ?? [],
      ),
    );
    return [...new Set(places.flatMap((place) => orNothing(() => [realpathSync(place)])))].flatMap((folder) => {
      const key = `${kind} ${folder}`;
      if (!this.folders.has(key))
        this.folders.set(
          key,
          orNothing(() => resourcesIn(folder, kind)),
        );
      return this.folders.get(key) ?? [];
    });
  }
}

/** What cannot be read here, a host cannot read either. */
function orNothing<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    if (systemCodeOf(error)) return [];
    throw error;
  }
}

function resourcesIn(folder: string, kind: NamedKind): Visible[] {
  const paths =
    kind === "skill"
      ? readdirSync(folder).map((name) => `${name}/SKILL.md`)
      : readdirSync(folder, { recursive: true, encoding: "utf8" })
          .map(toPosix)
          .filter((path) => /\.(md|toml)$/.test(path));
  return paths.flatMap((path) =>
    orNothing((): Visible[] => {
      const bytes = statSync(join(folder, path)).isFile() && readIfPresent(join(folder, path));
      if (!bytes) return [];
      const { fields } = readDocument(path, bytes);
      const placeName = path.replace(/\/SKILL\.md$|(\.agent|\.prompt)?\.\w+$/, "");
      const name = (kind !== "command" && textOf(fields.name)) || placeName;
      const isExplicitOnly = isTrue(fields[EXPLICIT_ONLY_KEY]);
      return [
        {
          name,
          description: textOf(fields.description) ?? "",
          folder,
          file: join(folder, path),
          hash: contentHash(bytes),
          isExplicitOnly,
        },
      ];
    }),
  );
}
