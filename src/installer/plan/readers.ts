import { sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Adapter, findLayout, type KindSupport, relocate, usualHosts } from "../../model/adapter.js";
import { textOf } from "../../model/fields.js";
import { lossIf } from "../../model/loss.js";
import { memoise } from "../../model/memoise.js";
import type { FileOutput, Output } from "../../model/output.js";
import type { Resource } from "../../model/resource.js";
import { SKILL_FILE } from "../../package/source-document.js";
import { hostScopeOf } from "../../session/install-root.js";
import { fileNameOf, folderOf } from "../../sources/file-tree.js";
import { skillNameOf } from "../../translator/as-skill.js";
import { type Destination, type HostTranslation, targetFor } from "../../translator/emit.js";
import { documentOf } from "../../translator/grants.js";
import { EXPLICIT_ONLY_KEY, isExplicitOnly, withExplicitKey } from "../../translator/skill.js";
import { isCompanion } from "../link/package-folder.js";
import type { LockedOutput } from "../lock/locked-output.js";
import type { LockRecord } from "../lock/lockfile.js";
import { lockOutput } from "../outputs/on-disk.js";
import type { Transaction } from "./plan.js";

const KINDS_IN_FILES = ["skill", "agent", "command", "rule"] as const;

export interface Reader {
  adapter: Adapter;
  kind: (typeof KINDS_IN_FILES)[number];
  support: Pick<KindSupport<"skill">, "grants" | "prefersOwnCopy" | "isHiddenFromModel" | "hideFromModel">;
}

const foldersByRun = new WeakMap<Transaction, (adapter: Adapter) => { place: string; reader: Reader }[]>();

/** A host's folders as they lie on the disk, where one may be a link to another. */
function foldersIn(transaction: Transaction) {
  const { session, staged } = transaction;
  const scope = hostScopeOf(session);
  const foldersOf = (adapter: Adapter, kind: Reader["kind"], support = adapter.kinds[kind]) =>
    [...(findLayout(adapter, kind)?.places[scope] ?? []), ...(support?.borrowedFolders?.[scope] ?? [])]
      .map((path) => staged.placeOf(relocate(adapter, path, session.context.env), true))
      .map((place) => ({ place, reader: { adapter, kind, support: support ?? {} } }));
  const folders =
    foldersByRun.get(transaction) ??
    memoise((adapter: Adapter) => KINDS_IN_FILES.flatMap((kind) => foldersOf(adapter, kind)));
  foldersByRun.set(transaction, folders);
  return folders;
}

/** The skills-only hosts all treat a file alike, so the first in whose folder it lies stands for them. */
function likelyReaders({ session }: Transaction, path: string): Adapter[] {
  const isHolder = ({ skillsOnly, kinds }: Adapter) =>
    skillsOnly && kinds.skill?.locations[hostScopeOf(session)].some((folder) => path.startsWith(folder));
  return usualHosts(session.adapters, [session.adapters.find(isHolder) ?? []].flat());
}

/** The hosts that load the file at this path, whichever of them it was written for. */
export function readersOf(transaction: Transaction, path: string, among = likelyReaders(transaction, path)): Reader[] {
  const isSkill = fileNameOf(path).toUpperCase() === SKILL_FILE.toUpperCase();
  const place = transaction.staged.placeOf(path);
  const foldersOf = foldersIn(transaction);
  return among
    .flatMap((adapter) => foldersOf(adapter))
    .filter((folder) => place.startsWith(folder.place + sep) && (isSkill || folder.reader.kind !== "skill"))
    .map(({ reader }) => reader);
}

/** The files that a host loads as a resource, and not those that only travel with one. */
export function promptFiles({ kind }: Resource, outputs: readonly Output[]): FileOutput[] {
  const files = outputs.filter((output): output is FileOutput => output.type === "file" && !isCompanion(output));
  const isPrompt = ({ path }: Output) =>
    files.length === 1 || fileNameOf(path).toUpperCase() === SKILL_FILE.toUpperCase();
  return KINDS_IN_FILES.some((one) => one === kind) ? files.filter(isPrompt) : [];
}

/**
 * Judges each copy by the other hosts of the run that read its folder. Where one of them would miss a limit, the
 * resource is switched off there if it can be, and else the copy itself has that loss.
 */
