import { scaffold } from "../../commands/new.js";
import { commonSections } from "../../survey/index.js";
import type { JsonFlag, WriteFlags } from "../options.js";
import { line, report } from "../terminal.js";

interface Flags extends JsonFlag, WriteFlags {
  dir?: string;
  description?: string;
}

export function run(kind: string, name: string, { dir, json, ...flags }: Flags): void {
  const result = scaffold({ ...flags, kind, name, folder: dir, sections: commonSections });
  report(result, json, ({ file, text, dryRun }) =>
    dryRun
      ? [line`Would create ${file}:`, "", text.trimEnd()]
      : [line`Created ${file}. Fill it in, then run dotpack validate.`],
  );
}
