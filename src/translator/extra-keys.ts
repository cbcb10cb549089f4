import { type Fields, lookUp } from "../model/fields.js";
import { type Grade, type Loss, loss } from "../model/loss.js";
import type { Resource } from "../model/resource.js";
import { COMMAND_KEYS, hasGuardHook } from "./declared-commands.js";

/** A key that one host reads and that dotpack does not model. */
export interface KeySpec {
  /** What it costs to lose it. */
  stake: Grade | ((value: unknown) => Grade);
  accepts?(value: unknown): boolean;
  /** It can grant rights or run commands, so it is only ever written for a file of this host's own dialect. */
  isPowerful?: boolean;
}

export interface KeyTable {
  label: string;
  keys: Readonly<Record<string, KeySpec>>;
  /** `refused` also covers a host that would pass unknown keys on to its model's API. */
  unknownKeys: "ignored" | "refused";
}

type Accepts = KeySpec["accepts"];
export const information = (accepts?: Accepts): KeySpec => ({ stake: "note", accepts });
export const setting = (accepts?: Accepts): KeySpec => ({ stake: "behaviour", accepts });
export const power = (stake: KeySpec["stake"], accepts?: Accepts): KeySpec => ({ stake, accepts, isPowerful: true });

/** A `hooks` key. Losing it widens permissions if one of its hooks is a guard. */
export const ownHooks = power((hooks) => (hasGuardHook(hooks) ? "permission" : "behaviour"));

/** A key that names the agent to run under, where some agents may not change anything. */
export const runsAs = (...readOnly: string[]): KeySpec =>
  power((agent) => (readOnly.some((name) => name === agent) ? "permission" : "behaviour"));

export const isNumber = (value: unknown): value is number => typeof value === "number" && Number.isFinite(value);
export const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) > 0;
export const isBoolean = (value: unknown): value is boolean => typeof value === "boolean";

export function gradeKeys(ext: Fields, { keys }: Pick<KeyTable, "keys">): Record<string, Grade> {
  return Object.fromEntries(
    Object.entries(ext).flatMap(([key, value]) => {
      const stake = lookUp(keys, key)?.stake ?? "note";
      const grade = typeof stake === "function" ? stake(value) : stake;
      return grade === "note" ? [] : [[key, grade]];
    }),
  );
}

export interface PlacedKeys {
  emitted: Fields;
  /** For a `dotpack:meta` comment. */
  carried: Fields;
  losses: Loss[];
}

/** Decides for each key of `ext` whether it is written, carried in a comment or only reported. */
export function placeExtraKeys(resource: Resource, table: KeyTable, host: string, taken: string[]): PlacedKeys {
  const isNative = resource.source.dialect === host;
  const emitted: [string, unknown][] = [];
  const carried: [string, unknown][] = [];
  const losses: Loss[] = [];
  for (const [key, value] of Object.entries(resource.ext)) {
    const spec = lookUp(table.keys, key);
    const grade = lookUp(resource.stakes, key) ?? "note";
    const isRead = spec && (spec.accepts?.(value) ?? true) && (isNative || !spec.isPowerful);
    const isHarmless = !spec && !taken.includes(key) && table.unknownKeys === "ignored" && grade === "note";
    if (isRead || (isHarmless && (isNative || !COMMAND_KEYS.includes(key)))) {
      emitted.push([key, value]);
    } else if (grade === "permission") {
      losses.push(loss(grade, key, `${table.label} cannot apply "${key}", so the limit that it sets is gone.`));
    } else if (COMMAND_KEYS.includes(key) || spec?.isPowerful) {
      losses.push(loss("behaviour", key, `"${key}" is not carried over to ${table.label}, so it has no effect.`));
    } else {
      carried.push([key, value]);
      const effect = grade === "note" ? `does not accept this "${key}"` : `has no "${key}", so it has no effect`;
      losses.push(loss(grade, key, `${table.label} ${effect}. It is kept in a dotpack:meta comment.`));
    }
  }
  return { emitted: Object.fromEntries(emitted), carried: Object.fromEntries(carried), losses };
}

/** A comment is invisible in rendered Markdown, so nothing that grants rights is taken from one. */
export const restorable = (meta: Fields, { keys }: Pick<KeyTable, "keys">): Fields =>
  Object.fromEntries(
    Object.entries(meta).filter(([key]) => !COMMAND_KEYS.includes(key) && !lookUp(keys, key)?.isPowerful),
  );
