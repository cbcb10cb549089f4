import { findSyncSource, SYNC_SOURCE } from "../formats/sync-marker.js";
import { isWholeFile } from "../installer/lock/locked-output.js";
import { type Lock, listAllLocked } from "../installer/lock/lockfile.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { findInProject } from "../installer/resolve/project-files.js";
import { isClosed, readText } from "../installer/resolve/project-imports.js";
import { rulesFolderOf } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { SKILL_FILE } from "../package/source-document.js";
import type { HostChoice } from "../session/choose-hosts.js";
import type { Session } from "../session/session.js";
import { fileNameOf, folderOf } from "../sources/file-tree.js";
import { listFilesBelow } from "../sources/local.js";
import { memoryFilesOf, resolveTargets, type SyncTarget } from "./targets.js";

/** What there is to render, and what was rendered before. */
export interface Layout {
  /** Each AGENTS.md. */
  sources: string[];
  /** Those of them that git says are in the middle of a merge. */
  unmerged: string[];
  targets: SyncTarget[];
  /** The user chose the targets or their hosts. */
  areListed: boolean;
  /** `sync.targets` is there, and names nothing. */
  isEmptyList: boolean;
  /** The files that have a marker, or may have one and cannot be read. */
  managed: string[];
}

export async function readLayout(session: Session, { hosts, areNamed }: HostChoice, lock: Lock): Promise<Layout> {
  const { root, config, adapters } = session;
  const disk = new StagedChanges(session);
  const filesBelow = (folder: string) => listFilesBelow(`${root}/${folder}`).map((path) => `${folder}/${path}`);
  const { targets: named, resources, ignore = [] } = config.sync ?? {};
  const memoryFiles = memoryFilesOf(adapters);
  const passedOver = resources ? [...ignore, resources] : ignore;
  // A team may have git ignore what sync writes, and those files are managed all the same.
  const found = findInProject(session, [SYNC_SOURCE, ...memoryFiles], passedOver, memoryFiles);
  const ruleFolders = adapters.flatMap((adapter) => rulesFolderOf(adapter) ?? []);
  const isSource = (path: string) => fileNameOf(path) === SYNC_SOURCE;
  // A marked skill in a host's folder may be one that another project rendered and published.
  const skills = (config.sync ? filesBelow("skills") : []).filter((path) => fileNameOf(path) === SKILL_FILE);
  const installed = new Set(
    listAllLocked(lock)
      .filter(isWholeFile)
      .map(({ path }) => path),
  );
  const managed = unique([...found, ...memoryFiles, ...ruleFolders.flatMap(filesBelow), ...skills]).filter(
    (path) =>
      !isSource(path) &&
      !installed.has(path) &&
      !path.includes(".dotpack-backup") &&
      (findSyncSource(readText(disk, path) ?? "") || isClosed(disk, path)) &&
      disk.placeOf(path) === disk.placeOf(path, true),
  );
  // Which hosts are in use differs between machines, so without a config what is managed stays managed.
  const areChosen = Boolean(config.hosts?.length) || areNamed;
  const standing = [
    ...memoryFiles.filter((file) => managed.some((path) => `/${path}`.endsWith(`/${file}`))),
    ...ruleFolders.filter((folder) => managed.some((path) => path.startsWith(`${folder}/`))),
  ];
  const targets = resolveTargets(named ?? [...memoryFilesOf(hosts), ...(areChosen ? [] : standing)], adapters)
    .filter(({ adapter }) => !areNamed || (adapter && hosts.includes(adapter)))
    .map((target) => ({ ...target, areRulesListed: named?.some((path) => path.startsWith(`${target.rulesFolder}`)) }));
  // Naming hosts narrows a run, and withdraws nothing from the others.
  const isOfTargets = (path: string) =>
    targets.some(({ file, rulesFolder }) => `/${path}`.endsWith(`/${file}`) || path.startsWith(`${rulesFolder}/`));
  const sources = found.filter(isSource);
  return {
    sources,
    unmerged: await findUnmerged(
      session,
      sources.filter((file) => readText(disk, file)?.includes("<<<<<<<")),
    ),
    targets,
    areListed: areChosen || named !== undefined,
    isEmptyList: named?.length === 0,
    managed: areNamed ? managed.filter(isOfTargets) : managed,
  };
}

async function findUnmerged({ root, context }: Session, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { runGit } = await import("../sources/run-git.js");
  const listed = await runGit(["-C", root, "ls-files", "-z", "--unmerged"], context).then(String, () => "");
  return files.filter((file) => listed.includes(`\t${file}\0`));
}

/** Stops where there is nothing to do, or where the targets may be all that is left of the root's AGENTS.md. */
export function assertSource({ root, config }: Session, layout: Layout, force: boolean): void {
  if (layout.sources.includes(SYNC_SOURCE)) return;
  const left = layout.managed.find((path) => mayComeFrom(path, SYNC_SOURCE, layout));
  const hasWork = layout.sources.length > 0 || config.sync?.resources !== undefined;
  if (hasWork && (force || !left)) return;
  throw new DotpackError("not-found", `${root} has no ${SYNC_SOURCE}.`, {
    hint: left
      ? `${left} was rendered from it. Bring it back, or delete what it rendered.`
      : "dotpack init makes one from what you have.",
  });
}

/** Whether a managed file may have been rendered from this AGENTS.md. A rule in a subfolder may be from several. */
export function mayComeFrom(path: string, source: string, { targets }: Layout): boolean {
  const rules = targets.find(({ rulesFolder }) => path.startsWith(`${rulesFolder}/`))?.rulesFolder;
  const folder = folderOf(source);
  if (folder === "") return targets.some(({ file }) => file === path) || folderOf(path) === (rules ?? "");
  return rules ? path.startsWith(`${rules}/${folder}/`) : folderOf(path) === folder;
}
