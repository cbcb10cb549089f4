import { DotpackError } from "../model/error.js";
import type { ListedResource } from "../package/select.js";
import { CONSENT, FETCHING, option, SCOPE, WRITING } from "../session/options.js";
import type { InstallReport, InstallResult } from "./install-report.js";

/** The questions that a command may put to the user. Without one, nothing is asked and nothing more is allowed. */
export interface Dialog {
  /** `plugins` are those that live elsewhere or only have dependencies. One that is picked is returned as `plugin:NAME`. */
  pickResources<Choice extends ListedResource>(
    choices: readonly Choice[],
    plugins?: readonly { name: string; description?: string }[],
  ): Promise<(Choice | string)[]>;
  pickHosts(
    hosts: readonly { id: string; label: string; skillsOnly?: object }[],
    inUse: readonly string[],
  ): Promise<string[]>;
  /** Consent to the commands, or to the wider permissions, of these results. */
  allow(need: "exec" | "lossy", results: readonly InstallResult[]): Promise<boolean>;
  confirm(plan: InstallReport): Promise<boolean>;
}

export const declined = (): DotpackError => new DotpackError("interrupted", "Cancelled. Nothing was changed.");

/** The options of every command that fetches, asks and writes. */
export const INSTALLING = { ...SCOPE, ...WRITING, ...CONSENT, ...FETCHING, dialog: option.object<Dialog>() };
