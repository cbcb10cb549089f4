import { DotpackError } from "../../model/error.js";
import { KINDS, type Kind, parseKind } from "../../model/kind.js";
import { findSchemaFile } from "../../schema/find-schema.js";
import { type KindSchema, parseSchema, type SchemaField, typesOf } from "../../schema/schema-file.js";
import { findProjectRoot } from "../../sources/project-root.js";
import type { JsonFlag } from "../options.js";
import { type Line, line, paint, printJson, report, shortPath, table } from "../terminal.js";

type Shown = KindSchema & { file: string };

export async function run(typed: string | undefined, flags: JsonFlag & { jsonSchema?: boolean }): Promise<void> {
  if (flags.jsonSchema && !typed) {
    throw new DotpackError("usage", "--json-schema needs a kind.", { hint: `Choose from: ${KINDS.join(", ")}.` });
  }
  if (!typed) return report({ kinds: KINDS.map(load) }, flags.json, ({ kinds }) => renderAll(kinds));
  const schema = load(parseKind(typed));
  if (!flags.jsonSchema) return report(schema, flags.json, renderOne);
  printJson((await import("../../schema/json-schema.js")).toJsonSchema(schema));
}

/** The same schema as the validator's: the project's own where it has one. */
function load(kind: Kind): Shown {
  const found = findSchemaFile(kind, findProjectRoot(process.cwd()));
  return { ...parseSchema(found), file: found.file };
}

function renderAll(schemas: Shown[]): Line[] {
  const names = ({ fields }: Shown, required: boolean) =>
    fields.flatMap((field) => (field.required === required ? field.name : [])).join(", ") || "-";
  return [
    ...table([
      ["kind", "shape", "required", "optional"].map((head) => paint("bold", head)),
      ...schemas.map((schema) => [schema.kind, schema.template.shape, names(schema, true), names(schema, false)]),
    ]),
    "",
    "`dotpack schema <kind>` shows the types, the counts and the reasons.",
  ];
}

function renderOne({ kind, template, fields, excluded, file }: Shown): Line[] {
  const row = (field: SchemaField, standing: Line) => [
    `  ${field.name}`,
    typesOf(field.type).join(" or ") || "any",
    field.appears_in ?? "",
    standing,
  ];
  const rows = table([
    ...fields.map((field) => row(field, field.required ? "required" : "optional")),
    ...excluded.map((field) => row(field, paint("dim", `excluded: ${field.reason.replace("-", " ")}`))),
  ]);
  const remarks = [...fields, ...excluded].flatMap(({ name, note, override }) => [
    ...(note ? [line`${name}: ${note}`] : []),
    ...(override ? [line`${name} is ${override.decision} by override: ${override.reason} (${override.source})`] : []),
  ]);
  const shape = template.file ? `${template.shape} with ${template.file}` : template.shape;
  return [
    paint("bold", line`${kind}: ${shape}, body ${template.body}`),
    ...(template.one_of ? [line`  Needs one of: ${template.one_of.join(", ")}`] : []),
    ...(rows.length > 0 ? rows : ["  It has no fields."]),
    "",
    ...remarks,
    "Other keys are kept, and an excluded field's type is checked when it is present.",
    paint("dim", line`From ${shortPath(file)}`),
  ];
}
