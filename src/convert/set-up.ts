import { globsUnder } from "../formats/globs.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { loadHostFiles, nestedRuleFolders } from "../installer/resolve/host-files.js";
import { prepare } from "../installer/resolve/prepare.js";
import type { Request, Requests } from "../installer/resolve/request.js";
import type { Adapter } from "../model/adapter.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import type { Kind } from "../model/kind.js";
import type { Resource } from "../model/resource.js";
import { findSubproject } from "../package/place-names.js";
import type { Session } from "../session/session.js";

import { memoryFilesRead, readHostMemory } from "./host-memory.js";
import { readSettings } from "./host-settings.js";

/** Everything that one host has in a scope, or that a neutral file holds. */
export interface SetUp extends Requests {
  sourceMemory: string[];
}

/** For a resource that was not read from a file of its own. */
export const toRequest = (resource: Resource): Request => ({
  resource,
  source: { type: "local", location: ".", path: resource.source.path },
  sourceFiles: [],
  diagnostics: [],
});

export async function readSetUp(session: Session, host: Adapter, kinds: readonly Kind[]): Promise<SetUp> {
  const staged = new StagedChanges(session);
  const source = await loadHostFiles(session, host, kinds, nestedRuleFolders(session, host));
  const sourceMemory = memoryFilesRead(session, staged, host);
  const memories = kinds.includes("memory") ? readHostMemory(staged, host, sourceMemory) : [];
  const { leftBehind, isOff } = readSettings(staged, host);
  const { requests, rejected } = await prepare(session, source, source.documents);
  const off = requests.filter(({ resource }) => resource.kind === "skill" && isOff(resource));
  const others = requests
    .filter((one) => !off.includes(one))
    .map((one) => ({ ...one, resource: inItsSetting(one.resource, isOff(one.resource)) }));
  return {
    sourceMemory,
    requests: [...memories.map(toRequest), ...others],
    rejected,
    diagnostics: [...source.diagnostics, ...leftBehind, ...off.map(({ resource }) => switchedOff(resource))],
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
