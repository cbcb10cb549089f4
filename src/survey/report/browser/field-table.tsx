import { useState } from "preact/hooks";
import type { PageData } from "../page-data.js";
import { FieldDetails } from "./field-details.js";
import { Paged } from "./paged.js";
import { Code, Share } from "./parts.js";
import { decisionOf, type Order, type Row } from "./rows.js";

/** Each with the order in which it first sorts. */
const COLUMNS: (Order & { title: string })[] = [
  { title: "Field", by: "name", descending: false },
  { title: "Kind", by: "kind", descending: false },
  { title: "Examples", by: "examples", descending: true },
  { title: "Owners", by: "owners", descending: true },
  { title: "Decision", by: "decision", descending: false },
  { title: "Read by", by: "hosts", descending: true },
];

interface Props {
  data: PageData;
  rows: readonly Row[];
  order: Order;
  onSort: (order: Order) => void;
}

export function FieldTable({ data, rows, order, onSort }: Props) {
  const headings = COLUMNS.map(({ title, by, descending }) => {
    const isSorted = by === order.by;
    return (
      <th scope="col" class={by} aria-sort={isSorted ? (order.descending ? "descending" : "ascending") : undefined}>
        <button type="button" onClick={() => onSort({ by, descending: isSorted ? !order.descending : descending })}>
          {title}
        </button>
      </th>
    );
  });
  return (
    <Paged items={rows} first={50}>
      {(shown) => (
        <table class="fields" aria-labelledby="fields">
          <thead>
            <tr>{headings}</tr>
          </thead>
          {shown.map((row) => (
            <FieldRow key={row.key} row={row} data={data} />
          ))}
        </table>
      )}
    </Paged>
  );
}

function FieldRow({ row, data }: { row: Row; data: PageData }) {
  const { kind, field, count, total, foundBy } = row;
  const [isOpen, setOpen] = useState(false);
  return (
    <tbody>
      <tr>
        <th scope="row">
          <button type="button" data-item aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <Code text={field.name} />
          </button>
          {foundBy !== undefined && (
            <small class="dim">
              has <Code text={foundBy} />
            </small>
          )}
        </th>
        <td class="kind">{kind.kind}</td>
        <td class="examples">
          <Share count={count} total={total} of={kind.unit} />
        </td>
        <td class="owners">
          <Share count={field.owners} total={kind.owners} of="owners" />
        </td>
        <td class="decision">
          <span class={`tag ${field.decision}`}>{decisionOf(field)}</span>
          {field.owners === 1 && <small class="dim"> one owner</small>}
        </td>
        <td class="hosts dim">
          {field.hosts.length > 2 ? `${field.hosts.length} hosts` : field.hosts.join(", ") || "no known host"}
        </td>
      </tr>
      {isOpen && (
        <tr class="opened">
          <td colSpan={COLUMNS.length}>
            <FieldDetails row={row} data={data} />
          </td>
        </tr>
      )}
    </tbody>
  );
}
