import { existsSync, readFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { memoise } from "../model/memoise.js";
import { listAncestors } from "../model/paths.js";

const here = dirname(fileURLToPath(import.meta.url));

/** The folder of dotpack's own package, whether this runs from its source or from its bundle. */
export const PACKAGE_ROOT =
  listAncestors(here).find((folder) => existsSync(join(folder, "package.json"))) ?? parse(here).root;

/** The text of a file in that package, with LF line ends however it was checked out. */
export const readShipped = memoise((path: string): string =>
  readFileSync(join(PACKAGE_ROOT, path), "utf8").replaceAll("\r\n", "\n"),
);
