import { join } from "node:path";
import {
  type AcceptAdrOptions,
  type AdrDecision,
  acceptAdr,
  type RejectAdrOptions,
  rejectAdr,
} from "../../commands/adr-decide.js";
import { type JsonOption, type Line, line, report, shortPath } from "../terminal.js";

export const accept = async (flags: AcceptAdrOptions & JsonOption): Promise<void> =>
  report(await acceptAdr(flags), flags.json, render);

export const reject = async (flags: RejectAdrOptions & JsonOption): Promise<void> =>
  report(await rejectAdr(flags), flags.json, render);

function render({ adr, root, superseded, files, written }: AdrDecision): Line[] {
  const replaces = superseded.length > 0 ? `, and supersedes ADR ${superseded.join(", ")}` : "";
  return [
    ...files.map((file) => line`${written ? "Wrote" : "Would write"} ${shortPath(join(root, file))}`),
    written ? `ADR ${adr.number} is ${adr.status}${replaces}.` : "Nothing was written.",
  ];
}
