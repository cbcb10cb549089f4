import { z } from "zod/v3";

const insideProject = z
  .string()
  .transform((path) => path.replace(/^\.\/|\/$/g, ""))
  .refine((path) => !/^$|^[/~$]|^\w:|\\|(^|\/)(\.\.?|\.git)(\/|$)/.test(path), "Expected a path inside the project");

export const syncConfigShape = z
  .object({
    targets: z
      .array(insideProject)
      .optional()
      .describe("What `sync` renders from AGENTS.md: a host's memory file, its rules folder, or a SKILL.md."),
    resources: insideProject.optional().describe("A folder of the project's own resources, which `sync` fans out."),
    ignore: z.array(insideProject).optional().describe("Folders whose AGENTS.md files `sync` leaves alone."),
  })
  .strict();
