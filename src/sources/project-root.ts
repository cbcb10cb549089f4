import { existsSync } from "node:fs";
import { join } from "node:path";
import { listAncestors } from "../model/paths.js";

/** The git root, else the working folder. */
export const findProjectRoot = (cwd: string): string =>
  listAncestors(cwd).find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
