import { z } from "zod/v3";
import { parseOwnFile } from "../formats/own-file.js";
import { KINDS, type Kind } from "../model/kind.js";
import { findSchemaFile, type SchemaFile } from "./find-schema.js";

export const valueType = z.enum(["string", "number", "boolean", "list", "map", "null"]);
const types = z.union([valueType, z.array(valueType).nonempty()]);

const decision = z.enum(["required", "optional", "excluded"]);
export type Decision = z.output<typeof decision>;

export const SCHEMA_VERSION = 2;

const key = z.string().min(1);

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

const field = z
  .object({
    name: z.string(),
    type: types.optional(),
    /** The type of a list's items. */
    items: types.optional(),
    /** The type of a map's values. */
    values: types.optional(),
    /** With `warning`, a value of the wrong type is reported and still installs. */
    severity: z.enum(["error", "warning"]).optional(),
    description: z.string().optional(),
    /** Other spellings, which the translator reads as this field. */
    aliases: z.array(key).optional(),
    enum: z
      .array(z.union([z.string(), z.number(), z.boolean()]))
      .nonempty()
      .optional(),
    pattern: z.string().refine(isPattern, "This is not a regular expression").optional(),
    max_length: z.number().int().positive().optional(),
    /** By host, its own key for this field. */
    hosts: z.record(key).optional(),
    /** The grade of the loss where a host cannot keep it. */
    when_lost: z.enum(["note", "behaviour", "permission"]).optional(),
    appears_in: z.string().optional(),
    owners: z.number().optional(),
    note: z.string().optional(),
    /** A reviewer's departure from the counts. */
    override: z.object({ decision, reason: z.string().min(1), source: z.string().min(1) }).optional(),
  })
  .strict();

const schemaShape = z.object({
  format: z.literal("dotpack-schema"),
  version: z.union([z.literal(1), z.literal(SCHEMA_VERSION)]),
  kind: z.enum(KINDS),
  template: z.object({
    shape: z.enum(["folder", "file", "entry"]),
    file: z.string().optional(),
    body: z.enum(["required", "optional", "none"]),
    /** An entry needs one of these keys, as a file needs its body. */
    one_of: z.array(z.string()).optional(),
  }),
  total: z.number().optional(),
  fields: z.array(field.extend({ type: types, required: z.boolean().default(false) })).default([]),
  /** Outside the schema, yet checked when present if they carry a type. */
  excluded: z.array(field.extend({ reason: z.enum(["below-floor", "adapter-layer", "override"]) })).default([]),
});

export type KindSchema = z.output<typeof schemaShape>;
export type SchemaField = z.output<typeof field>;

export const parseSchema = ({ file, text }: SchemaFile): KindSchema =>
  parseOwnFile(file, text, {
    syntax: "yaml",
    version: SCHEMA_VERSION,
    shape: schemaShape,
    hint: "Mend the schema; docs/files.md describes its format.",
  });

export const loadSchema = (kind: Kind, projectRoot?: string): KindSchema =>
  parseSchema(findSchemaFile(kind, projectRoot));

export const typesOf = (type: SchemaField["type"]) => (type === undefined ? [] : [type].flat());
