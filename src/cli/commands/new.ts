import { type ScaffoldOptions, scaffold } from "../../commands/new.js";
import { commonSections } from "../../survey/count/common-sections.js";

import { line, report } from "../terminal.js";

export function run(flags: ScaffoldOptions): void {
  const result = scaffold({ ...flags, sections: commonSections });
  report(result, flags.json, ({ file, text, dryRun, backup }) =>
    dryRun
      ? [line`Would create ${file}:`, "", text.trimEnd()]
      : [
          line`Created ${file}. Fill it in, then run dotpack validate.`,
          ...(backup ? [line`The former file is kept as ${backup}.`] : []),
        ],
  );
}
