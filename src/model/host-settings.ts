import type { FieldPath } from "./fields.js";
import type { ByScope } from "./scope.js";

/** What belongs to a set-up and is no resource. `convert` heeds it, or says that it stays behind. */
export interface HostSettings {
  /** A project's settings that only one person has. */
  privateFile?: string;
  /** Where the settings list the skills that are off. */
  disabledSkills?: FieldPath;
  /** Dotted. */
  uncarriedKeys: readonly string[];
  uncarriedPlaces?: Partial<ByScope<readonly string[]>>;
}
