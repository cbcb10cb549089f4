// Regenerates schema/json/ and docs/fields.md from the reviewed schemas.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KINDS } from "../src/model/kind.js";
import { jsonSchemaText, toJsonSchema } from "../src/schema/json-schema.js";
import { PACKAGE_ROOT } from "../src/schema/package-root.js";
import { fieldReference } from "../src/schema/reference.js";
import { loadSchema } from "../src/schema/schema-file.js";

for (const kind of KINDS) {
  writeFileSync(join(PACKAGE_ROOT, "schema", "json", `${kind}.json`), jsonSchemaText(toJsonSchema(loadSchema(kind))));
}
writeFileSync(join(PACKAGE_ROOT, "docs", "fields.md"), fieldReference(KINDS.map((kind) => loadSchema(kind))));
