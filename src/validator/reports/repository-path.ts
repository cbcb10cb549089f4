import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { type ContextOptions, resolveContext } from "../../model/context.js";
import { findProjectRoot } from "../../sources/project-root.js";

/** GitHub places a finding by its path from the repository's root, wherever the command ran. */
export function repositoryPaths(options: ContextOptions): (file: string) => string {
  const { cwd } = resolveContext(options);
  const root = findProjectRoot(cwd);
  return (file) =>
    existsSync(resolve(cwd, file)) ? relative(root, resolve(cwd, file)).replaceAll("\\", "/") || "." : file;
}
