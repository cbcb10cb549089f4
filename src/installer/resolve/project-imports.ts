import { type ImportProblem, type Inlined, inlineImports, resolveImport } from "../../formats/imports.js";
import { findSyncSource } from "../../formats/sync-marker.js";
import { positionAt, withLf, withoutBom } from "../../formats/text.js";
import { DotpackError } from "../../model/error.js";
import { isInside } from "../../model/paths.js";
import type { StagedChanges } from "../outputs/staged-changes.js";

const leavesProject = (staged: StagedChanges, path: string): boolean =>
  !isInside(staged.real(staged.installRoot.root), staged.placeOf(path, true));

/** Inlines a project file's imports. A link that leaves the project is not read. */
export const inlineProjectImports = (staged: StagedChanges, file: string, text: string): Inlined =>
  inlineImports(file, text, (path) =>
    path.startsWith("$") || leavesProject(staged, path) ? undefined : staged.text(path),
  );

const FAULTS = {
  loop: "loops back to a file that imports it",
  outside: "leaves the project",
  "too-deep": "is nested too deep",
};

/** Stops at an import that loops or leaves the project, and returns those that are only missing. */
export function checkImports(
  staged: StagedChanges,
  file: string,
  text: string,
  adopted: readonly string[] = [],
): (ImportProblem & { line: number })[] {
  const { problems, inlined } = inlineProjectImports(staged, file, text);
  const hint = "Remove the import, or put it in backticks to keep it as text.";
  const rendered = inlined.find(
    (path) => adopted.includes(path) || findSyncSource(staged.text(path) ?? "") !== undefined,
  );
  if (rendered) {
    const { line } = positionAt(text, Math.max(0, text.indexOf(rendered.split("/").at(-1) ?? "")));
    throw new DotpackError(
      "unsafe",
      `${file}:${line}: the import of ${rendered} loops, since sync renders that file.`,
      { hint: "Put that file's text in place of the import." },
    );
  }
  return problems.map((problem) => {
    const holder = problem.file === file ? text : withLf(withoutBom(staged.text(problem.file) ?? ""));
    const { line } = positionAt(holder, problem.offset);
    const target = resolveImport(problem.file, problem.path);
    const type =
      problem.type === "missing" && target && !target.startsWith("$") && leavesProject(staged, target)
        ? "outside"
        : problem.type;
    if (type === "missing") return { ...problem, line };
    throw new DotpackError("unsafe", `${problem.file}:${line}: the import @${problem.path} ${FAULTS[type]}.`, { hint });
  });
}
