import { z } from "zod/v3";
import { parseOwnFile } from "../formats/own-file.js";
import { KINDS, type Kind } from "../model/kind.js";
import { findSchemaFile, type SchemaFile } from "./find-schema.js";

export const valueType = z.enum(["string", "number", "boolean", "list", "map", "null"]);
const types = z.union([valueType, z.array(valueType).nonempty()]);

const decision = z.enum(["required", "optional", "excluded"]);
export type Decision = z.output<typeof decision>;

const field = z
  .object({
    name: z.string(),
    type: types.optional(),
    /** The type of a list's items. */
    items: types.optional(),
    appears_in: z.string().optional(),
    owners: z.number().optional(),
    note: z.string().optional(),
    /** A reviewer's departure from the counts. */
    override: z.object({ decision, reason: z.string().min(1), source: z.string().min(1) }).optional(),
  })
  .strict();

const schemaShape = z.object({
  format: z.literal("dotpack-schema"),
  version: z.literal(1),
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
    version: 1,
    shape: schemaShape,
    hint: "Mend the schema; docs/files.md describes its format.",
  });

export const loadSchema = (kind: Kind, projectRoot?: string): KindSchema =>
  parseSchema(findSchemaFile(kind, projectRoot));

export const typesOf = (type: SchemaField["type"]) => (type === undefined ? [] : [type].flat());
