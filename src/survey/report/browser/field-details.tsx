import type { ComponentChildren } from "preact";
import type { PageAdr, PageData, Tally } from "../page-data.js";
import { counted, inWords, number, percent } from "./format.js";
import { describeHistory, History } from "./history.js";
import { Paged } from "./paged.js";
import { Code, Dim, Files, Share } from "./parts.js";
import type { Row } from "./rows.js";

/** Everything that is known of one field, over all dialects. */
export function FieldDetails({ row: { kind, field }, data }: { row: Row; data: PageData }) {
  const { count, interval, recovered, topOwners } = field;
  const facts = Object.entries({
    Share: `${percent(count / kind.total)} of ${kind.unit} (95% interval ${interval.map(percent).join(" to ")})`,
    Decision: `${field.decision}: ${field.basis.replaceAll("-", " ")}`,
    "Read by": field.hosts.join(", ") || "no host that dotpack knows",
    "Read as": field.aliasOf,
    "Also spelled": field.aliases.join(", "),
    Dialects: inWords(field.dialects),
    Types: inWords(field.types),
    Shapes: inWords(field.shapes),
    Distinct: `${number(field.distinct)} of ${number(count)}${recovered ? `; ${number(recovered)} read leniently` : ""}`,
  }).filter(([, fact]) => fact);
  const adrs = data.adrs.filter((adr) => field.adrs.includes(adr.number));
  const otherOwners = field.owners - topOwners.length;
  return (
    <div class="details">
      <Part title="Summary">
        {field.description && <p>{field.description}</p>}
        <dl>
          {facts.map(([term, fact]) => (
            <>
              <dt>{term}</dt>
              <dd>{fact}</dd>
            </>
          ))}
        </dl>
      </Part>
      <Part title="Over time">
        {field.history.length > 0 ? (
          <History points={field.history} unit={kind.unit} />
        ) : (
          <Dim>
            {data.history?.sources ? "No history: no git source has this field." : describeHistory(data)}
            {!data.history && " A survey of git sources with --history draws this field's line here."}
          </Dim>
        )}
      </Part>
      <Part title="Commonest values">
        <Tallies tallies={field.values} total={count} of={kind.unit} none="None is listed." />
        {field.otherValues > 0 && <Dim>{counted(field.otherValues, "use")} with a map, free text or a rare value.</Dim>}
      </Part>
      <Part title="Owners">
        <Tallies tallies={topOwners} total={count} of={kind.unit} none="Their names are not recorded." />
        {topOwners.length > 0 && otherOwners > 0 && <Dim>And {counted(otherOwners, "other owner")}.</Dim>}
      </Part>
      {field.nested.length > 0 && (
        <Part title="Nested keys">
          <Tallies tallies={field.nested} total={count} of={kind.unit} />
        </Part>
      )}
      <Part title="Example files">
        <Files files={field.examples} />
      </Part>
      <Part title="Decision records">
        {adrs.length > 0 ? adrs.map((adr) => <Adr adr={adr} />) : <Dim>No ADR decides on this field.</Dim>}
      </Part>
    </div>
  );
}

const Part = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section>
    <h3>{title}</h3>
    {children}
  </section>
);

function Tallies({ tallies, total, of, none }: { tallies: Tally[]; total: number; of: string; none?: string }) {
  if (tallies.length === 0) return <Dim>{none}</Dim>;
  return (
    <Paged items={tallies} first={10}>
      {(shown) => (
        <ul class="tallies">
          {shown.map(({ name, count }) => (
            <li data-item tabIndex={-1}>
              <Code text={name} /> <Share count={count} total={total} of={of} />
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}

const Adr = ({ adr }: { adr: PageAdr }) => (
  <details>
    <summary>
      ADR {adr.number}: {adr.title} <span class="dim">({[adr.status, adr.date].filter(Boolean).join(", ")})</span>
    </summary>
    <pre>{adr.text}</pre>
  </details>
);
