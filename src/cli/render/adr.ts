import MarkdownIt, { type Token } from "markdown-it";
import { type Line, paint, table } from "../terminal.js";

/** Markdown as a terminal shows it best: wrapped prose, aligned tables, and no markup. */
export function renderMarkdown(text: string, width: number): Line[] {
  const lines: Line[] = [];
  const markers: string[] = [];
  let rows: string[][] | undefined;
  let bullet = "";
  const tokens = new MarkdownIt().parse(text, {});
  for (const [index, token] of tokens.entries()) {
    const indent = " ".repeat(markers.join("").length);
    if (token.level === 0 && token.nesting !== -1 && lines.length > 0) lines.push("");
    if (token.type === "list_item_open") {
      markers.push(token.info ? `${token.info}. ` : "- ");
      bullet = indent + markers.at(-1);
    } else if (token.type === "list_item_close") markers.pop();
    else if (token.type === "tr_open") rows = [...(rows ?? []), []];
    else if (token.type === "table_close") {
      lines.push(...renderTable(rows ?? [], width));
      rows = undefined;
    } else if (token.type === "fence" || token.type === "code_block") {
      for (const code of token.content.trimEnd().split("\n")) lines.push(`${indent}    ${code}`);
    } else if (token.type === "inline") {
      const words = plainText(token);
      if (rows) rows.at(-1)?.push(words);
      else if (tokens[index - 1]?.type === "heading_open") lines.push(paint("bold", words));
      else lines.push(...wrap(words, width - indent.length).map((part, at) => ((at === 0 && bullet) || indent) + part));
      bullet = "";
    }
  }
  return lines;
}

const plainText = ({ children }: Token): string =>
  (children ?? []).map(({ type, content }) => (type.endsWith("break") ? " " : content)).join("");

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S(?:.{0,${Math.max(20, width) - 1}}(?=\\s|$)|\\S*)`, "g")) ?? [""];
}

/** The last column takes what width is left, and runs on below. */
function renderTable(rows: string[][], width: number): Line[] {
  const taken = table(rows.map((row) => [...row.slice(0, -1), ""].map((cell) => cell || "."))).at(0)?.text.length ?? 0;
  const [head = [], ...body] = rows.map((row) =>
    wrap(row.at(-1) ?? "", width - taken).map((part, at) => [
      ...row.slice(0, -1).map((cell) => (at ? "" : cell)),
      part,
    ]),
  );
  return table([...head.map((row) => row.map((cell) => paint("dim", cell))), ...body.flat()]);
}
