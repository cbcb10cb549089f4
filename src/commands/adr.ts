import { type ContextOptions, resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { defineOptions, readOptions } from "../session/options.js";
import { type AdrCheck, checkRecords } from "../survey/adr/check.js";
import { type Adr, adrsSeenFrom, findAdrRoot } from "../survey/adr/records.js";

const findRoot = (given: ContextOptions): string =>
  findAdrRoot(resolveContext(readOptions(defineOptions({}), given)).cwd);

export const listAdrs = (options: ContextOptions = {}): Adr[] => adrsSeenFrom(findRoot(options));

/** Holds the decisions to their evidence, and the schemas to the decisions. */
export const checkAdrs = (options: ContextOptions = {}): AdrCheck => checkRecords(findRoot(options));

/** By its number, or by words of its title or file name. */
export function findAdr(wanted: string, options: ContextOptions = {}): Adr {
  const matches = listAdrs(options).filter(({ number, title, path }) =>
    /^\d+$/.test(wanted) ? number === Number(wanted) : `${title}\n${path}`.toLowerCase().includes(wanted.toLowerCase()),
  );
  const [only, second] = matches;
  if (only && !second) return only;
  if (!only) throw new DotpackError("not-found", `There is no ADR "${wanted}".`, { hint: "Run `dotpack adr list`." });
  throw new DotpackError("usage", `"${wanted}" matches ${matches.length} ADRs.`, {
    hint: `Give the number: ${matches.map(({ number }) => number).join(", ")}.`,
  });
}
