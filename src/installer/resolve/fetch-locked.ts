import type { Adapter } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
import { DotpackError } from "../../model/error.js";
import { urnOf } from "../../model/kind.js";
import { slugify } from "../../model/name.js";
import { type Catalog, loadPackage } from "../../package/load.js";
import { commandFor, type InstallRoot } from "../../session/install-root.js";
import type { OpenOptions } from "../../sources/open-source.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { Request } from "../plan/decide.js";
import { describeSource, openLocked, toLockedSource } from "./locked-source.js";
import type { Chosen } from "./prepare.js";
import { wishesFor } from "./requests.js";

export interface Fetched {
  requests: Request[];
  /** The records whose source could not be had or no longer gives them, with the cause and the next step. */
  failures: { record: LockRecord; reason: string }[];
}

export interface ReopenOptions extends OpenOptions {
  at: "recorded" | "newest";
  adapters: readonly Adapter[];
}

/** The cause and next step of an expected failure. An interruption or a bug goes on up. */
export function explainFailure(error: unknown): string {
  if (!(error instanceof DotpackError) || error.code === "interrupted") throw error;
  return [error.message, error.hint].filter(Boolean).join(error.message.includes("\n") ? "\n" : " ");
}

/** Reads recorded resources from their sources again, each source once. One that fails does not stop the others. */
export async function fetchLocked(
  installRoot: InstallRoot,
  records: readonly LockRecord[],
  options: ReopenOptions,
): Promise<Fetched> {
  const keyOf = ({ source }: LockRecord) =>
    JSON.stringify(
      source.type === "git"
        ? [source.location, source.subpath, source.ref, options.at === "recorded" && source.commit]
        : source.location,
    );
  const groups: Fetched[] = [];
  for (const group of groupBy(records, keyOf).values()) {
    const failAll = (reason: string) => ({ requests: [], failures: group.map((record) => ({ record, reason })) });
    groups.push(await fetchOne(installRoot, group, options).catch((error) => failAll(explainFailure(error))));
  }
  return { requests: groups.flatMap(({ requests }) => requests), failures: groups.flatMap(({ failures }) => failures) };
}

async function fetchOne(
  installRoot: InstallRoot,
  records: readonly LockRecord[],
  options: ReopenOptions,
): Promise<Fetched> {
  const { at, adapters } = options;
  const opened = await openLocked(installRoot, (records[0] as LockRecord).source, at, options);
  const { entries } = await loadPackage(opened.tree, adapters, unique(records.map(({ kind }) => kind)));
  const find = finder(entries, (path) => toLockedSource(installRoot, opened.origin, path).path);
  const chosen = records.flatMap((record): Chosen[] => {
    const found = find(record)?.found;
    return found ? [{ ...found, installAs: record.name }] : [];
  });
  const { requests, preparation } = await wishesFor(chosen, opened, installRoot, adapters);
  const ready = new Set(requests.map(({ resource }) => resource.urn));
  const faults = new Map(preparation.rejected.map(({ kind, name, errors }) => [urnOf(kind, name), errors[0]]));
  const failures = records.flatMap((record) => {
    const { kind, name, source } = record;
    if (ready.has(urnOf(kind, name))) return [];
    const fault = faults.get(urnOf(kind, name));
    const gone = `${describeSource(source)} no longer holds it. Run: ${commandFor(installRoot, `remove ${kind}:${name}`)}`;
    return [{ record, reason: fault ? `${fault.file}: ${fault.message} ${fault.hint}` : gone }];
  });
  return { requests, failures };
}

/** By its file and its name there; else by its file alone, or by its name alone if it has moved. */
function finder(entries: Catalog["entries"], lockedPathOf: (path: string) => string) {
  const byPath = groupBy(entries, ({ kind, path }) => `${kind} ${lockedPathOf(path)}`);
  const byName = groupBy(entries, ({ kind, name }) => `${kind} ${name}`);
  const theOnly = (matches: Catalog["entries"] = []) => (matches.length === 1 ? matches[0] : undefined);
  return ({ kind, name, originalName = name, source }: LockRecord) => {
    const inFile = byPath.get(`${kind} ${source.path}`) ?? [];
    return (
      inFile.find((entry) => entry.name === originalName) ??
      inFile.find((entry) => slugify(entry.name) === originalName) ??
      // Another server in the same file is another server.
      (kind === "mcp-server" ? undefined : theOnly(inFile)) ??
      theOnly(byName.get(`${kind} ${originalName}`))
    );
  };
}
