import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type Diagnostic, fileDiagnostic } from "../../model/diagnostic.js";
import { messageOf } from "../../model/error.js";
import type { FileTree } from "../../sources/file-tree.js";
import { findProjectRoot } from "../../sources/project-root.js";
import type { FileFix } from "../../validator/plan-fixes.js";
import { exclusively } from "./exclusive.js";
import type { FileChange } from "./journal.js";

/** Mends the files of a local tree, all at once. One that cannot be changed is left out, with a warning. */
export async function applyFixes(tree: FileTree, folder: string, fixes: readonly FileFix[], signal?: AbortSignal) {
  const result = { done: [] as FileFix[], diagnostics: [] as Diagnostic[] };
  if (fixes.length === 0) return result;
  await exclusively(findProjectRoot(folder), signal, (apply) => {
    // Several links may lead to one file.
    const changes = new Map<string, FileChange>();
    for (const fix of fixes) {
      try {
        for (const change of toChanges(folder, fix)) changes.set(change.place, change);
        result.done.push(fix);
      } catch (error) {
        const remark = {
          message: `The file could not be fixed: ${messageOf(error)}.`,
          hint: "Check that you may write it.",
        };
        result.diagnostics.push(fileDiagnostic("not-fixed", "warning", tree.display(fix.path), remark));
      }
    }
    return apply([...changes.values()]);
  });
  return result;
}

function toChanges(folder: string, { path, newPath, text, makeExecutable }: FileFix): FileChange[] {
  const [place, target] = [join(folder, path), join(folder, newPath)];
  const real = realpathSync(place);
  const now = readFileSync(real);
  if (text && !now.equals(Buffer.from(text.before))) throw new Error("it changed while it was being checked");
  for (const one of [real, dirname(real)]) accessSync(one, constants.W_OK);
  const change = {
    place: real,
    bytes: text ? Buffer.from(text.after) : now,
    executable: makeExecutable,
    expected: now,
  };
  if (newPath === path) return [change];
  // Where case makes no difference, the target is the file itself.
  if (existsSync(target) && lstatSync(target).ino !== lstatSync(place).ino)
    throw new Error(`${newPath} already exists`);
  const gone = { place, bytes: undefined };
  const renamed = { ...change, place: target, mode: statSync(real).mode, expected: null };
  if (!lstatSync(place).isSymbolicLink()) return [{ ...gone, expected: now }, renamed];
  return [change, gone, { place: target, bytes: Buffer.from(readlinkSync(place)), isLink: true }];
}
