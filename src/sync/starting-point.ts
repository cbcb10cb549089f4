import { stringify } from "yaml";
import { findBlocks, withoutBlocks } from "../formats/blocks.js";
import { splitParagraphs } from "../formats/markdown.js";
import { findSyncSource, SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf, withoutBom } from "../formats/text.js";
import { openLock } from "../installer/apply/transaction.js";
import type { LockedOutput } from "../installer/lock/locked-output.js";
import { listAllLocked } from "../installer/lock/lockfile.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { loadHostFiles } from "../installer/resolve/host-files.js";
import { prepare } from "../installer/resolve/prepare.js";
import { inlineProjectImports } from "../installer/resolve/project-imports.js";
import { type Adapter, rulesFolderOf } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import type { Rule } from "../model/resource.js";
import { CONFIG_FILE } from "../session/project-config.js";
import type { Session } from "../session/session.js";
import { metadataComment, SCOPE_END } from "./instructions.js";

import { memoryFileOf, memoryFilesOf } from "./targets.js";

export interface InitReport {
  dryRun: boolean;
  hosts: string[];
  /** The two files, and the text of each that is new. One that exists is left alone. */
  files: { path: string; status: "created" | "exists"; text?: string }[];
  /** The instruction files that were found, and whether AGENTS.md now says all that they say. */
  sources: { path: string; isCovered: boolean }[];
  /** The targets that exist already, and that `sync` skips until they are adopted. */
  toAdopt: string[];
  diagnostics: Diagnostic[];
}

const STARTER =
  "# Instructions for coding agents\n\nSay how to build and test this project, and which conventions to follow.\n";

const renamedRule = ({ source, name }: Rule): Diagnostic =>
  fileDiagnostic("copy", "warning", source.path, {
    message: `Its text goes into ${SYNC_SOURCE}, and sync writes it under the name "${name}".`,
    hint: "Delete this file after the first sync, or its host reads the text twice.",
  });

/** What the user wrote in each host's memory files at the root. A private file stays private. */
function memoriesIn(
  disk: StagedChanges,
  adapters: readonly Adapter[],
  installed: readonly LockedOutput[],
): { path: string; text: string }[] {
  const paths = unique(adapters.flatMap(({ kinds }) => kinds.memory?.locations.project ?? []));
  const isOwnText = (path: string) =>
    path !== SYNC_SOURCE &&
    !/\.(local|override)\./.test(path) &&
    disk.placeOf(path, true) !== disk.placeOf(SYNC_SOURCE, true);
  return paths.filter(isOwnText).flatMap((path) => {
    const whole = disk.text(path) ?? "";
    const plain = withLf(withoutBom(whole));
    // A block that no lock records came from `convert`, and is the user's.
    const converted = findBlocks(plain, path).filter(({ id }) => !installed.some(({ block }) => block === id));
    const lines = [withoutBlocks(plain, path), ...converted.map(({ text }) => text)].join("\n\n").split("\n");
    const own = lines
      .filter((line) => !paths.includes(line.trim().replace(/^@(\.\.?\/)?/, "")) || !line.startsWith("@"))
      .join("\n");
    // An import's path holds only in its own folder.
    const text = path.includes("/") ? inlineProjectImports(disk, path, own).text : own;
    return text.trim() && !findSyncSource(whole) ? [{ path, text }] : [];
  });
}

/** The user's own rules that are always on or scoped by glob. The others have no place in AGENTS.md, and stay rules. */
async function rulesIn(session: Session, installed: ReadonlySet<string>) {
  const result = { rules: [] as Rule[], diagnostics: [...session.diagnostics] };
  for (const host of session.adapters) {
    const source = await loadHostFiles(session, host, ["rule"]);
    const own = source.documents.filter(({ path, document }) => !installed.has(path) && !findSyncSource(document.text));
    const { requests, rejected } = await prepare(session, source, own);
    result.diagnostics.push(...rejected.flatMap(({ errors = [] }) => errors));
    for (const { resource } of requests) {
      if (resource.kind === "rule" && ["always", "glob"].includes(resource.activation)) result.rules.push(resource);
    }
  }
  return result;
}

