import { findConflictLines } from "../formats/merge-conflicts.js";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { PrivateFiles } from "../installer/resolve/private-files.js";
import { checkImports, inlineProjectImports, readText } from "../installer/resolve/project-imports.js";
import { groupBy } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { findPointer, type Pointer } from "./arrangement.js";
import { type Instructions, parseInstructions, within } from "./instructions.js";
import type { Layout } from "./layout.js";
import { type Project, type Render, render } from "./render.js";

export interface Rendered {
  renders: Render[];
  /** The user's files that bring their host an AGENTS.md as it is. */
  pointers: Map<string, Pointer>;
  /** The nested AGENTS.md files that cannot be rendered. Each has an error among the diagnostics. */
  broken: string[];
  diagnostics: Diagnostic[];
}

/** Every target as the staged AGENTS.md files give it. A fault in the root's stops here, before any write. */
export function renderAll(staged: StagedChanges, layout: Layout, adopted: readonly string[] = []): Rendered {
  const result: Rendered = { renders: [], pointers: new Map(), broken: [], diagnostics: [] };
  const project: Project = {
    inline: (file, text) => inlineProjectImports(staged, file, text),
    // A private file counts though it is missing here, since a render must be the same in every checkout.
    isFile: (path) => readText(staged, path) !== undefined || PrivateFiles.of(staged).isPrivate(path),
    fieldSpecs: staged.installRoot.fieldSpecs,
  };
  for (const file of layout.sources) {
    try {
      const from = readSource(staged, file, layout);
      result.diagnostics.push(...describeImports(staged, from, adopted));
      const renders = layout.targets.flatMap((target) => {
        const found = findPointer(staged, target, file);
        if (!found || (found.pointer === "import and more" && adopted.includes(found.path)))
          return render(from, target, project);
        result.pointers.set(found.path, found.pointer);
        // The host has the scoped sections already, and would read them twice.
        return target.areRulesListed ? render(from, target, project).filter(({ rule }) => rule) : [];
      });
      result.renders.push(...renders);
    } catch (error) {
      if (file === SYNC_SOURCE || !(error instanceof DotpackError)) throw error;
      const [, at = file, line = 1, message = error.message] = /^(.*?):(\d+): (.*)/s.exec(error.message) ?? [];
      const fault = fileDiagnostic("unreadable", "error", at, { message, hint: error.hint });
      result.diagnostics.push({ ...fault, line: Number(line) });
      result.broken.push(file);
    }
  }
  assertDistinct(result.renders);
  return result;
}

function readSource(staged: StagedChanges, file: string, { unmerged }: Layout): Instructions {
  const text = staged.text(file) ?? "";
  for (const path of [file, ...inlineProjectImports(staged, file, text).inlined]) {
    const conflict = findConflictLines(staged.text(path) ?? "").find(
      ({ isCode }) => !isCode || unmerged.includes(path),
    );
    if (!conflict) continue;
    throw new DotpackError(
      "unreadable",
      `${path}:${conflict.line}: this is a marker of an unresolved merge conflict.`,
      {
        hint: "Keep one side, and remove the markers.",
      },
    );
  }
  return parseInstructions(text, file);
}

function describeImports(staged: StagedChanges, from: Instructions, adopted: readonly string[]): Diagnostic[] {
  // Installed text is its package's to answer for. Its lines are blanked, so that the others keep their numbers.
  const handWritten = from.lines.map((text, line) => (from.installed.some((block) => within(block, line)) ? "" : text));
  return checkImports(staged, from.file, handWritten.join("\n"), adopted).map(({ type, file, line, path }) => ({
    ...(type === "private"
      ? fileDiagnostic("import-outside", "info", file, { message: `@${path} is private, so its text is not copied.` })
      : fileDiagnostic("import-missing", "warning", file, {
          message: `The import @${path} does not exist.`,
          hint: "It stays as text.",
        })),
    line,
  }));
}

function assertDistinct(renders: readonly Render[]): void {
  const [first, second] =
    [...groupBy(renders, ({ path }) => path.toLowerCase()).values()].find((same) => same.length > 1) ?? [];
  if (!first || !second) return;
  const line = (second.rule?.section.opening.first ?? 0) + 1;
  const message = `${second.from.file}:${line}: this and another part of ${first.from.file} both render ${first.path}.`;
  throw new DotpackError("conflict", message, { hint: "Give the scope another name." });
}
