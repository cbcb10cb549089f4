import { type InstallOptions, install } from "../../commands/install.js";

import { reportEvenIfGated } from "../gate-report.js";
import { attended, mayAsk } from "../prompts/attended.js";
import { renderApprovals, renderInstall, renderSummary } from "../render/install.js";
import { renderSourceListing } from "../render/source-listing.js";
import { report } from "../terminal.js";

export async function run(source: string | undefined, flags: InstallOptions): Promise<void> {
  const options = { ...flags, source };
  if (flags.list) {
    const listing = await attended(flags, (attendance) => install({ ...options, ...attendance, list: true }));
    return report(listing, flags.json, renderSourceListing);
  }
  const result = await attended(flags, (attendance) => reportEvenIfGated(install({ ...options, ...attendance })));
  // The plan that the user confirmed has already shown the problems.
  const wasConfirmed = mayAsk(flags) && !flags.dryRun && result.written.files > 0 && result.ok;
  report(result, flags.json, () =>
    wasConfirmed ? [...renderSummary(result, "Installed"), ...renderApprovals(result)] : renderInstall(result),
  );
}