/** A `dotpack.yaml` for these hosts, and an AGENTS.md made from what is already written. */
export async function proposeStart(session: Session, hosts: readonly Adapter[]): Promise<Omit<InitReport, "dryRun">> {
  const disk = new StagedChanges(session);
  const exists = (path: string) => disk.hashOf(path) !== undefined;
  const installed = listAllLocked(await openLock(session));
  const memories = memoriesIn(disk, session.adapters, installed);
  const { rules, diagnostics } = await rulesIn(session, new Set(installed.map(({ path }) => path)));
  const present = disk.text(SYNC_SOURCE);
  let merged = "";
  const add = (text: string) => {
    if (text) merged += `${merged && "\n"}${text}\n`;
  };
  for (const { text } of memories) add(whatIsNew(text, merged));
  const sections = new Map<string, Rule>();
  for (const rule of rules) {
    const twin = [...sections.values()].find(
      ({ content, globs }) => content.trim() === rule.content.trim() && globs.join() === rule.globs.join(),
    );
    const isLegacy = !rule.source.path.includes("/");
    if (twin || (rule.activation === "always" && !whatIsNew(rule.content, merged))) continue;
    const name = sections.has(rule.name) ? `${rule.name}-${rule.source.dialect}` : rule.name;
    if (isLegacy) add(whatIsNew(rule.content, merged));
    else sections.set(name, { ...rule, name });
  }
  for (const rule of sections.values()) add(sectionFor(rule));

  const written = [...memories, ...rules.map(({ source, content }) => ({ path: source.path, text: content }))];
  const ruleFolders = hosts.filter((host) => !memoryFileOf(host)).flatMap((host) => rulesFolderOf(host) ?? []);
  const targets = [
    ...memoryFilesOf(hosts),
    ...ruleFolders.filter((folder) => rules.some(({ source }) => source.path.startsWith(`${folder}/`))),
  ];
  const config = stringify({ version: 1, hosts: hosts.map(({ id }) => id), sync: { targets } });
  const files = Object.entries({ [CONFIG_FILE]: config, [SYNC_SOURCE]: merged || STARTER }).map(([path, text]) =>
    exists(path) ? ({ path, status: "exists" } as const) : ({ path, status: "created", text } as const),
  );
  const sources = written.map(({ path, text }) => ({
    path,
    isCovered: present === undefined || !whatIsNew(text, withLf(present)),
  }));
  const rendered = (present === undefined ? [...sections.values()] : []).filter(({ source }) =>
    hosts.some(({ id }) => id === source.dialect),
  );
  const renamed = rendered.filter(({ source, name }) => !source.path.includes(`/${name}.`));
  diagnostics.push(...renamed.map(renamedRule));
  const isRendered = (path: string) =>
    targets.includes(path) || rendered.some((rule) => rule.source.path === path && !renamed.includes(rule));
  const toAdopt = sources.filter(({ path, isCovered }) => isCovered && isRendered(path)).map(({ path }) => path);
  return { hosts: hosts.map(({ id }) => id), files, sources, toAdopt, diagnostics };
}

/** The paragraphs of `text` that `known` lacks, each under its heading. Copies that drifted thus add only the difference. */
function whatIsNew(text: string, known: string): string {
  const seen = new Set(splitParagraphs(known).map(({ key }) => key));
  const paragraphs = splitParagraphs(text);
  if (!paragraphs.some(({ key }) => seen.has(key))) return text.trim();
  const fresh: string[] = [];
  let written: string | undefined;
  for (const { text, heading } of paragraphs.filter(({ key }) => !seen.has(key))) {
    if (heading && heading !== written && !text.startsWith(heading)) fresh.push(heading);
    fresh.push(text);
    written = heading;
  }
  return fresh.join("\n\n");
}

/** A rule as a section, which `sync` renders back to a rule of the same name. */
function sectionFor({ name, description, activation, globs, ext, content }: Rule): string {
  const metadata = { name, description: description || undefined, globs: activation === "glob" ? globs : [], ext };
  return [metadataComment("scope", metadata), content.trim(), SCOPE_END].join("\n");
}
