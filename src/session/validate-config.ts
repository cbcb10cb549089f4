import { z } from "zod/v3";

const levels = z
  .record(z.enum(["off", "info", "warning", "error"]))
  .describe("A severity for each rule's id. `dotpack rules` lists the ids.");

const globs = z.array(z.string().min(1).max(1000));

export const validateConfigShape = z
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
