import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { resolveHosts } from "../adapters/index.js";
import { findBlocks, withoutBlocks } from "../formats/blocks.js";
import { findSyncSource, SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf, withoutBom } from "../formats/text.js";
import { settledLock, transact, type WriteOptions } from "../installer/apply/transaction.js";
import { declined } from "../installer/dialog.js";
import { listAllLocked } from "../installer/lock/lockfile.js";
import type { LockedOutput } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { readHostFiles } from "../installer/resolve/host-files.js";
import { prepare } from "../installer/resolve/prepare.js";
import { inlineProjectImports, textAt } from "../installer/resolve/project-imports.js";
import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import type { ContextOptions } from "../model/context.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import type { Rule } from "../model/resource.js";
import { availableAdapters } from "../session/available.js";
import { chooseHosts, detectHosts } from "../session/choose-hosts.js";
import { CONFIG_FILE } from "../session/config-file.js";
import { type InstallRoot, resolveScope } from "../session/install-root.js";
import { readProjectConfig } from "../session/project-config.js";
import { sectionFor, whatIsNew } from "../sync/merge-instructions.js";
import { memoryFileOf, memoryFilesOf, rulesFolderOf } from "../sync/targets.js";

export interface InitOptions extends ContextOptions, WriteOptions {
  /** Defaults to the hosts in use. */
  hosts?: readonly string[];
  /** Lets the user change the proposed hosts. */
  pickHosts?(all: readonly Adapter[], proposed: string[]): Promise<string[]>;
  /** Shows the proposal before anything is written. */
  confirm?(proposal: InitReport): Promise<boolean>;
}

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

/** Proposes a `dotpack.yaml`, and makes AGENTS.md from what is already written. No existing file is changed. */
export async function init(options: InitOptions = {}): Promise<InitReport> {
  const installRoot = resolveScope({ ...options, scope: "project" });
  const { adapters } = await availableAdapters(installRoot.context);
  const disk = new StagedChanges(installRoot, new Set());
  const exists = (path: string) => disk.hashOf(path) !== undefined;
  const hosts = await hostsFor(installRoot, adapters, options);
  const installed = listAllLocked(await settledLock(installRoot));
  const memories = memoriesIn(disk, adapters, installed);
  const { rules, diagnostics } = await rulesIn(installRoot, adapters, new Set(installed.map(({ path }) => path)));

  const present = textAt(disk, SYNC_SOURCE);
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
  const report = {
    dryRun: options.dryRun ?? false,
    hosts: hosts.map(({ id }) => id),
    files,
    sources,
    toAdopt,
    diagnostics,
  };
  const isNew = files.some(({ status }) => status === "created");
  if (isNew && !options.dryRun && options.confirm && !(await options.confirm(report))) throw declined();
  await transact(installRoot, { ...options, adapters }, (staged, lock) => {
    for (const file of files)
      if (file.status === "created" && staged.hashOf(file.path) === undefined)
        staged.write(file.path, Buffer.from(file.text));
    return { plan: { writes: staged.writes(), foldersToPrune: [], lock, outcomes: [] } };
  });
  return report;
}

const renamedRule = ({ source, name }: Rule): Diagnostic =>
  fileDiagnostic("copy", "warning", source.path, {
    message: `Its text goes into ${SYNC_SOURCE}, and sync writes it under the name "${name}".`,
    hint: "Delete this file after the first sync, or its host reads the text twice.",
  });

/** A host is in use if its folder is there, or its own memory file. */
async function hostsFor(
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
  options: InitOptions,
): Promise<Adapter[]> {
  const usual = chooseHosts(installRoot, options.hosts, adapters);
  if (usual.areNamed || readProjectConfig(installRoot.root).hosts) return usual.hosts;
  const byFile = adapters.filter((host) =>
    memoryFilesOf([host]).some((file) => existsSync(join(installRoot.root, file))),
  );
  const inUse = unique([...detectHosts(installRoot, adapters), ...byFile.map(({ id }) => id)]);
  const proposed = inUse.length > 0 ? inUse : usual.hosts.map(({ id }) => id);
  return resolveHosts((await options.pickHosts?.(adapters, proposed)) ?? proposed, adapters);
}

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
    const whole = textAt(disk, path) ?? "";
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
async function rulesIn(
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
  installed: ReadonlySet<string>,
): Promise<{ rules: Rule[]; diagnostics: Diagnostic[] }> {
  const result = { rules: [] as Rule[], diagnostics: [] as Diagnostic[] };
  for (const host of adapters) {
    const { tree, found } = await readHostFiles(installRoot, host, adapters, ["rule"]);
    const own = found.filter(({ path, document }) => !installed.has(path) && !findSyncSource(document.text));
    const { prepared, rejected } = await prepare(own, tree, installRoot, adapters);
    result.diagnostics.push(...rejected.flatMap(({ errors }) => errors));
    for (const { resource } of prepared) {
      if (resource.kind === "rule" && ["always", "glob"].includes(resource.activation)) result.rules.push(resource);
    }
  }
  return result;
}
