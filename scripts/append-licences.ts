import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

function noticeOf(folder: string): string {
  const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name}\n\n${readFileSync(join(folder, licence), "utf8")}`;
}

/** A bundler plugin. The report's script is copied into every report, so it carries its libraries' licences itself. */
export const appendLicences = {
  name: "append-licences",
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle).filter(({ type }) => type === "chunk")) {
      const folders = new Set(chunk.moduleIds.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
      chunk.code += `\n/*\n${[...folders].sort().map(noticeOf).join("\n")}*/\n`;
    }
  },
};
