import type { TextEdit } from "../model/document.js";
import { isFields } from "../model/fields.js";
import { applyEdits } from "./text.js";

const TOKEN =
  /\b(gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{30,255}|glpat-[\w-]{20,255}|sk-[\w-]{20,255}|[sr]k_(live|test)_\w{16,255}|xox[abprs]-[\w-]{10,255}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|(npm|hf)_[A-Za-z0-9]{30,255}|xapp-[\w-]{10,255}|eyJ[\w-]{10,999}\.eyJ[\w.-]{10,2000})/g;

const WEBHOOK = /(hooks\.slack\.com\/services\/)[\w/]{20,99}/g;

const SECRET_NAME =
  "(?:token|secret|passw(?:or)?d|(?:api|access|[_?&-])key|[_-](?:pat|pass|pwd|auth)(?![a-z])|credentials?|authorization|cookie)";

/** A name such as `API_KEY` or `--token`, then a value that is no variable reference. */
const NAMED_VALUE = new RegExp(
  `(${SECRET_NAME}(?!\\w{0,20}_(?:env_var|file|path|url)\\b)\\w{0,20}["']?(?:[ ]{0,3}[=:][ ]{0,3}["']?(?:(?:Bearer|Basic|token) )?)|--[\\w-]{0,30}${SECRET_NAME}["']?[,\\s]{1,40}["']?|Bearer )(?![$<{]|Bearer |Basic |token )([^\\s"'&,;]{6,2000})`,
  "gi",
);

const URL_PASSWORD = /(:\/\/[^\s:/@]{1,200}:)(?![${])[^\s@/]{1,200}(?=@)/g;

const PLACEHOLDER = /^(your|my[-_]|xxx|changeme|replace|example|placeholder|true$|false$|\d+$|\.{0,2}\/|~|https?:)/i;

const isNumericPassword = (name: string, value: string): boolean =>
  /(pass(w(or)?d)?|pwd|secret)\W*$/i.test(name) && /^\d+$/.test(value);

/** A blank to fill in, or a word under a name such as `sort_key` or `tokenizer`. */
const isHarmless = (name: string, value: string): boolean =>
  (PLACEHOLDER.test(value) && !isNumericPassword(name, value)) ||
  /^tokenizer/i.test(name) ||
  (/^(?!.*(api|access|secret|private)).*[_-]key\W*$/i.test(name) && /^[a-z]+(_[a-z]+)+$/.test(value));

/** Each pattern's secret is the end of its match, after the first group where that is its name. */
function patternSpans(text: string): TextSpan[] {
  const named = [WEBHOOK, URL_PASSWORD, NAMED_VALUE].flatMap((pattern) => [...text.matchAll(pattern)]);
  return [
    ...[...text.matchAll(TOKEN)].map(({ 0: token, index }) => ({ start: index, end: index + token.length })),
    ...named
      .filter(([, name = "", value]) => value === undefined || !isHarmless(name, value))
      .map(({ 0: whole, 1: name = "", index }) => ({ start: index + name.length, end: index + whole.length })),
  ];
}

/** Everything that may be a literal secret, in order and without overlaps. */
export function secretSpans(text: string): TextSpan[] {
  const all = [...patternSpans(text), ...privateKeySpans(text)].sort((a, b) => a.start - b.start || b.end - a.end);
  return all.filter(({ start }, index) => start >= (all[index - 1]?.end ?? 0));
}

/** The text with anything that looks like a literal secret hidden. */
export const withoutSecrets = (text: string): string =>
  applyEdits(
    text,
    secretSpans(text).map((span) => ({ ...span, text: "<secret>" })),
  );

export const holdsSecret = (text: string): boolean => secretSpans(text).length > 0;

const NAMES_A_SECRET = new RegExp(
  `${SECRET_NAME}(?![a-z]|\\w{0,20}_(?:env_var|file|path|url|dir)$)|^(?:auth|key|pass|pat)$`,
  "i",
);

/** For a value that stands alone under a name, as in `env`: there the name settles it, whatever the value looks like. */
export const isSecretValue = (name: string, value: string): boolean =>
  NAMES_A_SECRET.test(name) && value.length >= 6 && !/\$\{|\{env:|^\$\w+$|^</.test(value) && !isHarmless(name, value);

/** A config's value with every literal secret hidden. */
export function withSecretsHidden<Value>(value: Value, name = ""): Value {
  if (typeof value === "string") return (isSecretValue(name, value) ? "<secret>" : withoutSecrets(value)) as Value;
  if (Array.isArray(value)) {
    const flagBefore = (index: number) => (/^--[\w-]+$/.test(String(value[index - 1])) ? String(value[index - 1]) : "");
    return value.map((item, index) => withSecretsHidden(item, flagBefore(index))) as Value;
  }
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withSecretsHidden(inner, key)])) as Value;
}

export type TextSpan = Omit<TextEdit, "text">;

const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){0,40}/g;
const KEY_BODY = /^[A-Za-z0-9+/=\s\\]{0,20000}/;

const LONG_WORD_WITH_DIGIT = /\d(?:[\w+/=.-]{9}|(?<=[\w+/=.-]{8}))[^\n]*/g;

/** `secretSpans` of only those lines that could hold a random value. In a long text that is many times quicker. */
export function randomLookingSpans(text: string): TextSpan[] {
  const inLines = [...text.matchAll(LONG_WORD_WITH_DIGIT)].flatMap(({ 0: rest, index }) => {
    const first = text.lastIndexOf("\n", index) + 1;
    const spans = secretSpans(text.slice(first, index + rest.length));
    return spans.map(({ start, end }) => ({ start: first + start, end: first + end }));
  });
  return [...inLines, ...privateKeySpans(text)];
}

function privateKeySpans(text: string): TextSpan[] {
  if (!text.includes("PRIVATE KEY-----")) return [];
  return [...text.matchAll(KEY_HEADER)].flatMap((header) => {
    const start = header.index + header[0].length;
    const length = KEY_BODY.exec(text.slice(start, start + 20_000))?.[0].trimEnd().length ?? 0;
    return length >= 40 ? [{ start, end: start + length }] : [];
  });
}

/** The text with stars for secrets. Every position stays what it was. */
export const starred = (text: string, spans: readonly TextSpan[] = secretSpans(text)): string =>
  applyEdits(
    text,
    spans.map((span) => ({ ...span, text: text.slice(span.start, span.end).replace(/[^\r\n]/g, "*") })),
  );

/** Returns a function that hides the secrets of `text` wherever a message quotes them, whole or cut short. */
export function secretHider(text: string, spans: readonly TextSpan[] = secretSpans(text)): (message: string) => string {
  const HEAD = 6;
  const secrets = new Map(spans.map(({ start, end }) => [text.slice(start, start + HEAD), text.slice(start, end)]));
  return (message) => {
    const quoted: TextSpan[] = [];
    for (let start = 0; secrets.size > 0 && start < message.length; start++) {
      const secret = secrets.get(message.slice(start, start + HEAD)) ?? "";
      let length = 0;
      while (length < secret.length && secret[length] === message[start + length]) length++;
      // A plain word that happens to follow "token:" in the file is no reason to blot a message.
      if (length >= Math.min(secret.length, 10) && /[^a-z]/.test(secret)) quoted.push({ start, end: start + length });
    }
    return starred(starred(message, quoted), privateKeySpans(message));
  };
}
