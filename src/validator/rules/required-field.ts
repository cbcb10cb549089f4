import { findOffset } from "../../formats/document.js";
import { type FieldPath, isFields, valueAt } from "../../model/fields.js";
import { isSelfNamed } from "../../package/source-document.js";
import { DESCRIPTION, serverWith, skillOf, skillWith } from "../example-files.js";
import { isNearMiss } from "../near-miss.js";
import type { Finding, Subject, ValidationRule } from "../rule.js";
import { findRepair } from "../shared-repairs.js";

export const requiredField: ValidationRule = {
  id: "required-field",
  category: "schema",
  summary: "A field that the schema requires is missing or empty.",
  explanation:
    "`schema/<kind>.yaml` says which. A skill or agent needs a name and a description, and most hosts drop one that lacks either.",
  fixes:
    "Corrects a misspelt key. Otherwise it takes the name from the folder or file, and the description from the body's first sentences.",
  explains: ["missing-field", "unknown-key", "invalid-field"],
  examples: {
    valid: [skillWith()],
    invalid: [
      serverWith({ command: undefined, comand: "tracker-mcp" }),
      skillOf("name: review"),
      skillOf(DESCRIPTION),
      skillOf("name: review", "descripton: Use when the user asks for a review."),
    ],
  },
  check(subject) {
    // That there is no frontmatter at all is said once, by another rule.
    if (subject.document.status === "none" && isSelfNamed(subject.kind)) return [];
    return subject.violations
      .filter(({ type }) => type === "missing")
      .map(
        ({ message, hint, path }) =>
          misspelt(subject, path) ??
          misspeltTarget(subject, path) ?? { message, hint, path, fix: findRepair(subject, String(path[0])) },
      );
  },
};

/** A hook or server lacks something to run as a whole, so `path` is then the entry. */
const misspeltTarget = (subject: Subject, path: FieldPath): Finding | undefined =>
  misspelt(subject, [...path, "command"]) ?? misspelt(subject, [...path, "url"]);

function misspelt({ document }: Subject, path: FieldPath): Finding | undefined {
  const [key, holder] = [String(path.at(-1)), valueAt(document.fields, path.slice(0, -1))];
  const typed = isFields(holder) && !(key in holder) && Object.keys(holder).find((other) => isNearMiss(other, key));
  if (!typed) return undefined;
  const alsoAt = [...path.slice(0, -1), typed];
  const offset = findOffset(document, alsoAt);
  const start = document.text.indexOf(typed, offset);
  // Renaming a key to `command` would make a host run something, so only words about the resource are renamed.
  const isSafe = ["name", "description"].includes(key) && start !== -1 && start - offset <= 1;
  return {
    message: `"${key}" is missing, and "${typed}" is not a known key.`,
    hint: `Did you mean "${key}"?`,
    path,
    alsoAt,
    offset,
    fix: isSafe ? [{ start, end: start + typed.length, text: key }] : undefined,
  };
}
