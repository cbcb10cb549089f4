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
export const precompiledName = (kind: Kind): string => join("dist", "schemas", `${kind}.cjs`);

export async function loadCompiledSchema(kind: Kind, projectRoot: string): Promise<CompiledSchema> {
  const file = findSchemaFile(kind, projectRoot);
  const precompiled = join(PACKAGE_ROOT, precompiledName(kind));
  const shipped = existsSync(precompiled) ? createRequire(precompiled)(precompiled) : undefined;
  return shipped?.text === file.text ? shipped : (await import("./compile.js")).compileSchema(file);
}
