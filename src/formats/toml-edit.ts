import { stringify } from "smol-toml";
import type { AST } from "toml-eslint-parser";
import { type FieldPath, type Fields, isFields } from "../model/fields.js";
import { appendParagraph, removeParagraph } from "./paragraphs.js";
import { applyEdits, detectLineEnd } from "./text.js";
import { keyPathOf, tomlTree } from "./toml.js";

const keyText = (key: string | number): string => (/^[\w-]+$/.test(String(key)) ? String(key) : inline(String(key)));

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isFields(value)) return stringify({ v: value }).slice("v = ".length).trimEnd();
  const pairs = renderPairs(value);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

const renderPairs = (table: Fields): string[] =>
  Object.entries(table).map(([key, value]) => `${keyText(key)} = ${inline(value)}`);

const startsWith = (path: FieldPath, prefix: FieldPath): boolean => prefix.every((step, index) => step === path[index]);

interface Placed {
  node: AST.TOMLTable | AST.TOMLKeyValue;
  path: FieldPath;
}

function placedIn(nodes: readonly Placed["node"][], parent: FieldPath): Placed[] {
  return nodes.flatMap((node) => {
    const path = node.type === "TOMLTable" ? node.resolvedKey : [...parent, ...keyPathOf(node.key)];
    const inner = node.type === "TOMLTable" ? node.body : node.value.type === "TOMLInlineTable" ? node.value.body : [];
    return [{ node, path }, ...placedIn(inner, path)];
  });
}

/** The outermost nodes that define `path` or anything below it, in the file's order. */
function findDefinitions(all: readonly Placed[], path: FieldPath): Placed["node"][] {
  const own = all.filter((one) => startsWith(one.path, path)).map(({ node }) => node);
  return own.filter(
    (node) =>
      !own.some((other) => other !== node && other.range[0] <= node.range[0] && node.range[1] <= other.range[1]),
  );
}

const everythingIn = (text: string): Placed[] => placedIn(tomlTree(text).body[0].body, []);

/** Gives `path` a table. Every other byte stays. */
export function setToml(text: string, path: FieldPath, table: Fields): string {
  const all = everythingIn(text);
  const section = [`[${path.map(keyText).join(".")}]`, ...renderPairs(table)].join("\n");
  const [only, second] = findDefinitions(all, path);
  if (only?.type === "TOMLTable" && !second) {
    return applyEdits(text, [
      { start: only.range[0], end: only.range[1], text: section.replaceAll("\n", detectLineEnd(text)) },
    ]);
  }
  if (only) return setToml(removeToml(text, path), path, table);
  // A table written inline cannot be extended by a section.
  const parent = all.findLast(({ node, path: own }) => node.type === "TOMLKeyValue" && startsWith(path, own));
  if (parent?.node.type !== "TOMLKeyValue" || parent.node.value.type !== "TOMLInlineTable")
    return appendParagraph(text, section);
  const last = parent.node.value.body.at(-1);
  const at = last?.range[1] ?? parent.node.value.range[0] + 1;
  const pair = `${path.slice(parent.path.length).map(keyText).join(".")} = ${inline(table)}`;
  return applyEdits(text, [{ start: at, end: at, text: last ? `, ${pair}` : pair }]);
}

/** The inverse of `setToml`. */
export function removeToml(text: string, path: FieldPath): string {
  const node = findDefinitions(everythingIn(text), path).at(-1);
  if (!node) return text;
  const [start, end] = node.range;
  if (node.parent.type !== "TOMLInlineTable") {
    // A comment after the last value is the user's, and keeps its line.
    const hasComment = /^[ \t]*#/.test(text.slice(end, end + 200));
    return removeToml(hasComment ? text.slice(0, start) + text.slice(end) : removeParagraph(text, start, end), path);
  }
  const siblings: readonly Placed["node"][] = node.parent.body;
  const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(node) + step]);
  const removal = previous ? { start: previous.range[1], end } : { start, end: next?.range[0] ?? end };
  return removeToml(applyEdits(text, [{ ...removal, text: "" }]), path);
}

export function hasTomlComment(text: string, path: FieldPath): boolean {
  const { comments, body } = tomlTree(text);
  const nodes = comments.length > 0 ? findDefinitions(placedIn(body[0].body, []), path) : [];
  return comments.some(({ range: [at] }) => nodes.some(({ range }) => range[0] < at && at < range[1]));
}
