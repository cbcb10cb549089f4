import { join } from "node:path";
import { z } from "zod/v3";
import { readOwnFile } from "../formats/own-file.js";

export const CONFIG_FILE = "dotpack.yaml";

const insideProject = z
  .string()
  .transform((path) => path.replace(/^\.\/|\/$/g, ""))
  .refine((path) => !/^$|^[/~$]|^\w:|\\|(^|\/)(\.\.?|\.git)(\/|$)/.test(path), "Expected a path inside the project");

const syncConfigShape = z
  .object({
    targets: z
      .array(insideProject)
      .optional()
      .describe("What `sync` renders from AGENTS.md: a host's memory file, its rules folder, or a SKILL.md."),
    resources: insideProject.optional().describe("A folder of the project's own resources, which `sync` fans out."),
    ignore: z.array(insideProject).optional().describe("Folders whose AGENTS.md files `sync` leaves alone."),
  })
  .strict();

const levels = z
  .record(z.enum(["off", "info", "warning", "error"]))
  .describe("A severity for each rule's id. `dotpack rules` lists the ids.");

const globs = z.array(z.string().min(1).max(1000));

const validateConfigShape = z
  .object({
    rules: levels.optional(),
    ignore: globs.optional().describe("Files and folders that are not checked, as globs from the project's root."),
    overrides: z
      .array(z.object({ files: globs, rules: levels }).strict())
      .optional()
      .describe("Severities for some files only. A later entry wins."),
  })
  .strict();

export type ValidateConfig = z.output<typeof validateConfigShape>;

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
