import type { z } from "zod/v3";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind, parseKind } from "../model/kind.js";
import { fieldReference } from "../schema/reference.js";
import type { KindSchema } from "../schema/schema-file.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { openSession } from "../session/session.js";

const shape = defineOptions({ kind: option.text, jsonSchema: option.flag, markdown: option.flag });

export type SchemaOptions = z.input<typeof shape>;

export type ShownSchema = KindSchema & { file: string };

/**
 * A kind's schema as the validator and the translator have it, or with `jsonSchema` its JSON Schema. Without a kind,
 * those of all. With `markdown`, the field reference as that text.
 */
export async function schema(given: SchemaOptions = {}): Promise<{ kinds: ShownSchema[] } | ShownSchema | object> {
  const options = readOptions(shape, given);
  const { schemaFor } = await openSession(options);
  const load = (kind: Kind): ShownSchema => ({ ...schemaFor(kind).schema, file: schemaFor(kind).file });
  if (options.markdown)
    return { markdown: fieldReference((options.kind ? [parseKind(options.kind)] : KINDS).map(load)) };
  if (options.kind) {
    const one = load(parseKind(options.kind));
    return options.jsonSchema ? (await import("../schema/json-schema.js")).toJsonSchema(one) : one;
  }
  if (!options.jsonSchema) return { kinds: KINDS.map(load) };
  throw new DotpackError("usage", "--json-schema needs a kind.", { hint: `Choose from: ${KINDS.join(", ")}.` });
}
