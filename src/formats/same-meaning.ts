import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import type { MarkdownIt } from "markdown-it";
import { memoise } from "../model/memoise.js";
import { formatOf, parseDocument } from "./read-document.js";

const loadRenderer = memoise(() => createRequire(import.meta.url)("markdown-it/browser")({ html: true }) as MarkdownIt);

/** Outside code, neither the breaks of lines nor the gaps between a list's items say anything. */
const rendered = (markdown: string): string =>
  loadRenderer()
    .render(markdown)
    .replace(/(<pre>[\s\S]*?<\/pre>)|(?:\s|<\/?p>)+/g, (_, code) => code ?? " ")
    .replace(/ ?(<\/?(li|ul|ol)>) ?/g, "$1")
    .trim();

export const sameMarkdown = (a: string, b: string): boolean => a === b || rendered(a) === rendered(b);

/** Whether two versions of a Markdown, JSON or TOML file differ only as a formatter would make them. */
export function sameMeaning(path: string, a: string, b: string, bodyKey = ""): boolean {
  if (a === b) return true;
  if (!/\.(mdc?|json|toml)$/.test(path)) return false;
  const [first, second] = [a, b].map((text) => {
    const { readable, fields, body } = parseDocument(formatOf(path), text);
    const { [bodyKey]: own = formatOf(path) === "markdown" ? body : "", ...rest } = fields;
    return readable ? { fields: JSON.parse(JSON.stringify(rest)), body: String(own) } : undefined;
  });
  return Boolean(
    first && second && isDeepStrictEqual(first.fields, second.fields) && sameMarkdown(first.body, second.body),
  );
}
