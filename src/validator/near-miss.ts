import { distance } from "fastest-levenshtein";

const folded = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, "");

const letters = (word: string): string => [...word].sort().join("");

export const isRespelling = (typed: string, known: string): boolean => folded(typed) === folded(known);

/** Stricter than a suggestion after an error: here most unknown words are meant, and only a slip may be flagged. */
export function isNearMiss(typed: string, known: string): boolean {
  const [a, b] = [folded(typed), folded(known)];
  if (typed === known || Math.abs(a.length - b.length) > 2) return false;
  const away = distance(a, b);
  if (away === 0 || (away === 2 && letters(a) === letters(b))) return true;
  // Short words are one letter from many others: `mode` and `model`, `game` and `name`.
  if (b.length < 6) return away === 1 && a.length !== b.length && a[0] === b[0];
  return away <= (b.length < 10 ? 1 : 2);
}

export const findNearMiss = (typed: string, known: readonly string[]): string | undefined =>
  known.find((word) => isRespelling(typed, word)) ?? known.find((word) => isNearMiss(typed, word));
