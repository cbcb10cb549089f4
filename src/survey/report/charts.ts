import { GITHUB_NAME } from "../corpus/corpus.js";
import type { Place, Usage } from "../count/counts.js";
import { type Html, html } from "./html.js";

export const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

function bar(count: number, total: number, unit: string, style: string, interval?: readonly [number, number]): Html {
  const whisker =
    interval &&
    html`<span class="whisker" style="left:${percent(interval[0])};right:${percent(1 - interval[1])}"></span>`;
  const label = `${count} of ${total} ${unit}`;
  return html`<span class="bar ${style}" role="img" aria-label="${label}" title="${label}"><span class="track"><span class="fill" style="width:${percent(count / total)}"></span>${whisker}</span>${count}/${total}</span>`;
}

export interface Totals {
  total: number;
  owners: number;
  unit: string;
}

/** The same thing twice: as a share of the examples, and of the owners. */
export const barPair = (usage: Usage & { interval?: [number, number] }, totals: Totals, style = ""): Html =>
  html`${bar(usage.count, totals.total, totals.unit, style, usage.interval)}${bar(usage.owners, totals.owners, "owners", "owners")}`;

export const chartHead = (first: string, { unit }: Totals, last = ""): Html =>
  html`<div class="row head"><span>${first}</span><span>By ${unit}</span><span>By owners</span><span>${last}</span></div>`;

/** Only a file on GitHub has an address that is known to be safe to link to. */
export function exampleLink({ source, commit = "", path }: Place): Html {
  if (!GITHUB_NAME.test(source) || !/^[0-9a-f]{40}$/.test(commit)) return html`<div>${source}/${path}</div>`;
  const address = `https://github.com/${source}/blob/${commit}/${path.split("/").map(encodeURIComponent).join("/")}`;
  return html`<a href="${address}" rel="noreferrer">${source}/${path}</a>`;
}
