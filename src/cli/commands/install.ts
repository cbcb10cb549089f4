import { type InstallOptions, install, type SourceListing } from "../../commands/install.js";
import type { InstallReport } from "../../installer/install-report.js";
import { attended, mayAsk } from "../attended.js";
import { renderApprovals, renderInstall, renderSummary } from "../render/install.js";
import { renderSourceListing } from "../render/source-listing.js";
import { report } from "../terminal.js";

export async function run(flags: InstallOptions): Promise<void> {
  const result: InstallReport | SourceListing = await attended(install, flags);
  if (!("results" in result)) return report(result, flags.json, renderSourceListing);
  // The plan that the user confirmed has already shown the problems.
  const wasConfirmed = mayAsk(flags) && !flags.dryRun && result.written.files > 0 && result.ok;
  report(result, flags.json, () =>
    wasConfirmed ? [...renderSummary(result, "Installed"), ...renderApprovals(result)] : renderInstall(result),
  );
}
