import { createScanner, findNodeAtLocation, type Node } from "jsonc-parser";
import type { FieldPath } from "../model/fields.js";
import { jsonTree } from "./json.js";
import { appendParagraph, removeParagraph } from "./paragraphs.js";
import { applyEdits, detectLineEnd, type TextEdit } from "./text.js";

// The library's own `modify` reformats its neighbours, so an addition and a removal would not cancel out.

const endOf = (node: Node): number => node.offset + node.length;

function indentAt(text: string, offset: number): string {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? "";
}

function spaceBefore(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && " \t\r\n".includes(text[start - 1] ?? "")) start--;
  return start;
}

const startsLine = (text: string, offset: number): boolean =>
  text.slice(spaceBefore(text, offset), offset).includes("\n");

/** Where the comma after a value is, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The file's own unit of indentation, or undefined for a file on one line. */
function unitOf(text: string, root: Node): string | undefined {
  const first = root.children?.[0];
  if (first && !text.slice(root.offset, endOf(root)).includes("\n")) return undefined;
  return (first && startsLine(text, first.offset) && indentAt(text, first.offset)) || "  ";
}

const written = (text: string, value: unknown, unit: string | undefined, indent: string): string =>
  JSON.stringify(value, null, unit).replaceAll("\n", detectLineEnd(text) + indent);

const nested = (path: FieldPath, value: unknown): unknown =>
  path.reduceRight((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);

/** Gives `path` a value, making any parents. An index past a list's end appends. Every other byte stays. */
export function setJson(text: string, path: FieldPath, value: unknown): string {
  const root = jsonTree(text);
  if (!root) return appendParagraph(text, JSON.stringify(nested(path, value), null, 2));
  let depth = path.length;
  while (depth > 0 && !findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const node = findNodeAtLocation(root, path.slice(0, depth)) ?? root;
  const unit = unitOf(text, root);
  if (depth < path.length) {
    return applyEdits(text, insertion(text, node, path[depth], nested(path.slice(depth + 1), value), unit));
  }
  const member = node.parent?.type === "property" ? node.parent : node;
  const replaced = written(
    text,
    value,
    startsLine(text, member.offset) ? unit : undefined,
    indentAt(text, member.offset),
  );
  return applyEdits(text, [{ start: node.offset, end: endOf(node), text: replaced }]);
}

function insertion(text: string, container: Node, key: unknown, value: unknown, unit: string | undefined): TextEdit[] {
  const at = (offset: number, added: string) => ({ start: offset, end: offset, text: added });
  const member = (own: string | undefined, indent: string) =>
    (container.type === "object" ? `${JSON.stringify(key)}: ` : "") + written(text, value, own, indent);
  const lineEnd = detectLineEnd(text);
  const last = container.children?.at(-1);
  if (!last) {
    const outer = indentAt(text, container.offset);
    const afterComments = spaceBefore(text, endOf(container) - 1);
    if (afterComments > container.offset + 1) {
      const indent = outer + (unit ?? "");
      const isOpen = text.slice(container.offset, endOf(container)).includes("\n");
      return [
        isOpen
          ? at(afterComments, lineEnd + indent + member(unit, indent))
          : at(container.offset + 1, member(undefined, "")),
      ];
    }
    const lines = unit && `${lineEnd}${outer}${unit}${member(unit, outer + unit)}${lineEnd}${outer}`;
    return [at(container.offset + 1, lines ?? member(undefined, ""))];
  }
  const comma = commaAfter(text, last);
  const trailing = comma === undefined ? "" : ",";
  const separator = comma === undefined ? [at(endOf(last), ",")] : [];
  if (!startsLine(text, last.offset)) {
    return [...separator, at(comma === undefined ? endOf(last) : comma + 1, ` ${member(undefined, "")}${trailing}`)];
  }
  // After the last comment, so that each comment stays beside what it describes.
  const indent = indentAt(text, last.offset);
  const tail = text.slice(spaceBefore(text, endOf(container) - 1));
  const offset = text.length - tail.length + (/^[ \t]*(?=\r?\n)/.exec(tail)?.[0].length ?? 0);
  return [...separator, at(offset, lineEnd + indent + member(unit, indent) + trailing)];
}

/** The inverse of `setJson` for one member. An empty path removes the root. */
export function removeJson(text: string, path: FieldPath): string {
  const root = jsonTree(text);
  const node = root && findNodeAtLocation(root, [...path]);
  if (!node) return text;
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = member.parent;
  if (!container) return removeParagraph(text, node.offset, endOf(node));
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const comma = ownComma ?? (previous && commaAfter(text, previous));
  const closing = detectLineEnd(text) + indentAt(text, container.offset);
  const opensContainer = siblings.length === 1 && spaceBefore(text, member.offset) === container.offset + 1;
  const takesClosing = opensContainer && startsLine(text, member.offset) && text.startsWith(closing, endOf(member));
  const edits = [
    {
      start: startOfRemoval(text, member, previous ? endOf(previous) : container.offset),
      end: endOf(member) + (takesClosing ? closing.length : 0),
      text: "",
    },
  ];
  return applyEdits(text, comma === undefined ? edits : [...edits, { start: comma, end: comma + 1, text: "" }]);
}

/** A member takes its line with it, unless what follows would then land in the comment on the line before. */
function startOfRemoval(text: string, member: Node, gapStart: number): number {
  const start = spaceBefore(text, member.offset);
  if (!startsLine(text, member.offset)) return start;
  const sharesLine = !/^,?[ \t]*(\r?\n|\/\/)/.test(text.slice(endOf(member), endOf(member) + 200));
  if (sharesLine && tokenise(text.slice(gapStart, start)).at(-1)?.startsWith("//")) return member.offset;
  const lineFeed = text.lastIndexOf("\n", member.offset);
  return text[lineFeed - 1] === "\r" ? lineFeed - 1 : lineFeed;
}

function tokenise(text: string): string[] {
  const scanner = createScanner(text);
  const tokens: string[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    tokens.push(text.slice(scanner.getTokenOffset(), scanner.getPosition()));
  }
  return tokens;
}

export const hasJsonComment = (text: string): boolean => tokenise(text).some((token) => /^\/[/*]/.test(token));
