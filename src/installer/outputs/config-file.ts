import { hasFault } from "../../formats/document.js";
import { readJson } from "../../formats/json.js";
import { hasJsonComment, removeJson, setJson, type ValueEdit } from "../../formats/json-edit.js";
import { formatOf, parseDocument } from "../../formats/read-document.js";
import { positionAt } from "../../formats/text.js";
import { removeToml, setToml, tomlCommentTest } from "../../formats/toml-edit.js";
import { sortedByKey } from "../../model/collections.js";
import type { Document } from "../../model/document.js";
import { DotpackError } from "../../model/error.js";
import { dotted, type FieldPath, isFields, valueAt } from "../../model/fields.js";
import { sha256 } from "../../model/hash.js";
import { memoise } from "../../model/memoise.js";
import type { LockedOutput } from "../lock/locked-output.js";
import { addressOf, type SharedFile } from "./shared-file.js";

/** Formatting and the order of keys are no part of an entry. */
export const entryHash = (value: unknown): string =>
  sha256(JSON.stringify(value, (_, inner) => (isFields(inner) ? sortedByKey(inner) : inner)));

const NAMING_KEYS = ["command", "bash", "matcher", "prompt", "url", "hooks"];

/** An item has no name, so it is known by what it matches and runs. Its other settings may then be edited or updated. */
export const computeItemId = (value: unknown): string => sha256(JSON.stringify(value, NAMING_KEYS) ?? "").slice(0, 16);

interface Place {
  /** Undefined for an item that is not in its list. */
  path?: FieldPath;
  /** In a group of hooks that the user added handlers to, the places of ours. */
  members?: FieldPath[];
}

const MOST_HANDLERS = 30;

/** A JSON or TOML config that the user shares. Edits are gathered, and `render` makes them all at once. */
export class ConfigFile implements SharedFile {
  private readonly document: Document;
  /** An undefined value removes the entry. */
  private readonly edits = new Map<string, { entry: LockedOutput; value: unknown }>();
  private readonly itemIds = memoise((items: readonly unknown[]) => items.map(computeItemId));
  private readonly tomlComments = memoise(() => tomlCommentTest(this.document.text));

  constructor(
    private readonly path: string,
    text: string,
    /** Empty parents that were there first, and that a removal leaves. */
    private readonly kept: Set<string>,
    /** Only an item that the lock records is looked for within a larger group. */
    private readonly isLocked: (item: string) => boolean = () => false,
  ) {
    this.document = parseDocument(formatOf(path), text);
  }

  read(entry: LockedOutput) {
    const edit = this.edits.get(addressOf(entry));
    if (edit) return edit.value === undefined ? undefined : { value: edit.value, hash: entryHash(edit.value) };
    const { fields } = this.document;
    const { path, members } = this.find(entry);
    const whole = path && valueAt(fields, path);
    if (!path || whole === undefined) return undefined;
    const value = members ? { ...whole, hooks: members.map((member) => valueAt(fields, member)) } : whole;
    // A comment inside the entry is the user's, and would go with it. So it counts as an edit.
    return { value, hash: entryHash((members ?? [path]).some((own) => this.hasComment(own)) ? [value] : value) };
  }

  set(entry: LockedOutput, value: unknown): void {
    this.edits.set(addressOf(entry), { entry, value });
    const { key = [], item } = entry;
    for (let depth = 0; value !== undefined && depth < key.length + (item ? 1 : 0); depth++) {
      const parent = key.slice(0, depth);
      const isEmpty = Object.keys(valueAt(this.document.fields, parent) ?? [0]).length === 0;
      if (isEmpty && this.document.format === "json" && this.document.locate(parent)) this.kept.add(this.mark(parent));
    }
  }

  render(): string {
    const { format, text, fields } = this.document;
    const puts: ValueEdit[] = [];
    const removals: FieldPath[] = [];
    for (const { entry, value } of this.edits.values()) {
      const { key = [] } = entry;
      const { path, members } = this.find(entry);
      // Each new item gets an index of its own, past the list's end.
      const appended = [...key, ((valueAt(fields, key) as unknown[] | undefined)?.length ?? 0) + puts.length];
      if (value === undefined) removals.push(...(members ?? (path ? [path] : [])));
      else if (members) puts.push(...members.map((own, at) => ({ path: own, value: valueAt(value, ["hooks", at]) })));
      else puts.push({ path: path ?? appended, value });
    }
    const [put, remove] = format === "toml" ? [setToml, removeToml] : [setJson, removeJson];
    const added = puts.length > 0 ? this.verified(put(text, puts), puts) : text;
    if (removals.length === 0) return added;
    return format === "toml" ? remove(added, removals) : this.pruned(remove(added, removals), removals);
  }

