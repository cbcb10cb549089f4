import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProjectConfig } from "./project-config.js";

export const CONFIG_FILE = "dotpack.yaml";

/** Most projects have no config, and then the code that checks one is not even loaded. */
export const projectConfigAt = async (folder: string): Promise<ProjectConfig> =>
  existsSync(join(folder, CONFIG_FILE))
    ? (await import("./project-config.js")).readProjectConfig(folder)
    : { version: 1 };
