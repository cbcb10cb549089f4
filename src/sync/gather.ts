import { findBlocks, withoutBlocks } from "../formats/blocks.js";
import { rebaseImports } from "../formats/imports.js";
import { withFenceClosed } from "../formats/markdown.js";
import { rebaseLinks } from "../formats/relative-links.js";
import { findSyncSource, SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf, withoutBom } from "../formats/text.js";
import type { LockedOutput } from "../installer/lock/locked-output.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { findLeak } from "../installer/plan/privacy.js";
import { loadHostFiles } from "../installer/resolve/host-files.js";
import { prepare } from "../installer/resolve/prepare.js";
import { PrivateFiles } from "../installer/resolve/private-files.js";
import { inlineProjectImports, readText } from "../installer/resolve/project-imports.js";
import { explainFailure } from "../installer/resolve/request.js";
import { findLayout } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic, type Severity } from "../model/diagnostic.js";
import { textFile } from "../model/output.js";
import type { Rule } from "../model/resource.js";
import type { Session } from "../session/session.js";
import { folderOf } from "../sources/file-tree.js";

/** Reads the user's files for AGENTS.md, and says why it leaves one out. */
export class Gatherer {
  readonly diagnostics: Diagnostic[] = [];
  readonly leftOut = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly disk: StagedChanges,
  ) {}

  /** The text of the file `path` as AGENTS.md would write it. Undefined if it must stay where it is. */
  private take(path: string, read: () => string): string | undefined {
    const { disk, session } = this;
    const files = PrivateFiles.of(disk);
    if (files.isPrivate(path) && !files.isPrivate(SYNC_SOURCE))
      return this.leave(path, "info", `This file is private, so it stays out of ${SYNC_SOURCE}.`);
    try {
      const own = read();
      // The path of an import or a link holds only in its own folder, unless it was written from the root.
      const inlined = path.includes("/") ? inlineProjectImports(disk, path, own).text : own;
      const leadsSomewhere = (target: string) => !target.startsWith("$") && disk.exists(target);
      const text = withFenceClosed(
        rebaseLinks(rebaseImports(inlined, path, SYNC_SOURCE), folderOf(path), "", leadsSomewhere),
      );
      const leak = findLeak({ session, staged: disk }, [textFile(SYNC_SOURCE, text)]);
      return leak ? this.leave(path, "error", leak) : text;
    } catch (error) {
      return this.leave(path, "error", explainFailure(error));
    }
  }

  private leave(path: string, severity: Severity, message: string): undefined {
    this.leftOut.add(path);
    this.diagnostics.push(fileDiagnostic("unexplored", severity, path, { message }));
  }

  /** What the user wrote in each host's memory files at the root. */
  memories(installed: readonly LockedOutput[]): { path: string; text: string }[] {
    const { disk, session } = this;
    const paths = unique(session.adapters.flatMap((adapter) => findLayout(adapter, "memory")?.places.project ?? []));
    const isOwnText = (path: string) =>
      disk.exists(path) &&
      !/\.(local|override)\./.test(path) &&
      disk.placeOf(path, true) !== disk.placeOf(SYNC_SOURCE, true) &&
      !findSyncSource(readText(disk, path) ?? "");
    const handWritten = (path: string) => {
      const plain = withLf(withoutBom(disk.text(path) ?? ""));
      // A block that no lock records came from `convert`, and is the user's.
      const converted = findBlocks(plain, path).filter(({ id }) => !installed.some(({ block }) => block === id));
      const lines = [withoutBlocks(plain, path), ...converted.map(({ text }) => text)].join("\n\n").split("\n");
      return lines
        .filter((line) => !paths.includes(line.trim().replace(/^@(\.\.?\/)?/, "")) || !line.startsWith("@"))
        .join("\n");
    };
    return paths.filter(isOwnText).flatMap((path) => {
      const text = this.take(path, () => handWritten(path));
      return text?.trim() ? [{ path, text }] : [];
    });
  }

  /** The user's own rules that are always on or scoped by glob. The others have no place in AGENTS.md, and stay rules. */
  async rules(installed: ReadonlySet<string>): Promise<Rule[]> {
    const { session } = this;
    const rules: Rule[] = [];
    for (const host of session.adapters) {
      const source = await loadHostFiles(session, host, ["rule"]);
      const own = source.documents.filter(
        ({ path, document }) => !installed.has(path) && !findSyncSource(document.text),
      );
      const { requests, rejected } = await prepare(session, source, own);
      this.diagnostics.push(...rejected.flatMap(({ errors = [] }) => errors));
      for (const { resource } of requests) {
        if (resource.kind !== "rule" || !["always", "glob"].includes(resource.activation)) continue;
        const content = this.take(resource.source.path, () => resource.content);
        if (content !== undefined) rules.push({ ...resource, content });
      }
    }
    return rules;
  }
}
