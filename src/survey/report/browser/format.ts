import type { Tally } from "../page-data.js";

const NUMBER = new Intl.NumberFormat("en");
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

export const number = (count: number): string => NUMBER.format(count);

/** Rounding never turns some into none, or most into all. */
export const percent = (share: number): string =>
  share > 0 && share < 0.001 ? "<0.1%" : PERCENT.format(share < 1 ? Math.min(share, 0.999) : share);

export const counted = (count: number, noun: string, many = `${noun}s`): string =>
  `${number(count)} ${count === 1 ? noun : many}`;

export const inWords = (tallies: readonly Tally[]): string =>
  tallies.map(({ name, count }) => `${name} ${number(count)}`).join(", ");
