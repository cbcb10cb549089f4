import { join } from "node:path";
import { z } from "zod/v3";
import { readOwnFile } from "../formats/own-file.js";
import { CONFIG_FILE } from "./config-file.js";
import { syncConfigShape } from "./sync-config.js";
import { validateConfigShape } from "./validate-config.js";

export { CONFIG_FILE };

export const projectConfigShape = z
  .object({
    version: z.literal(1).default(1),
    workspace: z.boolean().optional().describe("Makes this folder the root of the workspace scope."),
    hosts: z.array(z.string()).optional().describe("The hosts to use when a command names none."),
    sync: syncConfigShape.optional(),
    validate: validateConfigShape.optional(),
    plugins: z
      .array(z.string().min(1))
      .optional()
      .describe("JavaScript files that add rules or hosts. Each runs only after `dotpack plugins allow`."),
  })
  .strict();

export type ProjectConfig = z.output<typeof projectConfigShape>;

/** The file is optional: a folder without one has the defaults. */
export function readProjectConfig(folder: string): ProjectConfig {
  const hint = `Mend ${CONFIG_FILE}; docs/files.md lists its keys.`;
  const format = { syntax: "yaml", version: 1, shape: projectConfigShape, hint } as const;
  return readOwnFile(join(folder, CONFIG_FILE), format) ?? { version: 1 };
}
