import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import type { SchemaFile } from "./find-schema.js";
import { toJsonSchema } from "./json-schema.js";
import { parseSchema } from "./schema-file.js";

/** Schema YAML → zod → JSON Schema → ajv. `asModule` gives the same as CommonJS that needs neither zod nor ajv. */
export function compileSchema(file: SchemaFile) {
  const schema = parseSchema(file);
  const ajv = new Ajv({ allErrors: true, allowUnionTypes: true, validateSchema: false, code: { source: true } });
  const validate = ajv.compile(toJsonSchema(schema));
  const exports = `module.exports = { validate: module.exports, ...${JSON.stringify({ template: schema.template, text: file.text })} };`;
  return { template: schema.template, validate, asModule: () => `${standalone.default(ajv, validate)}\n${exports}\n` };
}
