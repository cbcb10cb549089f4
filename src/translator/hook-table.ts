import { hookEntries } from "../formats/config-entries.js";
import type { SourceFile } from "../model/adapter.js";
import { type Fields, isFields, isText, valueAt } from "../model/fields.js";
import type { ByScope } from "../model/scope.js";
import type { MatcherSyntax } from "./hook-matcher.js";
import type { Protocol } from "./hook-protocol.js";
import { type Check, when } from "./rejections.js";

export interface HookTable extends Protocol, MatcherSyntax {
  /** The config file, or for the `own-file` layout the folder of them. */
  file: ByScope<string>;
  alsoReads?: Partial<ByScope<readonly string[]>>;
  /** Where bundled scripts go. */
  scripts: ByScope<string>;
  /**
   * - `grouped`: `hooks.<event>` lists groups of handlers, by matcher.
   * - `flat`: `hooks.<event>` lists handlers, each with its matcher.
   * - `own-file`: grouped, in one file for each resource.
   * - `named`: under a key for each resource; grouped on tool events and flat on the others.
   */
  layout: "grouped" | "flat" | "own-file" | "named";
  /** Top-level keys that the file must have. */
  header?: Fields;
  /** The host's name for each neutral event that it has. */
  events: Readonly<Record<string, string>>;
  /** Further spellings that it reads, with their neutral event and the tool that they imply. */
  eventAliases?: Readonly<Record<string, readonly [event: string, matcher?: string]>>;
  /** Events that only this host has. */
  ownEvents?: readonly string[];
  /** Further keys that it reads on a handler. */
  handlerKeys?: readonly string[];
  timeoutUnit: "seconds" | "milliseconds";
  /** On events other than tool events, it compares a matcher whole. */
  hasExactMatchers?: boolean;
  refusesEmptyMatcher?: boolean;
  /** One event that it does not know voids the whole file. */
  refusesUnknownEvents?: boolean;
  /** Matches what it would change in a command as it loads its config. Such a command moves into a script. */
  garbles?: RegExp;
  /** That is never what an author meant, even one who wrote for this host. */
  garblesItsOwn?: boolean;
  /** The project's root within double quotes, in the shell that runs a hook. */
  projectRoot: string;
  /** Variables that the host sets for a hook. */
  variables?: readonly string[];
  recognises?(file: SourceFile): boolean;
  rejects: readonly Check[];
}

export const sameEvents = (...names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, name]));

export const listEvents = ({
  events,
  eventAliases = {},
  ownEvents = [],
}: Pick<HookTable, "events" | "eventAliases" | "ownEvents">): string[] => [
  ...Object.values(events),
  ...Object.keys(eventAliases),
  ...ownEvents,
];

export const switchesHooksOff = (settings: Fields): boolean =>
  settings.disableAllHooks === true || valueAt(settings, ["hooksConfig", "enabled"]) === false;

/** For a host to which one such handler voids the file. */
export const wronglyTypedHandler: Check = when(
  "invalid-field",
  "a hook has a value of the wrong type",
  ({ document }) =>
    hookEntries(document).some(({ value }) => {
      const { command = "", timeout = 0 } = isFields(value) ? value : { command: null };
      return !isText(command) || typeof (timeout ?? 0) !== "number";
    }),
);
