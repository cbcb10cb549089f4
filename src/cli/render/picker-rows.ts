import { groupBy, unique } from "../../model/collections.js";
import { toFileKind } from "../../package/host-layouts.js";
import type { ListedResource } from "../../package/select.js";
import { fieldsOf, type SourceDocument } from "../../package/source-document.js";
import { countByKind } from "./install.js";
import { groupResources } from "./source-listing.js";

export interface PickerRow<Choice> {
  members: Choice[];
  /** What the confirmation calls it. */
  title: string;
  label: string;
  /** What a search is held against. */
  words: string;
}

/** Equal for the copies of one resource that several plugins carry. */
function identify({ kind, name, description, found }: ListedResource & { found?: SourceDocument }): string {
  const content = found && (toFileKind(kind) === "config" ? JSON.stringify(fieldsOf(found)) : found.document.text);
  return `${kind} ${name} ${content ?? description}`;
}

/** The plugins, and then each resource once, by kind. A heading is a choice too, which stands for all its members. */
export function listPickerRows<Choice extends ListedResource>(choices: readonly Choice[]): PickerRow<Choice>[] {
  const plugins = groupResources(choices.filter((one) => one.plugins.length > 0)).map(({ title, members }) => ({
    members,
    title,
    label: `${title}  ${countByKind(members)}`,
    words: title,
  }));
  const distinct = [...groupBy(choices, identify).values()].map((copies) => ({
    one: copies[0] as Choice,
    homes: unique(copies.flatMap((copy) => copy.plugins)),
  }));
  const namesakes = groupBy(distinct, ({ one }) => `${one.kind} ${one.name}`);
  const byKind = [...groupBy(distinct, ({ one }) => one.kind)].flatMap(([kind, own]) => {
    const members = own.map(({ one }) => one);
    const heading = kind === "memory" ? kind : `${kind}s`;
    const rows = own.map(({ one, homes }) => {
      const title = `${kind} ${one.name}`;
      const place = (namesakes.get(title) ?? []).length > 1 ? ` in ${one.path}` : "";
      const label = `  ${one.name} [${kind}${place}]  ${one.description}`;
      return { members: [one], title, label, words: `${label} ${homes.join(" ")}` };
    });
    return [
      { members, title: `all ${countByKind(members)}`, label: `${heading} (all ${own.length})`, words: heading },
      ...rows,
    ];
  });
  return [...plugins, ...byKind];
}
