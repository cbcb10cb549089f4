import { join } from "node:path";
import { writeTree } from "./sandbox.js";

/** Names a runtime that copies the counts of `fields`, gives some of them aliases, and writes `prose` as its clusters.md. */
export function scriptRuntime(box, fields: string[], aliases: Record<string, unknown>, prose = "") {
  const script = `
const { readFileSync, writeFileSync } = require("node:fs");
const { parse } = require(${JSON.stringify(join(import.meta.dirname, "../../node_modules/yaml"))});
const [names, aliases, prose] = ${JSON.stringify([fields, aliases, prose])};
process.chdir(process.argv[2]);
const { kind, total, fields: counted } = parse(readFileSync("counts.yaml", "utf8"));
const fields = names.map((name) => {
  const { count = 0, types = {} } = counted.find((field) => field.name === name) ?? {};
  return { name, type: Object.keys(types), required: count === total, appears_in: count + "/" + total, aliases: aliases[name] };
});
writeFileSync("output/schema.yaml", JSON.stringify({ kind, fields }));
writeFileSync("output/clusters.md", prose || fields.map((field) => "- " + field.name + ": " + field.appears_in).join("\\n"));
`;
  writeTree(box.base, { "runtime.cjs": script });
  box.env.DOTPACK_AGENT_CMD = `${process.execPath} ${join(box.base, "runtime.cjs")}`;
}
