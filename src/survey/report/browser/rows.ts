import type { PageField, PageKind } from "../page-data.js";

/** A field as the table shows it. With a dialect chosen, `count` and `total` are of that dialect alone. */
export interface Row {
  key: string;
  kind: PageKind;
  field: PageField;
  count: number;
  total: number;
  /** The alias, nested key or value by which the search found it. */
  foundBy?: string;
}

export interface Filter {
  search: string;
  kind: string;
  dialect: string;
}

const DECISIONS = ["required", "optional", "host setting", "excluded"];

export const decisionOf = ({ basis, decision }: PageField): string =>
  basis === "adapter-layer" ? "host setting" : decision;

const byText = new Intl.Collator("en", { numeric: true }).compare;

/** Each sorts upwards. */
const ORDERS = {
  name: (a, b) => byText(a.field.name, b.field.name),
  kind: (a, b) => byText(a.kind.kind, b.kind.kind),
  examples: (a, b) => a.count / a.total - b.count / b.total,
  owners: (a, b) => a.field.owners / a.kind.owners - b.field.owners / b.kind.owners,
  decision: (a, b) => DECISIONS.indexOf(decisionOf(a.field)) - DECISIONS.indexOf(decisionOf(b.field)),
  hosts: (a, b) => a.field.hosts.length - b.field.hosts.length,
} satisfies Record<string, (a: Row, b: Row) => number>;

export interface Order {
  by: keyof typeof ORDERS;
  descending: boolean;
}

export function listRows(kinds: readonly PageKind[], { search, dialect }: Filter): Row[] {
  const wanted = folded(search.trim());
  const isWanted = (text: string) => !wanted || folded(text).includes(wanted);
  const inDialect = ({ dialects }: PageField | PageKind) => dialects.find(({ name }) => name === dialect)?.count ?? 0;
  return kinds.flatMap((kind) =>
    kind.fields.flatMap((field, index): Row[] => {
      const [count, total] = dialect ? [inDialect(field), inDialect(kind)] : [field.count, kind.total];
      if (count === 0) return [];
      const row = { key: `${kind.kind}-${index}`, kind, field, count, total };
      if (isWanted(field.name)) return [row];
      const foundBy = [...field.aliases, ...[...field.nested, ...field.values].map(({ name }) => name)].find(isWanted);
      return foundBy === undefined ? [] : [{ ...row, foundBy }];
    }),
  );
}

const foldedTexts = new Map<string, string>();

/** So that `max turns` finds `maxTurns` and `max_turns`. It is remembered, since each keystroke asks for every text. */
function folded(text: string): string {
  const known = foldedTexts.get(text) ?? text.toLowerCase().replace(/(?<=[^\s_-])[\s_-]+/g, "");
  foldedTexts.set(text, known);
  return known;
}

/** What the search found by name comes first. */
export const sortRows = (rows: readonly Row[], { by, descending }: Order): Row[] =>
  rows.toSorted(
    (a, b) =>
      Number("foundBy" in a) - Number("foundBy" in b) || ORDERS[by](a, b) * (descending ? -1 : 1) || b.count - a.count,
  );
