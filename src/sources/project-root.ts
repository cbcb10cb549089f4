import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The folder itself, then each parent up to the root. */
export function listAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...listAncestors(parent)];
}

/** The git root, else the working folder. */
export const findProjectRoot = (cwd: string): string =>
  listAncestors(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
