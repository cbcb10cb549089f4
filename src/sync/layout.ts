import { join } from "node:path";
import { readIfPresent } from "../formats/own-file.js";
import { findSyncSource, SYNC_SOURCE } from "../formats/sync-marker.js";
import { isWholeFile } from "../installer/lock/locked-output.js";
import { type Lock, listAllLocked } from "../installer/lock/lockfile.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { findInProject } from "../installer/resolve/project-files.js";
import { checkImports, inlineProjectImports } from "../installer/resolve/project-imports.js";
import { rulesFolderOf } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { SKILL_FILE } from "../package/source-document.js";
import type { HostChoice } from "../session/choose-hosts.js";
import type { Session } from "../session/session.js";
import { fileNameOf } from "../sources/file-tree.js";
import { listFilesBelow } from "../sources/local.js";
import { type Instructions, parseInstructions, within } from "./instructions.js";
import { type Render, render } from "./render.js";
import { memoryFilesOf, resolveTargets, type SyncTarget } from "./targets.js";

/** What there is to render, and what was rendered before. */
export interface Layout {
  /** Each AGENTS.md. */
  sources: string[];
  targets: SyncTarget[];
  /** The files that have a marker. */
  managed: string[];
}

export function readLayout(session: Session, { hosts, areNamed }: HostChoice, lock: Lock): Layout {
  const { root, config, adapters } = session;
  const filesBelow = (folder: string) => listFilesBelow(join(root, folder)).map((path) => `${folder}/${path}`);
  const { targets: named, resources, ignore = [] } = config.sync ?? {};
  const memoryFiles = memoryFilesOf(adapters);
  const found = findInProject(session, [SYNC_SOURCE, ...memoryFiles], resources ? [...ignore, resources] : ignore);
  const rules = adapters.flatMap((adapter) => rulesFolderOf(adapter) ?? []).flatMap(filesBelow);
  const isSource = (path: string) => fileNameOf(path) === SYNC_SOURCE;
  // A marked skill in a host's folder may be one that another project rendered and published.
  const skills = (config.sync ? filesBelow("skills") : []).filter((path) => fileNameOf(path) === SKILL_FILE);
  const installed = new Set(
    listAllLocked(lock)
      .filter(isWholeFile)
      .map(({ path }) => path),
  );
  const managed = unique([...found, ...memoryFiles, ...rules, ...skills]).filter(
    (path) =>
      !isSource(path) &&
      !installed.has(path) &&
      !path.includes(".dotpack-backup") &&
      findSyncSource(String(readIfPresent(join(root, path)) ?? "")),
  );
  // Which hosts are in use differs between machines, so without a config what is managed stays managed.
  const standing =
    config.hosts || areNamed
      ? []
      : memoryFiles.filter((file) => managed.some((path) => `/${path}`.endsWith(`/${file}`)));
  const targets = resolveTargets(named ?? [...memoryFilesOf(hosts), ...standing], adapters).filter(
    ({ adapter }) => !areNamed || (adapter && hosts.includes(adapter)),
  );
  // Naming hosts narrows a run, and withdraws nothing from the others.
  const isOfTargets = (path: string) =>
    targets.some(({ file, rulesFolder }) => `/${path}`.endsWith(`/${file}`) || path.startsWith(`${rulesFolder}/`));
  return { sources: found.filter(isSource), targets, managed: areNamed ? managed.filter(isOfTargets) : managed };
}

/** Every target as the draft's AGENTS.md files give it. Bad input stops here, before any write. */
export function renderAll(
  staged: StagedChanges,
  { sources, targets }: Layout,
  adopted: readonly string[] = [],
): { renders: Render[]; diagnostics: Diagnostic[] } {
  const all = sources.map((file) => parseInstructions(staged.text(file) ?? "", file));
  const diagnostics = all.flatMap((from) =>
    checkImports(staged, from.file, handWritten(from), adopted).map(({ type, file, line, path }) => ({
      ...(type === "private"
        ? fileDiagnostic("import-outside", "info", file, { message: `@${path} is private, so its text is not copied.` })
        : fileDiagnostic("import-missing", "warning", file, {
            message: `The import @${path} does not exist.`,
            hint: "It stays as text.",
          })),
      line,
    })),
  );
  const inline = (file: string, text: string) => inlineProjectImports(staged, file, text);
  const renders = all.flatMap((from) => targets.flatMap((target) => render(from, target, inline)));
  const [first, second] =
    [...groupBy(renders, ({ path }) => path.toLowerCase()).values()].find((same) => same.length > 1) ?? [];
  if (first && second) {
    const line = (second.rule?.section.opening.first ?? 0) + 1;
    throw new DotpackError(
      "conflict",
      `${second.from.file}:${line}: this and another part of ${first.from.file} both render ${first.path}.`,
      {
        hint: "Give the scope another name.",
      },
    );
  }
  return { renders, diagnostics };
}

/** Installed text is its package's to answer for. Its lines are blanked, so that the others keep their numbers. */
const handWritten = ({ lines, installed }: Instructions): string =>
  lines.map((text, line) => (installed.some((block) => within(block, line)) ? "" : text)).join("\n");
