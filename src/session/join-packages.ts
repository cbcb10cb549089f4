import { isDeepStrictEqual } from "node:util";
import { unique } from "../model/collections.js";

interface Entry {
  source: string;
  path?: string;
  ref?: string;
  as?: string;
  only?: string[];
  except?: string[];
  disabled?: string[];
}

const keyOf = ({ only: _, except: __, disabled: ___, ...rest }: Entry): string => JSON.stringify(rest);

/** All that an entry says, one thing at a time. */
const factsOf = (entry: Entry): string[] =>
  (["only", "except", "disabled"] as const).flatMap((list) =>
    (entry[list] ?? (list === "only" ? ["*"] : [])).map((word) => `${keyOf(entry)} ${list} ${word}`),
  );

const overlap = (a: Entry, b: Entry): boolean =>
  a.only && b.only
    ? a.only.some((word) => b.only?.includes(word))
    : (a.only ?? b.only ?? [""]).some((word) => !(a.only ? b : a).except?.includes(word));

/** The packages of both sides of a merge, or why they cannot be joined. Without `base`, what one side lacks counts as added. */
export function joinPackages<One extends Entry>(ours: One[], theirs: One[], base: One[] = []): One[] | string {
  const [ourFacts, theirFacts] = [ours, theirs].map((side) => new Set(side.flatMap(factsOf)));
  const changed = base.find((entry) => factsOf(entry).some((fact) => ourFacts?.has(fact) !== theirFacts?.has(fact)));
  if (changed) return `one side changed or removed a part of ${changed.source}`;
  const joined = [...ours];
  for (const entry of theirs.filter((one) => !ours.some((own) => isDeepStrictEqual(own, one)))) {
    const isRival = (own: One) => own.source === entry.source && own.path === entry.path && own.as === entry.as;
    if (ours.some((own) => isRival(own) && own.ref !== entry.ref && overlap(own, entry)))
      return `the two sides want different refs of ${entry.source}`;
    const at = joined.findIndex((own) => keyOf(own) === keyOf(entry) && !own.only === !entry.only);
    const own = joined[at];
    const both = (list: "only" | "except" | "disabled") =>
      (own?.[list] ?? entry[list]) && unique([...(own?.[list] ?? []), ...(entry[list] ?? [])]);
    if (own) joined[at] = { ...own, only: both("only"), except: both("except"), disabled: both("disabled") };
    else joined.push(entry);
  }
  return joined;
}

export const listFacts = (entries: readonly Entry[] = []): string[] => entries.flatMap(factsOf).sort();
