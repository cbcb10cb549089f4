import { useMemo, useState } from "preact/hooks";
import type { PageData } from "../page-data.js";
import { FieldTable } from "./field-table.js";
import { Filters } from "./filters.js";
import { Findings } from "./findings.js";
import { counted, number } from "./format.js";
import { describeHistory } from "./history.js";
import { Intervals } from "./intervals.js";
import { Dim } from "./parts.js";
import { type Filter, listRows, type Order, sortRows } from "./rows.js";
import { Sample } from "./sample.js";
import { listTopics, type Topic } from "./topics.js";

/** The whole page. The filters and the order are its only shared state. */
export function Report({ data }: { data: PageData }) {
  const [filter, setFilter] = useState<Filter>({ search: "", kind: "", dialect: "" });
  const [order, setOrder] = useState<Order>({ by: "examples", descending: true });
  const kinds = useMemo(() => data.kinds.filter(({ kind }) => !filter.kind || kind === filter.kind), [filter.kind]);
  const rows = useMemo(() => sortRows(listRows(kinds, filter), order), [filter, order]);
  const topics = useMemo(() => listTopics(data, kinds), [kinds]);
  return (
    <>
      <Header data={data} topics={topics} />
      <main>
        <section aria-labelledby="fields">
          <h2 id="fields">Fields</h2>
          <Filters
            kinds={data.kinds}
            filter={filter}
            onChange={(change) => setFilter((before) => ({ ...before, ...change }))}
          />
          <p class="dim" role="status">
            {rows.length > 0 ? `${counted(rows.length, "field")}.` : "No field matches."}
            {filter.dialect &&
              ` The column of examples counts the dialect ${filter.dialect} alone; the rest covers them all.`}
          </p>
          {rows.length > 0 && <FieldTable data={data} rows={rows} order={order} onSort={setOrder} />}
        </section>
        {topics.map((topic) => (
          <Findings key={topic.id} topic={topic} />
        ))}
        <section aria-labelledby="sample">
          <h2 id="sample">The sample</h2>
          {kinds.map((kind) => (
            <Sample key={kind.kind} kind={kind} isOpen={kinds.length === 1} />
          ))}
        </section>
        <section aria-labelledby="limits">
          <h2 id="limits">What the sample can show</h2>
          <p>
            It shows that a field is in use, how it is spelled and typed, and whether one owner or many use it. The
            sources were chosen, not drawn at random, so a share describes this sample and not the ecosystem. An
            interval says how far the share could move with other owners like these; it does not correct that choice. A
            field that is absent here may be common elsewhere, and a field that is written is not thereby read by any
            host.
          </p>
          {rows.length > 0 && <Intervals rows={rows} />}
        </section>
      </main>
    </>
  );
}

function Header({ data, topics }: { data: PageData; topics: readonly Topic[] }) {
  const total = data.kinds.reduce((sum, kind) => sum + kind.total, 0);
  return (
    <header>
      <h1>dotpack census</h1>
      <Dim>
        The fields that people really write, counted in {counted(total, "example")} from{" "}
        {data.corpus ?? "local folders"}
        {data.offline && " (its recorded evidence)"}. {describeHistory(data)}
      </Dim>
      <nav aria-label="Sections">
        {topics.map(({ id, title, count, needsAttention }) => (
          <a href={`#${id}`}>
            {title}
            {count > 0 && <span class={needsAttention ? "tag attention" : "tag"}>{number(count)}</span>}
          </a>
        ))}
        <a href="#sample">The sample</a>
      </nav>
    </header>
  );
}
