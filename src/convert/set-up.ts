import { globsUnder } from "../formats/globs.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { nestedRuleFolders, readHostFiles } from "../installer/resolve/host-files.js";
import { type Preparation, prepare } from "../installer/resolve/prepare.js";
import type { Adapter } from "../model/adapter.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import type { Kind } from "../model/kind.js";
import type { Resource } from "../model/resource.js";
import { findSubproject } from "../package/place-names.js";
import type { InstallRoot } from "../session/install-root.js";
import { foundWithMentionsMoved, type Moves, resourceWithMentionsMoved } from "../translator/references.js";
import { memoryFilesRead, readHostMemory } from "./host-memory.js";
import { readSettings } from "./host-settings.js";
import { readNeutralFile } from "./neutral-file.js";

/** Everything that one host has in a scope, or that a neutral file holds. */
export interface SetUp {
  /** With `moves`, mentions of those paths are updated first. */
  read(moves?: Moves["paths"]): Promise<{ resources: Resource[]; preparation: Preparation }>;
  sourceMemory: string[];
}

export async function readSetUp(
  installRoot: InstallRoot,
  host: Adapter,
  adapters: readonly Adapter[],
  kinds: readonly Kind[],
): Promise<SetUp> {
  const staged = new StagedChanges(installRoot, new Set());
  const { tree, found, diagnostics } = await readHostFiles(
    installRoot,
    host,
    adapters,
    kinds,
    nestedRuleFolders(installRoot, host),
  );
  const memories = kinds.includes("memory") ? readHostMemory(staged, host) : [];
  const { leftBehind, isOff } = readSettings(staged, host);
  return {
    sourceMemory: memoryFilesRead(staged, host),
    async read(paths = new Map()) {
      const moves = { paths, exists: (path: string) => staged.installRoot.scope !== "personal" && staged.exists(path) };
      const preparation = await prepare(
        found.map((one) => foundWithMentionsMoved(one, moves)),
        tree,
        installRoot,
        adapters,
      );
      const all = preparation.prepared.map(({ resource }) => resource);
      const off = all.filter((one) => one.kind === "skill" && isOff(one));
      preparation.diagnostics.unshift(...diagnostics, ...leftBehind, ...off.map(switchedOff));
      const others = all.filter((one) => !off.includes(one)).map((one) => inItsSetting(one, isOff(one)));
      return {
        resources: [...memories, ...others].map((resource) => resourceWithMentionsMoved(resource, moves)),
        preparation,
      };
    },
  };
}

const switchedOff = ({ source }: Resource): Diagnostic =>
  fileDiagnostic("unexplored", "warning", source.path, { message: "The settings switch it off, so it is left out." });

/** What a resource's own file does not say: that the settings switch it off, or that it holds only for its subfolder. */
function inItsSetting(resource: Resource, isOff: boolean): Resource {
  if (resource.kind === "mcp-server") return { ...resource, disabled: resource.disabled || isOff };
  const folder = findSubproject(resource.source.path);
  if (resource.kind !== "rule" || !folder || !["always", "glob"].includes(resource.activation)) return resource;
  const globs = globsUnder(folder, resource.activation === "glob" ? resource.globs : []);
  return { ...resource, activation: "glob", globs, source: { ...resource.source, dialect: "" } };
}

export function storedSetUp(file: string, adapters: readonly Adapter[], kinds: readonly Kind[]): SetUp {
  const resources = readNeutralFile(file, adapters).filter(({ kind }) => kinds.includes(kind));
  return {
    sourceMemory: [],
    read: async () => ({ resources, preparation: { prepared: [], rejected: [], diagnostics: [] } }),
  };
}
