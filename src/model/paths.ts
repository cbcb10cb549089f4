import { dirname, isAbsolute, relative, sep } from "node:path";

export const toPosix = (path: string): string => path.split(sep).join("/");

/** True for the folder itself too. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The folder itself, then each parent up to the root. */
export function listAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...listAncestors(parent)];
}
