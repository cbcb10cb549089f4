import { scaffold } from "../../commands/new.js";
import { commonSections } from "../../survey/count/common-sections.js";
import type { JsonFlag } from "../options.js";
import { line, report } from "../terminal.js";

export function run(kind: string, name: string, flags: JsonFlag): void {
  const result = scaffold({ ...flags, kind, name, sections: commonSections });
  report(result, flags.json, ({ file, text, dryRun }) =>
    dryRun
      ? [line`Would create ${file}:`, "", text.trimEnd()]
      : [line`Created ${file}. Fill it in, then run dotpack validate.`],
  );
}
