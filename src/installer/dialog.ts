import { DotpackError } from "../model/error.js";
import type { ListedResource } from "../package/load.js";
import type { InstallReport, InstallResult } from "./install-report.js";

/** The questions that a command may put to the user. Without one, nothing is asked and nothing more is allowed. */
export interface Dialog {
  pickResources<Choice extends ListedResource>(choices: readonly Choice[]): Promise<Choice[]>;
  pickHosts(hosts: readonly { id: string; label: string }[], inUse: readonly string[]): Promise<string[]>;
  /** Consent to the commands, or to the wider permissions, of these results. */
  allow(need: "exec" | "lossy", results: readonly InstallResult[]): Promise<boolean>;
  confirm(plan: InstallReport): Promise<boolean>;
}

export const declined = (): DotpackError => new DotpackError("interrupted", "Cancelled. Nothing was changed.");
