import type { Fields } from "./fields.js";
import type { Kind } from "./kind.js";
import type { Output } from "./output.js";
import type { Limit, Setting } from "./restriction.js";
import type { ByScope, HostScope } from "./scope.js";

/** What belongs to a set-up and is no resource. `convert` carries it, or says that it stays behind. Keys are dotted. */
export interface HostSettings {
  /** The first that exists is written to, else the first. */
  files?: Partial<ByScope<readonly string[]>>;
  /** A project's settings that only one person has. */
  privateFile?: string;
  /** Further files, and folders of files, that only `read` understands. */
  alsoReads?: Partial<ByScope<readonly string[]>>;
  /** It ignores a settings file with a comment in it. */
  needsStrictJson?: boolean;
  /** Where a rule in those files does not hold. */
  caveat?: string;
  /** What limits a skill also limits a command of that name. */
  commandsAreSkills?: boolean;
  /** Single values that state a limit. */
  switches?: readonly (SettingKey & { value: unknown; limit: Limit })[];
  /** Lists of the names of the resources that are off. */
  offLists?: readonly (SettingKey & { kind: Kind })[];
  /** The limits that its switches and lists do not state. */
  read?(file: SettingsFile): Setting[];
  /** Undefined where it cannot have the limit. The texts that several limits give one file or block are joined. */
  write?(limit: Limit, place: SettingsPlace): Output[] | undefined;
  /** Keys that `read` covers, or that restrict nothing whatever their names suggest. */
  understood?: readonly string[];
  /** Sections in which every key restricts, unless it is understood. */
  restricting?: readonly string[];
  uncarriedKeys: readonly string[];
  uncarriedPlaces?: Partial<ByScope<readonly string[]>>;
}

interface SettingKey {
  key: string;
  /** Where the host heeds it, if not in both. */
  scope?: HostScope;
}

export interface SettingsFile {
  /** As the table spells it. */
  path: string;
  text: string;
  fields: Fields;
  /** The project's absolute path, by which personal files name it. */
  root: string;
}

export interface SettingsPlace extends Omit<SettingsFile, "root"> {
  scope: HostScope;
  /** For a file or block of the limits' own. */
  name: string;
  /** Every limit that is being written. */
  all: readonly Limit[];
}
