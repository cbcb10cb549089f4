import { getLocation } from "jsonc-parser";
import { holdsSecret, randomLookingSpans, secretSpans } from "../../formats/secrets.js";
import type { Document } from "../../model/document.js";
import type { FieldPath } from "../../model/fields.js";
import { hookOn, serverWith, skillSaying } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

const ILLUSTRATION = /example|sample|dummy|fake|test|your|here|xxx|\.\.\.|0{6}|1234|abcd|secret|passw|token|[*<{$(]/i;

/** A number, the name of a variable, or a path as the default in `${NAME:-./file}`. */
const NO_SECRET = /^(\d+|[A-Z]+\d?(_[A-Z]+\d?)+)$|^-[.~]{0,2}[/$]/;

/** Sample code is full of keys that open nothing, such as `cache_key`. */
const CREDENTIAL = /token|secret|passw|api.?key|access.?key|auth|bearer|credential|private key|:\/\//i;

/** In prose and sample code, `token = value` is everywhere. Only a value that looks random is taken for a real one. */
const looksRandom = (value: string): boolean =>
  value.length >= 20 &&
  /^[\w+/=.\s\\-]+$/.test(value) &&
  (value.match(/\d\D/g) ?? []).length >= 3 &&
  /[a-z]/i.test(value) &&
  !ILLUSTRATION.test(value);

export const literalSecret: ValidationRule = {
  id: "literal-secret",
  category: "advice",
  perFile: true,
  summary: "The file seems to hold a token, password or private key.",
  explanation:
    "Whoever gets the package gets the secret. dotpack never prints the value, in any format, even with this rule off. It looks for well-known token formats and for values of keys such as `API_KEY`, in the resource's own file only. It is no substitute for a secret scanner.",
  examples: {
    valid: [
      hookOn("Stop", { command: "sign ${SIGNING_KEY:-./keys/dev.pem}" }),
      serverWith({ env: { API_KEY: "${TRACKER_KEY}" } }),
      skillSaying("Set `API_KEY=your-key-here`.\n"),
    ],
    invalid: [serverWith({ env: { API_KEY: "made-up-7f3k9q2m" } })],
  },
  check({ document, kind }) {
    const isConfig = kind === "hook" || kind === "mcp-server";
    return (isConfig ? secretSpans : randomLookingSpans)(document.text)
      .filter(({ start, end }) => {
        const value = document.text.slice(start, end);
        const isCredential = CREDENTIAL.test(document.text.slice(Math.max(0, start - 80), start));
        const isProse = document.text[end] === " " && /^\p{L}+$/u.test(value);
        return (
          hasIssuerPrefix(value) || (isConfig && !isProse ? !NO_SECRET.test(value) : isCredential && looksRandom(value))
        );
      })
      .map(({ start }) => ({
        message: "This looks like a literal secret.",
        hint: "Revoke it, and refer to an environment variable instead.",
        path: isConfig ? fieldAt(document, start) : undefined,
        offset: start,
      }));
  },
};

/** A token whose own format gives it away needs only not to be a blank of that format. */
const hasIssuerPrefix = (value: string): boolean =>
  holdsSecret(value) && /\d/.test(value) && /[A-Z]/.test(value) && !/example|your|xxx|(.)\1{7}/i.test(value);

function fieldAt(document: Document, offset: number): FieldPath | undefined {
  return document.format === "json" ? getLocation(document.text, offset).path : undefined;
}
