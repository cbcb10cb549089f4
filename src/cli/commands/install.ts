import { install } from "../../commands/install.js";
import { DotpackError } from "../../model/error.js";
import { listSource } from "../../package/load.js";
import { reportEvenIfGated } from "../gate-report.js";
import { type ConsentFlags, type JsonFlag, type ScopeFlags, scopeOf, type WriteFlags } from "../options.js";
import { attended, mayAsk } from "../prompts/attended.js";
import { renderApprovals, renderInstall, renderSummary } from "../render/install.js";
import { renderSourceListing } from "../render/source-listing.js";
import { report } from "../terminal.js";

interface Flags extends JsonFlag, ScopeFlags, WriteFlags, ConsentFlags {
  host?: string[];
  kind?: string[];
  all?: boolean;
  only?: string[];
  as?: string;
  list?: boolean;
  frozen?: boolean;
  fromSkillsLock?: boolean;
}

export async function run(source: string | undefined, flags: Flags): Promise<void> {
  if (flags.list) return show(source, flags);
  const options = { ...flags, source, hosts: flags.host, kinds: flags.kind, scope: scopeOf(flags) };
  const result = await attended(flags, (attendance) => reportEvenIfGated(install({ ...options, ...attendance })));
  // The plan that the user confirmed has already shown the problems.
  const wasConfirmed = mayAsk(flags) && !flags.dryRun && result.written.files > 0 && result.ok;
  report(result, flags.json, () =>
    wasConfirmed ? [...renderSummary(result, "Installed"), ...renderApprovals(result)] : renderInstall(result),
  );
}

async function show(source: string | undefined, flags: Flags): Promise<void> {
  if (source === undefined) {
    throw new DotpackError("usage", "--list needs a source.", { hint: "dotpack list shows what is installed." });
  }
  const listing = await attended(flags, (attendance) => listSource({ source, kinds: flags.kind, ...attendance }));
  report(listing, flags.json, renderSourceListing);
}
