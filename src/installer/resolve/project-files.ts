import type { Dirent } from "node:fs";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../../model/collections.js";
import { fileDiagnostic } from "../../model/diagnostic.js";
import { memoise } from "../../model/memoise.js";
import { SKILL_FILE } from "../../package/source-document.js";
import type { Session } from "../../session/session.js";
import { fileNameOf, folderOf } from "../../sources/file-tree.js";
import { openLocal } from "../../sources/local.js";

const NOT_THE_PROJECTS_OWN = /^(\..*|node_modules|vendor|third_party|dist|venv|fixtures|testdata|lost\+found)$/;
/** These hold a build's output, unless git tracks something in them. */
const MAY_BE_OUTPUT = /^(build|target)$/;

/**
 * The files or folders with one of these names, at the root and in the project's own subfolders. Other repositories,
 * skills, plugins and what git ignores in a subfolder are not its own, and links to folders are not followed. A folder
 * that cannot be read may hide some, and becomes an error among the session's diagnostics.
 * @param evenIgnored Names that count though git ignores them, as long as it does not ignore their folder.
 */
export function findInProject(
  { root, adapters, ignores, diagnostics }: Session,
  names: readonly string[],
  ignored: readonly string[] = [],
  evenIgnored: readonly string[] = [],
): string[] {
  const foreign = [
    ".git",
    SKILL_FILE,
    // A folder such as `.github`, or a file such as `plugin.json`, does not show that there is a plugin.
    ...adapters
      .flatMap(({ pluginFormat }) => pluginFormat?.manifests ?? [])
      .map((path) => path.split("/")[0] ?? "")
      .filter((name) => /-(plugin|extension)\b/.test(name)),
  ];
  const isForeign = memoise((siblings: readonly Dirent[]) => siblings.some(({ name }) => foreign.includes(name)));
  const found: string[] = [];
  const { entries } = openLocal(root, {
    cwd: root,
    admits(path, child, siblings) {
      if (ignored.includes(folderOf(path)) || (path !== child.name && isForeign(siblings))) return false;
      if (names.includes(child.name) && !(child.isDirectory() && child.name.endsWith(".md"))) found.push(path);
      if (!child.isDirectory() || NOT_THE_PROJECTS_OWN.test(child.name)) return false;
      return !MAY_BE_OUTPUT.test(child.name) || ignores.isSubmodule(join(realpathSync(root), path));
    },
  });
  const placeOf = (path: string) =>
    join(realpathSync(root), evenIgnored.includes(fileNameOf(path)) ? folderOf(path) : path);
  const closed = entries.filter(({ path, problem }) => problem && !ignored.includes(path));
  const hidden = ignores.ignored([...found.filter(folderOf), ...closed.map(({ path }) => path)].map(placeOf));
  for (const { path, problem } of closed) {
    if (hidden.has(placeOf(path)) || diagnostics.some(({ file }) => file === path)) continue;
    const hint = "Check its permissions, or have git ignore it.";
    diagnostics.push(fileDiagnostic("unexplored", "error", path, { message: problem?.message ?? "", hint }));
  }
  return found
    .filter((path) => !hidden.has(placeOf(path)))
    .sort((a, b) => compareText(folderOf(a), folderOf(b)) || compareText(a, b));
}
