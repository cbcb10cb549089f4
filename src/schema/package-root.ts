import { existsSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { listAncestors } from "../model/paths.js";

const here = dirname(fileURLToPath(import.meta.url));

/** The folder of dotpack's own package, whether this runs from its source or from its bundle. */
export const PACKAGE_ROOT =
  listAncestors(here).find((folder) => existsSync(join(folder, "package.json"))) ?? parse(here).root;
