import { describeOutput } from "../outputs/on-disk.js";
import type { Conflict } from "./conflicts.js";

/** The first conflict in words, with the next step. */
export function conflictMessage(conflicts: readonly Conflict[]): string {
  const [first] = conflicts;
  if (!first) return "";
  const what = `${describeOutput(first.locked)}${conflicts.length > 1 ? ` (and ${conflicts.length - 1} more)` : ""}`;
  switch (first.type) {
    case "edited":
      return `${what} was edited after it was installed. Pass --force to discard the edit.`;
    case "foreign":
      return `${what} exists and was not installed by dotpack. Move it, or pass --force to overwrite it.`;
    case "taken":
      return `${what} belongs to ${first.detail?.replace(/^urn:([^:]+):(.*) (\S+)$/, "the $1 $2 on $3")}. Remove that first.`;
    case "blocked":
      return `${what} cannot be changed, because ${first.detail}. Move that out of the way.`;
  }
}