export function judgeByReaders(
  transaction: Transaction,
  resource: Resource,
  translated: readonly HostTranslation[],
  destination: Destination,
  recorded: LockRecord | undefined,
): HostTranslation[] {
  const all = translated.map((one) => ({ ...one, outputs: [...one.outputs], losses: [...one.losses] }));
  const chosen = transaction.session.adapters.filter(({ id }) => all.some(({ host }) => host === id));
  const othersReading = (path: string, host?: string) =>
    readersOf(transaction, path, chosen).flatMap((reader) => {
      const own = all.find((one) => one.host === reader.adapter.id && one.host !== host);
      return own ? [{ ...reader, own }] : [];
    });
  const isRecorded = ({ host }: HostTranslation, output: Output) => isAmong(recorded?.hosts[host] ?? [], output);
  /** Gives a host's copy this output, if it need not be recorded or is. */
  const add = (copy: HostTranslation, output: Output | undefined, mustBeRecorded = false): boolean => {
    if (!output || copy.refusal || (mustBeRecorded && !isRecorded(copy, output))) return false;
    const isOther = (one: Output) => (one.type === "file" ? one.path !== output.path : !isDeepStrictEqual(one, output));
    copy.outputs = [...copy.outputs.filter(isOther), output];
    return true;
  };
  const switchFor = (adapter: Adapter | undefined, name: string): Output | undefined => {
    const entry = adapter?.kinds.skill?.hideFromModel?.(name, targetFor(adapter, destination));
    return adapter && entry && { ...entry, path: relocate(adapter, entry.path, destination.env) };
  };

  for (const copy of all.length > 1 ? all.filter(({ refusal }) => !refusal) : []) {
    for (const file of promptFiles(resource, copy.outputs)) {
      for (const { adapter, kind, support, own } of othersReading(file.path, copy.host)) {
        const lost = own.losses.filter(({ grade }) => grade === "permission");
        const isShadowed = support.prefersOwnCopy && !own.refusal && lost.length === 0;
        if (isShadowed || own.outputs.some(({ path }) => path === file.path)) continue;
        const skill = kind === "skill" ? explicitSkillAt(file, copy.outputs) : undefined;
        const keyed = skill && withExplicitKey(file);
        const isHidden =
          !keyed ||
          support.isHiddenFromModel?.(skill.files) ||
          add(own, switchFor(adapter, skill.name)) ||
          (support.isHiddenFromModel?.([{ ...keyed, path: SKILL_FILE }]) && add(copy, keyed));
        const missed = [
          ...lost.filter(({ field }) => kind !== "skill" || field !== EXPLICIT_ONLY_KEY),
          ...lossIf(!isHidden, "permission", EXPLICIT_ONLY_KEY, "Its model could invoke the skill by itself."),
        ].filter(({ field }) => !copy.losses.some((one) => one.grade === "permission" && one.field === field));
        const [reads, next] = [
          `${adapter.label} loads ${file.path} too.`,
          `Leave ${adapter.id} out if it is not used here.`,
        ];
        copy.losses.push(...missed.map((one) => ({ ...one, message: `${reads} ${one.message} ${next}` })));
      }
    }
  }
  if (!isExplicitResource(resource)) return all;
  // The original stays beside its translation, where a new host may find it.
  const original = destination.inPlace && resource.kind === "skill" && originalOf(transaction, resource);
  for (const { adapter, own } of original ? othersReading(original) : []) add(own, switchFor(adapter, resource.name));
  // What was added for another host's sake stays when a run leaves that host out.
  for (const copy of recorded ? all : []) {
    const adapter = transaction.session.adapters.find(({ id }) => id === copy.host);
    add(copy, switchFor(adapter, skillNameOf(resource)), true);
    for (const file of promptFiles(resource, copy.outputs)) {
      if (fileNameOf(file.path) === SKILL_FILE) add(copy, withExplicitKey(file), true);
    }
  }
  return all;
}

const isExplicitResource = (resource: Resource): boolean =>
  resource.kind === "rule" ? resource.activation === "manual" : resource.kind === "skill" && resource.explicitOnly;

export const isAmong = (locked: readonly LockedOutput[], output: Output): boolean =>
  locked.some(({ hash }) => hash === lockOutput(output).hash);

function originalOf({ session, staged }: Transaction, { source: { path } }: Resource): string | undefined {
  const place = session.scope === "personal" && !/^[~$]/.test(path) ? `~/${path}` : path;
  return staged.canPlace(place) && (session.scope === "personal" || !place.startsWith("~")) ? place : undefined;
}

/** The skill that this file starts, if only the user may invoke it. */
function explicitSkillAt(file: FileOutput, outputs: readonly Output[]) {
  const folder = folderOf(file.path);
  const files = outputs.flatMap((output) =>
    output.type === "file" && output.path.startsWith(`${folder}/`)
      ? { ...output, path: output.path.slice(folder.length + 1) }
      : [],
  );
  const name = textOf(documentOf(file).fields.name) ?? fileNameOf(folder);
  return isExplicitOnly(files) ? { name, files } : undefined;
}
