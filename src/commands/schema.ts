import type { z } from "zod/v3";
import { resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind, parseKind } from "../model/kind.js";
import { findSchemaFile } from "../schema/find-schema.js";
import { type KindSchema, parseSchema } from "../schema/schema-file.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { findProjectRoot } from "../sources/project-root.js";

const shape = defineOptions({ kind: option.text, jsonSchema: option.flag });

export type SchemaOptions = z.input<typeof shape>;

export type ShownSchema = KindSchema & { file: string };

/** A kind's schema as the validator has it, or with `jsonSchema` its JSON Schema. Without a kind, those of all. */
export async function schema(given: SchemaOptions = {}): Promise<{ kinds: ShownSchema[] } | ShownSchema | object> {
  const options = readOptions(shape, given);
  const load = (kind: Kind): ShownSchema => {
    const found = findSchemaFile(kind, findProjectRoot(resolveContext(options).cwd));
    return { ...parseSchema(found), file: found.file };
  };
  if (options.kind) {
    const one = load(parseKind(options.kind));
    return options.jsonSchema ? (await import("../schema/json-schema.js")).toJsonSchema(one) : one;
  }
  if (!options.jsonSchema) return { kinds: KINDS.map(load) };
  throw new DotpackError("usage", "--json-schema needs a kind.", { hint: `Choose from: ${KINDS.join(", ")}.` });
}
