import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { ValueType } from "../model/fields.js";
import { type KindSchema, type SchemaField, typesOf } from "./schema-file.js";

function anyOf(options: z.ZodTypeAny[]): z.ZodTypeAny {
  const [first = z.unknown(), second, ...rest] = options;
  return second ? z.union([first, second, ...rest]) : first;
}

function zodType(type: ValueType, items: ValueType[], required: boolean): z.ZodTypeAny {
  if (type === "string") return required ? z.string().regex(/\S/) : z.string();
  if (type === "list") return z.array(anyOf(items.map((item) => zodType(item, [], false))));
  return { number: z.number(), boolean: z.boolean(), null: z.null(), map: z.record(z.unknown()) }[type];
}

function zodField(field: SchemaField & { required?: boolean }): z.ZodTypeAny {
  const required = field.required ?? false;
  const value = anyOf(typesOf(field.type).map((type) => zodType(type, typesOf(field.items), required)));
  const described = field.note ? value.describe(field.note) : value;
  return required ? described : described.optional();
}

/** Unknown keys pass: hosts add fields faster than any survey finds them. */
function toZod(schema: KindSchema): z.ZodTypeAny {
  const typed = [...schema.excluded.filter(({ type }) => type), ...schema.fields];
  return z.object(Object.fromEntries(typed.map((field) => [field.name, zodField(field)]))).passthrough();
}

export const zodAsJsonSchema = (shape: z.ZodTypeAny, title: string): object => ({
  title,
  ...zodToJsonSchema(shape, { $refStrategy: "none" }),
});

export const toJsonSchema = (schema: KindSchema): object => zodAsJsonSchema(toZod(schema), `dotpack ${schema.kind}`);

export const jsonSchemaText = (jsonSchema: object): string => `${JSON.stringify(jsonSchema, null, 2)}\n`;
