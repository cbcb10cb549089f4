// What the bundler leaves to do: the shipped schemas as ready code, and the licences of the libraries that it bundled.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KINDS } from "../src/model/kind.js";
import { compileSchema } from "../src/schema/compile.js";
import { findSchemaFile } from "../src/schema/find-schema.js";
import { precompiledName } from "../src/schema/live-schema.js";
import { parseSchema } from "../src/schema/schema-file.js";

export function finishBuild(bundled: string[]) {
  mkdirSync("dist/schemas", { recursive: true });
  for (const kind of KINDS) {
    const file = findSchemaFile(kind);
    writeFileSync(precompiledName(kind), compileSchema(parseSchema(file)).asModule(file.text));
  }
  const licences = bundled.map((name) => {
    const folder = join("node_modules", name);
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `${name}\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licences.join("\n\n"));
}
