import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { ValidateFunction } from "ajv";
import type { Kind } from "../model/kind.js";
import { findSchemaFile } from "./find-schema.js";
import { PACKAGE_ROOT } from "./package-root.js";
import type { KindSchema } from "./schema-file.js";

export interface CompiledSchema {
  template: KindSchema["template"];
  validate: ValidateFunction;
}

/** The build compiles each shipped schema and keeps its text with it, so an edited schema is never taken from there. */
export const precompiledName = (kind: Kind): string => join("dist", "gates", `${kind}.cjs`);

const compiledByText = new Map<string, CompiledSchema>();

export async function loadCompiledSchema(kind: Kind, projectRoot: string | undefined): Promise<CompiledSchema> {
  const file = findSchemaFile(kind, projectRoot);
  const precompiled = join(PACKAGE_ROOT, precompiledName(kind));
  const shipped = existsSync(precompiled) ? createRequire(precompiled)(precompiled) : undefined;
  if (shipped?.text === file.text) return shipped;
  const compiled = compiledByText.get(file.text) ?? (await import("./compile.js")).compileSchema(file);
  compiledByText.set(file.text, compiled);
  return compiled;
}