  /** Some layouts, such as a repeated key, hide what is added. */
  private verified(edited: string, puts: readonly ValueEdit[]): string {
    const { fields } = parseDocument(this.document.format, edited);
    const hashesAt = memoise((parent: unknown) => new Set(Object.values(parent ?? {}).map(entryHash)));
    const lost = puts.find(({ path, value }) => !hashesAt(valueAt(fields, path.slice(0, -1))).has(entryHash(value)));
    if (!lost) return edited;
    throw new DotpackError("conflict", `"${dotted(lost.path)}" cannot be added to ${this.path} as it is laid out.`, {
      hint: `Write "${lost.path[0]}" once, as a plain table, and run it again.`,
    });
  }

  /** Removes each parent that dotpack made and that is now empty. */
  private pruned(text: string, removed: readonly FieldPath[]): string {
    const { locate } = readJson(text);
    const parents = new Map(
      removed.filter(({ length }) => length > 0).map((path) => [this.mark(path.slice(0, -1)), path.slice(0, -1)]),
    );
    const bare = [...parents].flatMap(([mark, parent]) => {
      const span = this.kept.has(mark) ? undefined : locate(parent);
      return span && text.slice(span.start + 1, span.end - 1).trim() === "" ? [parent] : [];
    });
    return bare.length > 0 ? this.pruned(removeJson(text, bare), bare) : text;
  }

  private mark(parent: FieldPath): string {
    return `${this.path}#${parent.join("/")}`;
  }

  private hasComment(path: FieldPath): boolean {
    const { format, text, locate } = this.document;
    if (format === "toml") return this.tomlComments()(path);
    const span = hasFault(this.document, "loose-json") && locate(path);
    return span ? hasJsonComment(text.slice(span.start, span.end)) : false;
  }

  private find({ key = [], item }: LockedOutput): Place {
    this.assertRoomFor(key, item !== undefined);
    if (!item) return { path: key };
    const items = (valueAt(this.document.fields, key) ?? []) as unknown[];
    const ids = this.itemIds(items);
    if (ids.includes(item)) return { path: [...key, ids.lastIndexOf(item)] };
    for (const [index, group] of this.isLocked(item) ? items.entries() : []) {
      if (!isFields(group) || !Array.isArray(group.hooks) || this.isLocked(ids[index] ?? "")) continue;
      const handlers = group.hooks.slice(0, MOST_HANDLERS);
      const places = [...handlers.keys()];
      const runs = places.flatMap((first) => places.slice(first).map((last) => places.slice(first, last + 1)));
      const ours = runs.find((run) => computeItemId({ ...group, hooks: run.map((at) => handlers[at]) }) === item);
      if (ours) return { path: [...key, index], members: ours.map((at) => [...key, index, "hooks", at]) };
    }
    return {};
  }

  /** A config that does not parse, or has something else where the entry belongs, stops the run. */
  private assertRoomFor(key: readonly string[], isItem: boolean): void {
    const { text, readable, faults, fields, locate } = this.document;
    const stop = (offset: number, message: string) =>
      new DotpackError("unreadable", `${this.path}:${positionAt(text, offset).line}: ${message}`, {
        hint: "Mend the file and run it again. Nothing was written.",
      });
    if (!readable && faults[0]) throw stop(faults[0].offset, faults[0].message);
    for (let depth = 1; depth <= key.length - (isItem ? 0 : 1); depth++) {
      const parent = key.slice(0, depth);
      const value = valueAt(fields, parent);
      const isList = depth === key.length;
      if (value === undefined || (isList ? Array.isArray(value) : isFields(value))) continue;
      throw stop(locate(parent)?.key ?? 0, `"${dotted(parent)}" is not a ${isList ? "list" : "map"}.`);
    }
  }
}
