import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { findConflictLines } from "../formats/merge-conflicts.js";
import type { LockRecord } from "../installer/lock/lockfile.js";
import { withdraw } from "../installer/plan/decide.js";
import { planChanges, type Transaction } from "../installer/plan/plan.js";
import { planRequests } from "../installer/plan/plan-requests.js";
import type { InstallPolicy } from "../installer/plan/policy.js";
import { describeSource } from "../installer/resolve/locked-source.js";
import { loadSource, prepareAll } from "../installer/resolve/prepare.js";
import { PrivateFiles } from "../installer/resolve/private-files.js";
import { joinRequests, type Requests } from "../installer/resolve/request.js";
import type { Adapter } from "../model/adapter.js";
import { abridge } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { toFileKind } from "../package/host-layouts.js";
import { nameOf, type SourceDocument } from "../package/source-document.js";
import { CONFIG_FILE } from "../session/project-config.js";
import type { Session } from "../session/session.js";
import { openPath } from "../sources/open-source.js";

export interface OwnResources extends Requests {
  /** Undefined when none is named, or it cannot be read. */
  folder?: string;
  /** The files in which resources, or imports of them, were found. */
  files: ReadonlySet<string>;
}

/** The resources in the folder that `dotpack.yaml` names. With no folder named there are none. */
export async function requestOwnResources(session: Session, hosts: readonly Adapter[]): Promise<OwnResources> {
  const folder = session.config.sync?.resources;
  const none = { ...joinRequests(), files: new Set<string>() };
  if (folder === undefined) return none;
  if (!statSync(join(session.root, folder), { throwIfNoEntry: false })) {
    const message = `sync.resources names ${folder}, which does not exist.`;
    const hint = "Name the folder that holds the project's resources, or take the setting out.";
    return { ...none, diagnostics: [fileDiagnostic("unreadable", "error", CONFIG_FILE, { message, hint })] };
  }
  const source = await loadSource(session, openPath(`./${folder}`, { ...session.context, cwd: session.root }, {}));
  const conflicts = new Map(source.documents.flatMap((found) => findConflict(found).map((fault) => [found, fault])));
  const rejected = [...conflicts].map(([found, fault]) => ({
    kind: found.kind,
    name: nameOf(found),
    reason: fault.message,
    errors: [fault],
  }));
  const sound = source.documents.filter((found) => !conflicts.has(found));
  const own = joinRequests(await prepareAll(session, source, hosts, sound), { rejected });
  return {
    ...own,
    folder,
    files: new Set([...source.documents, ...source.pointers].map(({ file }) => posix.normalize(file))),
    requests: own.requests.map((request) => ({ ...request, managedBy: "sync" })),
  };
}

function findConflict({ file, document }: SourceDocument): Diagnostic[] {
  const [first] = findConflictLines(document.text).filter(({ isCode }) => !isCode);
  const remark = { message: "It holds an unresolved merge conflict.", hint: "Keep one side, and remove the markers." };
  return first ? [{ ...fileDiagnostic("conflict-marker", "error", file, remark), line: first.line }] : [];
}

/**
 * Installs each resource, and withdraws what was deleted from the folder.
 * @param isExact Also withdraws from hosts that are not among `policy.hosts`.
 */
export async function planOwnResources(
  transaction: Transaction,
  own: OwnResources,
  policy: InstallPolicy,
  isExact: boolean,
) {
  const { records } = transaction;
  const wanted = new Map(own.requests.map((request) => [request.resource.urn, request]));
  const recorded = Object.entries(records).filter(([, { managedBy }]) => managedBy === "sync");
  const broken = new Set(own.rejected.flatMap(({ errors = [] }) => errors.map(({ file }) => file)));
  // Another folder is the old one under a new name if it holds some of the same resources.
  const isSameFolder = ({ source }: LockRecord) =>
    source.location === own.folder || recorded.some(([urn]) => wanted.has(urn));
  const held: LockRecord[] = [];
  const withdrawals = recorded.flatMap(([urn, record]) => {
    if (!wanted.has(urn) && broken.has(describeSource(record.source))) return [];
    if (!wanted.has(urn) && !(isSameFolder(record) && wasDeleted(transaction, own, record))) {
      held.push(record);
      return [];
    }
    // A resource that moved within the folder is still the same one.
    const moved = { ...record, source: wanted.get(urn)?.source ?? record.source };
    records[urn] = moved;
    const stays = (host: string) => wanted.has(urn) && (!isExact || policy.hosts.some(({ id }) => id === host));
    const leaving = Object.keys(record.hosts).filter((host) => !stays(host));
    return leaving.length > 0 ? [withdraw(moved, leaving)] : [];
  });
  const withdrawn = planChanges(transaction, "lock", withdrawals, policy);
  const { outcomes, translations } = await planRequests(transaction, own.requests, policy);
  // This very run renders what goes into AGENTS.md.
  for (const one of translations.flatMap(({ hosts }) => hosts))
    one.losses = one.losses.filter(({ field }) => field !== "sync");
  return { outcomes, translations, withdrawn, faults: describeHeld(held) };
}

/** A file that is still there, and in which nothing is found any more, is broken or out of the setting's reach. */
function wasDeleted({ staged }: Transaction, { folder, files }: OwnResources, { kind, source }: LockRecord): boolean {
  const file = describeSource(source);
  if (!staged.exists(file) || files.has(file)) return true;
  if (!`${file}/`.startsWith(`${folder}/`)) return false;
  const isEmptied =
    toFileKind(kind) === "config" && !/\b(command|url|bash|prompt)\b/.test(staged.lenientText(file) ?? "url");
  return isEmptied || PrivateFiles.of(staged).isPrivate(file);
}

function describeHeld(held: readonly LockRecord[]): Diagnostic[] {
  const [first] = held;
  if (!first) return [];
  const names = held.map(({ kind, name }) => `${kind} ${name}`);
  const message = `sync no longer finds the ${abridge(names, 6)}. The hosts keep their copies.`;
  const hint = `Mend this file or sync.resources. To withdraw one: dotpack remove ${first.name}`;
  return [fileDiagnostic("unreadable", "error", describeSource(first.source), { message, hint })];
}
