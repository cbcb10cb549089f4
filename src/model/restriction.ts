export const EFFECTS = ["deny", "ask", "off", "by-hand", "mode", "other", "none"] as const;

/** What one setting rules out, in no host's terms. */
export interface Limit {
  /**
   * - `deny`, `ask`: calls of the tool `subject` are refused, or need approval.
   * - `off`: resources of the kind `subject` are switched off. `by-hand`: only the user may invoke them.
   * - `mode`: sessions start in `plan` mode, or there is `no-bypass` of their prompts.
   * - `other`: it restricts in a way that has no neutral form. `subject` is the kind that it limits, or empty.
   * - `none`: it limits a tool that only its own host has.
   */
  effect: (typeof EFFECTS)[number];
  subject: string;
  /**
   * Narrows it to a resource's name, a domain, a command line or a path. In the first three `*` is any text.
   * A path is a glob that starts with `./`, `~/` or `/`, or else matches at any depth. A folder stands for all in it.
   */
  pattern?: string;
  /** Patterns that are let through all the same. */
  except?: string[];
}

/** A limit as its host's settings state it. */
export interface Setting extends Limit {
  /** Names it to the user, as its key and value. */
  written: string;
  /** It says what its author wants, and its host does not act on it. */
  isUnheeded?: boolean;
}

export interface Restriction extends Setting {
  file: string;
  /** Only one person has that file. */
  isPrivate?: boolean;
}
