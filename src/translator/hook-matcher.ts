import { unique } from "../model/collections.js";
import { canonicalTool, TOOLS, type ToolNames, toHostTools, toNeutralTools } from "./tool-names.js";

export interface MatcherSyntax {
  tools: ToolNames;
  /** The host searches for the pattern within a tool's name, so it must be anchored. */
  isUnanchored?: boolean;
  /** Respells a pattern over `mcp__server__tool` names. */
  mcpPattern?(pattern: string): string;
}

export const matchesAll = (matcher: string | undefined): boolean =>
  matcher === undefined || /^(\*|\.\*|)$/.test(matcher.trim());

const isWord = (text: string): boolean => /^[\w-]+$/.test(text);

/** The top-level alternatives, without anchors or a group around the whole. */
export function splitAlternatives(matcher: string): string[] {
  const bare = matcher.trim().replace(/^\^|\$$/g, "");
  const inner = /^\((?:\?:)?([^()]*)\)$/.exec(bare)?.[1] ?? bare;
  const parts = [""];
  let depth = 0;
  for (const character of inner) {
    depth += "([{".includes(character) ? 1 : ")]}".includes(character) ? -1 : 0;
    if (depth === 0 && "|,".includes(character)) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim().replace(/^\^|\$$/g, "")).filter(Boolean);
}

/** A pattern that could take long to try. */
const isUnwieldy = (pattern: string): boolean =>
  pattern.length > 100 || /\)[*+{]/.test(pattern) || pattern.split(/[*+]/).length > 5;

/** The names that a pattern picks out. One that is unwieldy, or does not compile, picks none. */
function namesMatching(pattern: string, names: readonly string[]): string[] {
  if (isUnwieldy(pattern)) return [];
  try {
    const expression = new RegExp(pattern);
    return names.filter((name) => expression.test(name));
  } catch {
    return [];
  }
}

/** Such a pattern picks out tools of MCP servers too, whose names are not known here. */
const reachesServers = (pattern: string): boolean => pattern.startsWith("mcp") || pattern.startsWith(".*");

export function toNeutralMatcher(matcher: string, { tools, isUnanchored }: MatcherSyntax): string {
  const own = Object.values(tools.of).flat();
  const neutral = splitAlternatives(matcher).flatMap((part) => {
    const isExact = isWord(part) && (!isUnanchored || own.includes(part));
    const names = isExact ? [part] : part.startsWith("mcp") ? [] : namesMatching(part, own);
    const known = names.flatMap((name) => toNeutralTools(name, tools));
    if (names.length > 0 && (isExact || !reachesServers(part))) return known;
    return [...known, part.replace(/^mcp_(?!_)([\w-]+?_)?/, (_, server) => `mcp__${server ? `${server}_` : ""}`)];
  });
  return unique(neutral).join("|");
}

/** The neutral tools that a neutral matcher covers. */
export const toolsCoveredBy = (matcher: string | undefined): string[] =>
  matcher === undefined
    ? [...TOOLS]
    : splitAlternatives(matcher).flatMap((part) => (isWord(part) ? canonicalTool(part) : namesMatching(part, TOOLS)));

/** `matcher` is undefined when the host has none of the tools. `lacking` are those that it cannot match. */
export function toHostMatcher(neutral: string, syntax: MatcherSyntax): { matcher?: string; lacking: string[] } {
  const forServers = (part: string) => (reachesServers(part) && syntax.mcpPattern ? [syntax.mcpPattern(part)] : []);
  const builtIn = (part: string) => (part.startsWith("mcp") ? [] : isWord(part) ? [part] : namesMatching(part, TOOLS));
  const hostTools = (part: string) => builtIn(part).flatMap((tool) => toHostTools(tool, syntax.tools));
  const spell = (part: string) => [...hostTools(part), ...forServers(part)];
  const isLacking = (part: string) =>
    spell(part).length === 0 ||
    (reachesServers(part) && !syntax.mcpPattern) ||
    (!part.startsWith("mcp") && isUnwieldy(part));
  const parts = splitAlternatives(neutral);
  const joined = unique(parts.flatMap(spell)).join("|");
  const anchored = joined.includes("|") ? `^(${joined})$` : `^${joined}$`;
  const matcher = joined === "" ? undefined : syntax.isUnanchored ? anchored : joined;
  return { matcher, lacking: parts.filter(isLacking) };
}

export const isToolEvent = (event: string): boolean => /ToolUse|^Permission(Request|Denied)$/.test(event);
