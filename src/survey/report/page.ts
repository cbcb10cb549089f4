import { basename } from "node:path";
import { plural } from "../../model/collections.js";
import type { Usage } from "../count/counts.js";
import type { FieldDecision } from "../review/derive.js";
import type { Finding } from "../runtime/audit.js";
import { barPair, chartHead, exampleLink, percent } from "./charts.js";
import { type Html, html } from "./html.js";
import { describeDisagreements, type KindSurvey, type SurveyReport } from "./result.js";
import { STYLE } from "./style.js";

const OPEN_FIELDS = 16;
const MOST_FIELDS = 300;
const SECTIONS = 12;

/** One file with no script and nothing to fetch. */
export function renderPage({ corpus, offline, kinds }: SurveyReport): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>dotpack census</title><style>${STYLE}</style></head><body>
<h1>dotpack census</h1>
<p class="dim">The fields that people really write, counted in ${corpus ? basename(corpus) : "local folders"}${offline && " (from its recorded evidence)"}.
Blue is the share of examples, orange the share of owners, and a whisker the 95% interval. <a href="#limits">What this can show</a>.</p>
<nav>${kinds.map(({ kind, total }) => html`<a href="#${kind}">${kind} (${total})</a>`)}</nav>
${kinds.map(kindSection)}
<h2 id="limits">What the sample can and cannot show</h2>
<p>It shows that a field is in use, how it is spelled and typed, and whether one owner or many use it. The sources were
chosen, not drawn at random, so a share describes this sample and not the ecosystem. An interval says how far the share
could move with other owners like these; it does not correct that choice. A field that is absent here may be common
elsewhere, and a field that is written is not thereby read by any host.</p>
</body></html>
`.text;
}

function kindSection(result: KindSurvey): Html {
  const { kind, total, distinct, owners, unit, dialects, fields, failures, sections } = result;
  const rows = fields.slice(0, MOST_FIELDS).map((field) => fieldRow(field, result));
  const rest = rows.slice(OPEN_FIELDS);
  const usageRow = (usage: Usage) => html`<div class="row"><span>${usage.name}</span>${barPair(usage, result)}</div>`;
  return html`<section><h2 id="${kind}">${kind}</h2>
<p class="dim">${total} ${unit}, ${distinct} distinct, from ${plural(owners, "owner")}. Dialects: ${inWords(dialects)}.</p>
${rows.length > 0 ? [chartHead("Field", result, "By the rules"), rows.slice(0, OPEN_FIELDS)] : html`<p>No example has a field.</p>`}
${rest.length > 0 && html`<details class="more"><summary>${plural(rest.length, "rarer field")}${fields.length > rows.length && ` (--json has all ${fields.length})`}</summary>${rest}</details>`}
<h3>Drift</h3>${findings(result.drift) || html`<p>None.</p>`}
${titled("What these counts would change in the schema", findings(result.proposals))}
${titled("Audit of the runtime", findings(result.audit))}
${titled("Where the two counts disagree", findings(describeDisagreements(result, (files) => files.join(", "))))}
${titled("Spellings of one field", findings(result.clusters.map(({ field, aliases }) => ({ field, message: aliases.join(", ") }))))}
<h3>Parse failures</h3>
${failures.length === 0 && html`<p>None.</p>`}
${failures.map(
  (failure) =>
    html`<details><summary class="row"><span>${failure.name.replaceAll("-", " ")}</span>${barPair(failure, result, "bad")}</summary><dl><dt>Examples</dt><dd>${failure.examples.map(exampleLink)}</dd></dl></details>`,
)}
${titled(kind === "hook" ? "Events" : "Body sections", sections.length > 0 && html`${sections.slice(0, SECTIONS).map(usageRow)}`)}
</section>`;
}

function fieldRow(field: FieldDecision, result: KindSurvey): Html {
  const { name, decision, basis, interval, largestOwner, nested } = field;
  const facts: [string, Html | string][] = [
    ["Decision", `${decision}: ${basis.replace("-", " ")}`],
    ["Share", `${percent(field.count / result.total)} (95% interval ${interval.map(percent).join(" to ")})`],
    ["Distinct", `${field.distinct} of ${field.count}${field.recovered ? `; ${field.recovered} read leniently` : ""}`],
    ["Largest owner", `${largestOwner.name}, ${percent(largestOwner.share)}`],
    ["Types", inWords(field.types)],
    ["Shapes", inWords(field.shapes)],
    ["Dialects", inWords(field.dialects)],
    ["Nested keys", nested.map((key) => `${key.name} ${key.count}`).join(", ")],
    ["Read by", field.hosts.join(", ") || "no host that dotpack knows"],
    ["Examples", html`${field.examples.map(exampleLink)}`],
  ];
  return html`<details><summary class="row"><code>${name}</code>${barPair(field, result)}<span class="${decision}">${decision}${field.concentrated && html` <small class="dim">1 owner</small>`}</span></summary>
<dl>${facts.map(([term, value]) => value && html`<dt>${term}</dt><dd>${value}</dd>`)}</dl></details>
`;
}

const inWords = (tally: Record<string, number>): string =>
  Object.entries(tally)
    .map(([name, count]) => `${name} ${count}`)
    .join(", ");

const findings = (all: readonly Finding[]): Html | false =>
  all.length > 0 &&
  html`<ul>${all.map(({ field, message }) => html`<li>${field && html`<code>${field}</code> `}${message}</li>`)}</ul>`;

const titled = (title: string, content: Html | false): Html | false => content && html`<h3>${title}</h3>${content}`;
