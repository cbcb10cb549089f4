import { validate } from "../../commands/validate.js";
import { DotpackError } from "../../model/error.js";
import type { JsonFlag } from "../options.js";
import { renderValidation, summarise } from "../render/validation.js";
import { print, printJson, report } from "../terminal.js";

interface Flags extends JsonFlag {
  host?: string[];
  strict?: boolean;
  fix?: boolean;
  dryRun?: boolean;
  allowPlugins?: boolean;
  format?: "text" | "json" | "github" | "sarif";
}

export async function run(paths: string[], { host, json, format = json ? "json" : "text", ...flags }: Flags) {
  if (json && format !== "json") {
    throw new DotpackError("usage", `--json and --format ${format} name different formats.`, {
      hint: "Pass one of them.",
    });
  }
  const result = await validate({ ...flags, paths, hosts: host });
  if (format === "sarif") printJson((await import("../../validator/reports/sarif.js")).toSarif(result));
  else if (format === "github") {
    print([...(await import("../../validator/reports/annotations.js")).toAnnotations(result), summarise(result)]);
  } else report(result, format === "json", () => renderValidation(result, flags.dryRun === true));
  if (!result.ok) process.exitCode = 1;
}
