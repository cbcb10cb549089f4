import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { findImports, type ImportProblem, inlineImports, MAX_IMPORT_DEPTH, resolveImport } from "../formats/imports.js";
import { LIMITS } from "../model/limits.js";
import { isInside } from "../model/paths.js";
import { entriesUnder, type FileTree, under } from "../sources/file-tree.js";
import { findProjectRoot } from "../sources/project-root.js";
import type { Finding, Subject } from "./rule.js";

/** `entry` is where the memory file's own import of the branch with the problem stands. */
type Problem = ImportProblem & { entry: number; isOwn: boolean };

const known = new WeakMap<Subject, Promise<Problem[]>>();

/** The problems of one type among a memory file's imports, at any depth. */
export async function importFindings(
  subject: Subject,
  type: ImportProblem["type"],
  describe: (path: string) => Pick<Finding, "message" | "hint">,
): Promise<Finding[]> {
  const problems = known.get(subject) ?? findProblems(subject);
  known.set(subject, problems);
  return (await problems)
    .filter((problem) => problem.type === type)
    .map(({ path, file, entry, isOwn }) => {
      const { message, hint } = describe(path);
      return { message: isOwn ? message : `${message} It stands in ${file}.`, hint, offset: entry };
    });
}

async function findProblems({ tree, path, document: { text } }: Subject): Promise<Problem[]> {
  const own = findImports(text);
  if (own.length === 0) return [];
  const { prefix, read } = openRepository(tree);
  const top = under(prefix, path);
  const texts = new Map<string, string | undefined>([[top, text]]);
  const entries = new Map<string, number>();
  // One level further than hosts go, to see whether there is one.
  for (let level = [top], depth = 0; depth <= MAX_IMPORT_DEPTH; depth++) {
    const next: string[] = [];
    for (const from of level) {
      for (const { path: written, start } of findImports(texts.get(from) ?? "")) {
        const target = resolveImport(from, written);
        if (target === undefined || texts.has(target)) continue;
        texts.set(target, await read(target));
        entries.set(target, entries.get(from) ?? start);
        next.push(target);
      }
    }
    level = next;
  }
  return inlineImports(top, text, (file) => texts.get(file)).problems.map((problem) => ({
    ...problem,
    isOwn: problem.file === top,
    entry: entries.get(problem.file) ?? problem.offset,
  }));
}

/** A local folder may be part of a repository, whose other files it may import. `prefix` is its path there. */
function openRepository(tree: FileTree): { prefix: string; read(path: string): Promise<string | undefined> } {
  if (tree.folder === undefined) return { prefix: "", read: (path) => readFromTree(tree, path) };
  const root = findProjectRoot(tree.folder);
  return { prefix: relative(root, tree.folder).replaceAll("\\", "/"), read: async (path) => readFromDisk(root, path) };
}

/** A folder exists, and has no text. */
async function readFromTree(tree: FileTree, path: string): Promise<string | undefined> {
  if (entriesUnder(tree, path.replace(/\/$/, "")).length > 0) return "";
  const [bytes] = await tree.read([path]);
  return bytes instanceof Uint8Array ? Buffer.from(bytes).toString() : undefined;
}

/** What exists and may not be read, such as a link that leaves the repository, has no text. */
function readFromDisk(root: string, path: string): string | undefined {
  try {
    const real = realpathSync(join(root, path));
    const stats = statSync(real);
    const isReadable = stats.isFile() && stats.size <= LIMITS.documentBytes && isInside(realpathSync(root), real);
    return isReadable ? readFileSync(real, "utf8") : "";
  } catch {
    return undefined;
  }
}
