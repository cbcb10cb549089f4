import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./scratch.js";

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
export const read = (page: string) => readFileSync(join(ROOT, page), "utf8");
