import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { type Adapter, rulesFolderOf } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { unknownChoice } from "../model/suggest.js";
import { SKILL_FILE } from "../package/source-document.js";

/** Where AGENTS.md goes for one host, or into one skill. */
export interface SyncTarget {
  /** Absent for a skill. */
  adapter?: Adapter;
  /** Takes the text outside every scope. Without one, that text becomes an always-on rule. */
  file?: string;
  /** Takes each scoped section as a rule. */
  rulesFolder?: string;
  /** The user named that folder, and not only the file. */
  areRulesListed?: boolean;
}

/** A host that reads AGENTS.md first has no file of its own to render. */
export function memoryFileOf({ kinds }: Adapter): string | undefined {
  const file = kinds.memory?.memory?.fileToCreate("project");
  return file === SYNC_SOURCE ? undefined : file;
}

export const memoryFilesOf = (hosts: readonly Adapter[]): string[] => hosts.flatMap((host) => memoryFileOf(host) ?? []);

/** Turns the paths that name targets into one target for each host. A rules folder may be spelled with its glob. */
export function resolveTargets(names: readonly string[], adapters: readonly Adapter[]): SyncTarget[] {
  const paths = unique(names.map((name) => name.replace(/\/\*.*$/, "")));
  const skills = paths.filter((path) => `/${path}`.endsWith(`/${SKILL_FILE}`));
  const known = adapters.flatMap((adapter) => [memoryFileOf(adapter) ?? [], rulesFolderOf(adapter) ?? []].flat());
  const stray = paths.find((path) => !known.includes(path) && !skills.includes(path));
  if (stray)
    throw new DotpackError("usage", ...unknownChoice("sync target", stray, [...known, `<folder>/${SKILL_FILE}`]));
  const ofHosts = adapters.flatMap((adapter): SyncTarget[] => {
    const file = paths.find((path) => path === memoryFileOf(adapter));
    const rulesFolder = rulesFolderOf(adapter);
    return file || paths.some((path) => path === rulesFolder) ? [{ adapter, file, rulesFolder }] : [];
  });
  return [...ofHosts, ...skills.map((file) => ({ file }))];
}
