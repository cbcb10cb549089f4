import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { applyNow, settleNow, textChange } from "../installer/apply/exclusive.js";
import { Backups } from "../installer/outputs/backups.js";
import { resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { type Kind, parseKind } from "../model/kind.js";
import { MAX_NAME_LENGTH, slugify } from "../model/name.js";
import { startResource } from "../package/templates.js";
import { defineOptions, option, readOptions, WRITING } from "../session/options.js";
import { findProjectRoot } from "../sources/project-root.js";

const shape = defineOptions({
  ...WRITING,
  kind: z.string(),
  name: z.string(),
  /** The package's folder. Defaults to the working folder. */
  dir: option.text,
  description: option.text,
  /** The headings that the survey found commonest for a kind, in order. */
  sections: option.callback<(kind: Kind) => readonly string[]>(),
});

export type ScaffoldOptions = z.input<typeof shape>;

export interface ScaffoldReport {
  kind: Kind;
  name: string;
  /** The resource's file, as the user would name it. */
  file: string;
  text: string;
  dryRun: boolean;
  /** Where the file that `force` replaced was saved. */
  backup?: string;
}

/** Writes the start of a resource, which passes `validate --strict`. */
export function scaffold(given: ScaffoldOptions): ScaffoldReport {
  const options = readOptions(shape, given);
  const { name, dir = ".", dryRun = false } = options;
  const kind = parseKind(options.kind);
  const slug = slugify(name);
  if (!slug || slug !== name) {
    const hint = `Use up to ${MAX_NAME_LENGTH} lower-case letters, digits and single hyphens${slug && `, as in ${slug}`}.`;
    throw new DotpackError("usage", `"${name}" cannot be the name of a ${kind}.`, { hint });
  }
  const description = options.description?.trim() || `Say what ${name} does, and when it should be used.`;
  const [path, text] = startResource(kind, name, description, options.sections?.(kind) ?? []);
  const file = join(dir, path);
  const context = resolveContext(options);
  const folder = resolve(context.cwd, dir);
  const place = join(folder, path);
  const stateFolder = findProjectRoot(folder);
  settleNow(stateFolder);
  if (existsSync(place) && !options.force) {
    throw new DotpackError("conflict", `${file} already exists.`, {
      hint: "Edit it, or name another folder with --dir. --force replaces it.",
    });
  }
  if (dryRun) return { kind, name, file, text, dryRun };
  const change = textChange(place, text);
  const backups = new Backups({ context, stateFolder }, () => ({ bytes: change.expected ?? undefined }));
  const backup = change.expected && !Buffer.from(text).equals(change.expected) ? backups.keep(path) : undefined;
  applyNow(stateFolder, [...backups.changes(), change]);
  return { kind, name, file, text, dryRun, backup };
}
