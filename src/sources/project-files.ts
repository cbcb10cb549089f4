import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../model/collections.js";
import { systemCodeOf } from "../model/error.js";
import { under } from "./file-tree.js";

const NOT_THE_PROJECTS_OWN = /^(\..*|node_modules|vendor|third_party|dist|build|target|venv|fixtures|testdata)$/;

function listChildren(root: string, folder: string): Dirent[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EACCES"].includes(systemCodeOf(error) ?? "")) return [];
    throw error;
  }
}

/**
 * The files or folders with one of these names, at the root and in the project's own subfolders. Other repositories, skills
 * and plugins are not its own, and links to folders are not followed.
 */
export function filesNamed(
  root: string,
  names: readonly string[],
  ignored: readonly string[] = [],
  folder = "",
): string[] {
  const children = listChildren(root, folder);
  const isForeign = children.some(({ name }) => [".git", "SKILL.md", ".claude-plugin"].includes(name));
  if (ignored.includes(folder) || (folder !== "" && isForeign)) return [];
  return [
    ...children
      .filter((child) => names.includes(child.name) && !(child.isDirectory() && child.name.endsWith(".md")))
      .map(({ name }) => under(folder, name)),
    ...children
      .filter((child) => child.isDirectory() && !NOT_THE_PROJECTS_OWN.test(child.name))
      .flatMap(({ name }) => filesNamed(root, names, ignored, under(folder, name))),
  ];
}

export const filesBelow = (root: string, folder: string): string[] =>
  listChildren(root, folder).flatMap((child) =>
    child.isDirectory() ? filesBelow(root, under(folder, child.name)) : child.isFile() ? under(folder, child.name) : [],
  );
