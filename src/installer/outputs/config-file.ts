import { isDeepStrictEqual } from "node:util";
import type { Document } from "../../formats/document.js";
import { hasJsonComment, removeJson, setJson } from "../../formats/json-edit.js";
import { formatOf, parseHostConfig } from "../../formats/read-document.js";
import { positionAt } from "../../formats/text.js";
import { hasTomlComment, removeToml, setToml } from "../../formats/toml-edit.js";
import { sortedByKey } from "../../model/collections.js";
import { DotpackError } from "../../model/error.js";
import { dotted, type FieldPath, type Fields, isFields, valueAt } from "../../model/fields.js";
import { sha256 } from "../../model/hash.js";

/** An entry of a config file, by its key and, within a list, by `computeItemId`. */
export interface EntryAddress {
  path: string;
  key: string[];
  item?: string;
  /** Whether the lock records an item. Only such a one is looked for within a larger group. */
  isRecorded?(item: string): boolean;
}

/** Formatting and the order of keys are no part of an entry. */
export const entryHash = (value: unknown): string =>
  sha256(JSON.stringify(value, (_, inner) => (isFields(inner) ? sortedByKey(inner) : inner)));

const NAMING_KEYS = ["command", "bash", "matcher", "prompt", "url", "hooks"];

/** An item has no name, so it is known by what it matches and runs. Its other settings may then be edited or updated. */
export const computeItemId = (value: unknown): string => sha256(JSON.stringify(value, NAMING_KEYS) ?? "").slice(0, 16);

/** A config that does not parse, or has something else where the entry belongs, stops the run. */
function parseConfig(text: string, { path, key, item }: EntryAddress): Document {
  const document = parseHostConfig(path, text);
  const stop = (offset: number, message: string) =>
    new DotpackError("unreadable", `${path}:${positionAt(text, offset).line}: ${message}`, {
      hint: "Mend the file and run it again. Nothing was written.",
    });
  const [fault] = document.faults;
  if (!document.readable && fault) throw stop(fault.offset, fault.message);
  for (let depth = 1; depth <= key.length - (item ? 0 : 1); depth++) {
    const parent = key.slice(0, depth);
    const value = valueAt(document.fields, parent);
    const isList = depth === key.length;
    if (value === undefined || (isList ? Array.isArray(value) : isFields(value))) continue;
    throw stop(document.locate(parent)?.key ?? 0, `"${dotted(parent)}" is not a ${isList ? "list" : "map"}.`);
  }
  return document;
}

interface Place {
  /** Where the entry is, or where it would be added. */
  path: FieldPath;
  /** In a group of hooks that the user added handlers to, the places of ours. */
  members?: FieldPath[];
}

const MOST_HANDLERS = 30;

function placeOf({ fields }: Document, { key, item, isRecorded }: EntryAddress): Place {
  if (!item) return { path: key };
  const items = (valueAt(fields, key) ?? []) as unknown[];
  const whole = items.findLastIndex((value) => computeItemId(value) === item);
  if (whole !== -1) return { path: [...key, whole] };
  if (!isRecorded?.(item)) return { path: [...key, items.length] };
  for (const [index, group] of items.entries()) {
    const handlers = isFields(group) && Array.isArray(group.hooks) ? group.hooks.slice(0, MOST_HANDLERS) : [];
    const places = [...handlers.keys()];
    const runs = places.flatMap((first) => places.slice(first).map((last) => places.slice(first, last + 1)));
    const ours = runs.find(
      (run) => computeItemId({ ...(group as Fields), hooks: run.map((at) => handlers[at]) }) === item,
    );
    if (ours && !isRecorded(computeItemId(group)))
      return { path: [...key, index], members: ours.map((at) => [...key, index, "hooks", at]) };
  }
  return { path: [...key, items.length] };
}

export function readEntry(text: string, address: EntryAddress): { value: unknown; hash: string } | undefined {
  const document = parseConfig(text, address);
  const { path, members } = placeOf(document, address);
  const whole = valueAt(document.fields, path);
  if (whole === undefined) return undefined;
  const value = members ? { ...whole, hooks: members.map((member) => valueAt(document.fields, member)) } : whole;
  // A comment inside the entry is the user's, and would go with it. So it counts as an edit.
  const isCommented = (members ?? [path]).some((own) => {
    const span = document.format === "json" ? document.locate(own) : undefined;
    return span ? hasJsonComment(text.slice(span.start, span.end)) : hasTomlComment(text, own);
  });
  return { value, hash: entryHash(isCommented ? [value] : value) };
}

const keptMark = (path: string, parent: FieldPath): string => `${path}#${parent.join("/")}`;

const isEmpty = (value: unknown): boolean =>
  typeof value === "object" && value !== null && Object.keys(value).length === 0;

/** Notes in `kept` an empty parent that was there first, so that `dropEntry` leaves it. */
export function putEntry(text: string, address: EntryAddress, value: unknown, kept: Set<string>): string {
  const document = parseConfig(text, address);
  const { path, members } = placeOf(document, address);
  if (members) return members.reduce((edited, own, at) => setJson(edited, own, valueAt(value, ["hooks", at])), text);
  for (let depth = 0; depth < path.length && document.format === "json"; depth++) {
    const parent = path.slice(0, depth);
    if (isEmpty(valueAt(document.fields, parent)) && document.locate(parent)) kept.add(keptMark(address.path, parent));
  }
  const edited = document.format === "toml" ? setToml(text, path, value as Fields) : setJson(text, path, value);
  const after = parseHostConfig(address.path, edited);
  if (!after.readable || !isDeepStrictEqual(valueAt(after.fields, path), JSON.parse(JSON.stringify(value)))) {
    throw new DotpackError("conflict", `"${dotted(path)}" cannot be added to ${address.path} as it is laid out.`, {
      hint: `Write "${dotted(address.key.slice(0, 1))}" once, as a plain table, and run it again.`,
    });
  }
  return edited;
}

/** Also removes each parent that dotpack made and that is now empty. */
export function dropEntry(text: string, address: EntryAddress, kept: ReadonlySet<string>): string {
  const { path, members } = placeOf(parseConfig(text, address), address);
  if (members) return members.reduceRight((edited, own) => removeJson(edited, own), text);
  if (formatOf(address.path) === "toml") return removeToml(text, path);
  let edited = removeJson(text, path);
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const parent = path.slice(0, depth);
    const span = parseHostConfig(address.path, edited).locate(parent);
    const isBare = span !== undefined && edited.slice(span.start + 1, span.end - 1).trim() === "";
    if (!isBare || kept.has(keptMark(address.path, parent))) break;
    edited = removeJson(edited, parent);
  }
  return edited;
}
