import { type ValidateOptions, validate } from "../../commands/validate.js";
import { renderValidation, summarise } from "../render/validation.js";
import { report, verbatim } from "../terminal.js";

export async function run(flags: ValidateOptions): Promise<void> {
  const result = await validate(flags);
  const { format, json, dryRun = false } = flags;
  report(result, json || format === "json", ({ formatted }) =>
    formatted === undefined
      ? renderValidation(result, dryRun)
      : [formatted ? verbatim(formatted) : [], format === "github" ? summarise(result) : []].flat(),
  );
}
