import { posix } from "node:path";
import type { Document } from "../formats/document.js";
import { proseLines } from "../formats/markdown-lines.js";

export interface FileLink {
  /** Normalised, from the document's folder, without an anchor. */
  target: string;
  offset: number;
  /** It points above the document's folder. */
  leaves: boolean;
}

const INLINE =
  /\]\([ \t]{0,3}(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))(?: +["'][^\n]{0,300}?["'])?[ \t]{0,3}\)/g;
const DEFINITION = /^ {0,3}\[(?!\^)[^\]]{1,200}\]:[ \t]{1,9}<?([^\s<>]{1,500})>?(?: +["'(].*)?$/g;
const MAY_LINK = /\](?:\(|: )(?!https?:|#)/;
/** A URL, an anchor, a path on some site or machine, or a blank to fill in. */
const NOT_A_FILE = /^([a-z][a-z\d+.-]{0,20}:|[#/~@]|www\.)|[{}<>$*|[\]…]|\.\.\.|(^|\/)path\/to\//i;

const known = new WeakMap<Document, FileLink[]>();

/** The distinct relative links of a Markdown body, outside code and comments. */
export function fileLinks(document: Document): FileLink[] {
  const links = known.get(document) ?? (MAY_LINK.test(document.body) ? findLinks(document) : []);
  known.set(document, links);
  return links;
}

function findLinks({ body, bodyOffset }: Document): FileLink[] {
  const links = new Map<string, FileLink>();
  let isInList = false;
  for (const line of proseLines(withoutComments(body))) {
    if (/^ {0,3}\S/.test(line.text)) isInList = /^( |[-*+] |\d+[.)] )/.test(line.text);
    const isIndentedCode = !isInList && /^( {4}|\t)/.test(line.text);
    if (isIndentedCode || !line.text.includes("]")) continue;
    const text = line.text.replace(/`{1,3}[^`]*`{1,3}/g, (code) => " ".repeat(code.length));
    for (const match of [...text.matchAll(INLINE), ...text.matchAll(DEFINITION)]) {
      const written = match[1] ?? match[2] ?? "";
      const target = parseTarget(written);
      if (target === undefined || links.has(target)) continue;
      const offset = bodyOffset + line.start + match.index + match[0].lastIndexOf(written);
      links.set(target, { target, offset, leaves: target === ".." || target.startsWith("../") });
    }
  }
  return [...links.values()];
}

/** Every position stays. A comment that never closes is text. */
function withoutComments(text: string): string {
  const [first = "", ...rest] = text.split("<!--");
  const blanked = rest.map((part) => {
    const end = part.indexOf("-->") + 1;
    return part.slice(0, end).replace(/[^\n`]/g, " ") + part.slice(end);
  });
  return [first, ...blanked].join("<!--");
}

function parseTarget(written: string): string | undefined {
  // A bare word, as in [text](url), stands for any link.
  if (NOT_A_FILE.test(written) || !/[./]/.test(written)) return undefined;
  const target = posix
    .normalize(decoded(written.replace(/[#?].*/, "")).replace(/\\(?=[ _()])/g, ""))
    .replace(/\/$/, "");
  return target === "." ? undefined : target;
}

function decoded(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}
