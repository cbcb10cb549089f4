import type { Token } from "markdown-it";
import { sha256 } from "../model/hash.js";
import { readFrontmatter } from "./frontmatter.js";
import { markdownLines, visitBlocks } from "./markdown.js";
import { withLf, withoutBom } from "./text.js";

/** The languages whose code a Markdown formatter lays out anew. */
const FORMATTED = /^([cm]?[jt]sx?|javascript|typescript|json[c5]?|ya?ml|s?css|less|g(raph)?ql|html|vue)\b/i;

const TABLE_RULE = /^[\s:-]*\|[\s|:-]*$/;
const CHOSEN = /(?<![`\\])(`+)(?!`)(.{1,1000}?)(?<!`)\1(?!`)|\\(?=[^\w\s]|_)|_|\]\(<?([^\s<>()]*)>?(?: '([^']*)')?\)/g;

/** Prose without what a formatter chooses: emphasis marks, escapes, line breaks, the case of a tick, and the padding of tables. */
function proseForm(content: string): string {
  const rows = content.replace(/[^\S\n]+/g, " ").split("\n");
  const unpadded = (row: string) =>
    (TABLE_RULE.test(row) ? row.replace(/-+/g, "-") : row).replace(/ ?\| ?/g, "|").replace(/^\||\|{1,50}$/g, "");
  return (rows.some((row) => TABLE_RULE.test(row)) ? rows.map(unpadded) : rows)
    .map((row) => row.trim())
    .join(" ")
    .replace(CHOSEN, (all, ticks, code, url, title) => {
      if (ticks) return `\`${code.trim()}\``;
      if (url !== undefined) return `](${url}${title === undefined ? "" : ` "${title}"`})`.replaceAll("_", "*");
      return all === "_" ? "*" : "";
    })
    .replace(/ ?` ?/g, "`")
    .replace(/^\[X\] /, "[x] ")
    .trim();
}

function codeForm(language: string, code: string, withCode: boolean): string {
  if (withCode && /^(md|markdown)\b/.test(language)) return markdownForm(code, true);
  if (withCode && FORMATTED.test(language))
    return code.replace(/\{" "\}|(?<=\.\d{1,20})0{1,20}\b|(?<!\|)\|(?!\|)|\/(?=>)|[\s'";,()\\]+/g, "").toLowerCase();
  return code.replace(/[ \t]{1,200}$/gm, "").trimEnd();
}

/** A formatter takes a comment that follows a list or a quote to be part of it. One in a code fence is code. */
function withCommentsApart(text: string): string {
  if (!text.includes("<!--")) return text;
  return markdownLines(text)
    .map(({ text: line, isCode }) => (isCode ? line : line.replace(/^[ >]{0,20}(<!--.*-->)$/, "\n$1\n")))
    .join("\n");
}

/**
 * What a Markdown text says, apart from how it is laid out. Two texts have one form when a formatter could turn one
 * into the other. `withCode` lets it have laid out the code in fences too.
 */
export function markdownForm(written: string, withCode = false): string {
  const text = withLf(withoutBom(written));
  const { readable, status, fields, body } = readFrontmatter(text);
  const hasFields = readable && status !== "late";
  const apart = withCommentsApart(hasFields ? body : text);
  const parts = [JSON.stringify(hasFields ? fields : {})];
  const add = ({ type, tag, info, content }: Token) => {
    if (type === "inline" || type === "html_block") parts.push(proseForm(content));
    else if (type === "fence" || type === "code_block")
      parts.push(`\0${info.trim().replace(/\s+/g, " ")}\0${codeForm(info.trim(), content, withCode)}\0`);
    else if (!type.startsWith("paragraph")) parts.push(`\0${type} ${tag}\0`);
  };
  const references = visitBlocks(apart, add, true);
  return `${parts.join(" ")} ${JSON.stringify(references)}`;
}

let last: { text: string; hash: string } | undefined;

/** A short digest of a text, which stays the same when a formatter goes over it. */
export function formHash(text: string): string {
  // A plan asks about one block many times in a row.
  if (last?.text !== text) last = { text, hash: sha256(markdownForm(text, true)).slice(0, 16) };
  return last.hash;
}
