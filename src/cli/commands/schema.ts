import { type SchemaOptions, type ShownSchema, schema } from "../../commands/schema.js";
import { describeField, typeNameOf } from "../../schema/reference.js";
import type { SchemaField } from "../../schema/schema-file.js";
import { type Line, line, paint, report, shortPath, table } from "../terminal.js";

export async function run(flags: SchemaOptions): Promise<void> {
  report(await schema(flags), flags.json || flags.jsonSchema, (result) => {
    if ("markdown" in result)
      return String(result.markdown)
        .trimEnd()
        .split("\n")
        .map((text) => line`${text}`);
    return "kinds" in result ? renderAll(result.kinds) : renderOne(result as ShownSchema);
  });
}

function renderAll(schemas: ShownSchema[]): Line[] {
  const names = ({ fields }: ShownSchema, required: boolean) =>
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

function renderOne({ kind, template, fields, excluded, file }: ShownSchema): Line[] {
  const row = (field: SchemaField, standing: Line) => [
    `  ${field.name}`,
    typeNameOf(field),
    field.appears_in ?? "",
    standing,
  ];
  const rows = table([
    ...fields.map((field) => row(field, field.required ? "required" : "optional")),
    ...excluded.map((field) => row(field, paint("dim", `excluded: ${field.reason.replace("-", " ")}`))),
  ]);
  const remarks = [...fields, ...excluded].flatMap((field) => {
    const { name, override } = field;
    const said = describeField(field).replaceAll("`", "");
    return [
      ...(said ? [line`${name}: ${said}`] : []),
      ...(override ? [line`${name} is ${override.decision} by override: ${override.reason} (${override.source})`] : []),
    ];
  });
  const shape = template.file ? `${template.shape} with ${template.file}` : template.shape;
  return [
    paint("bold", line`${kind}: ${shape}, body ${template.body}`),
    ...(template.one_of ? [line`  Needs one of: ${template.one_of.join(", ")}`] : []),
    ...(rows.length > 0 ? rows : ["  It has no fields."]),
    "",
    ...remarks,
    "",
    "Other keys are kept, and an excluded field's type is checked when it is present.",
    paint("dim", line`From ${shortPath(file)}`),
  ];
}
