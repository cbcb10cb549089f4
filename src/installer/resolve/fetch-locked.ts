import { groupBy, unique } from "../../model/collections.js";
import { urnOf } from "../../model/kind.js";
import { slugify } from "../../model/name.js";
import { type Chosen, type Entry, listResources } from "../../package/select.js";
import { commandFor } from "../../session/install-root.js";
import type { Session } from "../../session/session.js";
import type { OpenedSource } from "../../sources/open-source.js";
import { listOwnPlaces } from "../apply/transaction.js";
import type { Lock, LockRecord } from "../lock/lockfile.js";
import { describeSource, openLocked, toLockedSource } from "./locked-source.js";
import { loadSource, prepare } from "./prepare.js";
import { explainFailure, joinRequests, type Rejected, type Requests } from "./request.js";

/** Reads recorded resources from their sources again, each source once. One that fails does not stop the others. */
export async function fetchLocked(
  session: Session,
  lock: Lock,
  records: readonly LockRecord[],
  at: "recorded" | "newest",
): Promise<Requests> {
  const keyOf = ({ source }: LockRecord) =>
    JSON.stringify(
      source.type === "git"
        ? [source.location, source.subpath, source.ref, at === "recorded" && source.commit]
        : source.location,
    );
  const exclude = listOwnPlaces(session, lock);
  const all: Partial<Requests>[] = [];
  for (const group of groupBy(records, keyOf).values()) {
    try {
      all.push(
        await findAgain(
          session,
          group,
          await openLocked(session, (group[0] as LockRecord).source, at, { ...session, exclude }),
        ),
      );
    } catch (error) {
      all.push({ rejected: group.map((record) => rejectRecord(record, explainFailure(error))) });
    }
  }
  return joinRequests(...all);
}

const rejectRecord = ({ kind, name, hosts }: LockRecord, reason: string): Rejected => ({
  kind,
  name,
  reason,
  hosts: Object.keys(hosts),
});

async function findAgain(session: Session, records: readonly LockRecord[], opened: OpenedSource): Promise<Requests> {
  const source = await loadSource(session, opened, unique(records.map(({ kind }) => kind)));
  const find = finder(listResources(source), (path) => toLockedSource(session, opened.origin, path).path);
  const chosen = records.flatMap((record): Chosen[] => {
    const found = find(record)?.found;
    return found ? [{ ...found, installAs: record.name }] : [];
  });
  const { requests, rejected } = await prepare(session, source, chosen);
  const ready = new Set(requests.map(({ resource }) => resource.urn));
  const faults = new Map(rejected.map(({ kind, name, errors }) => [urnOf(kind, name), errors?.[0]]));
  const failures = records.flatMap((record) => {
    const { kind, name } = record;
    if (ready.has(urnOf(kind, name))) return [];
    const fault = faults.get(urnOf(kind, name));
    const gone = `${describeSource(record.source)} no longer holds it. Run: ${commandFor(session, `remove ${kind}:${name}`)}`;
    return rejectRecord(record, fault ? `${fault.file}: ${fault.message} ${fault.hint}` : gone);
  });
  const byUrn = new Map(records.map((record) => [urnOf(record.kind, record.name), record]));
  return {
    requests: requests.map((one) => ({ ...one, locked: byUrn.get(one.resource.urn) })),
    rejected: failures,
    diagnostics: [],
  };
}

/** By its file and its name there; else by its file alone, or by its name alone if it has moved. */
function finder(entries: Entry[], lockedPathOf: (path: string) => string) {
  const byPath = groupBy(entries, ({ kind, path }) => `${kind} ${lockedPathOf(path)}`);
  const byName = groupBy(entries, ({ kind, name }) => `${kind} ${name}`);
  const theOnly = (matches: Entry[] = []) => (matches.length === 1 ? matches[0] : undefined);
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

export const rejectUnknownHosts = ({ adapters }: Session, records: readonly LockRecord[]): Rejected[] =>
  records.flatMap((record) => {
    const hosts = Object.keys(record.hosts).filter((host) => !adapters.some(({ id }) => id === host));
    return hosts.length > 0
      ? { ...rejectRecord(record, `Its host "${hosts[0]}" is not known here. Add its plugin.`), hosts }
      : [];
  });
