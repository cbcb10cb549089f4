import { readFrontmatter, setFrontmatterField } from "../formats/frontmatter.js";
import { applyEdits } from "../formats/text.js";
import type { Resource } from "../model/resource.js";
import type { Limit, Restriction } from "../model/restriction.js";
import { matchesWildcard } from "../translator/restrictions.js";
import { EXPLICIT_ONLY_KEY } from "../translator/skill.js";
import { parseMcpTool } from "../translator/tool-names.js";

// Which of a set-up's resources each restriction is about.

/** The kind and name that a limit is about. A limit on a built-in tool is about no resource. */
function aimOf({ subject, pattern }: Limit): [kind: string, name?: string] {
  const [server] = parseMcpTool(subject) ?? [];
  return server ? ["mcp-server", server] : [subject, pattern];
}

/** For a restriction that `bind` has named. */
export function isAbout(limit: Limit, { kind, name }: Resource): boolean {
  const [aimedKind, aimedName = name] = aimOf(limit);
  return aimedKind === kind && aimedName === name;
}

/** Hosts respell a name, as `Sales DB` in `mcp__Sales_DB__drop`, or `git/fix` in `git:fix`. */
const loosely = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}*]/gu, "-");

/** One restriction for each resource that this one is about, by the name that the resource is converted under. */
export function bind(
  restriction: Restriction,
  resources: readonly Resource[],
  namesOf: (resource: Resource) => string[],
): Restriction[] {
  const [kind, aimed = "*"] = aimOf(restriction);
  const isNamed = (resource: Resource, pattern: string) =>
    namesOf(resource).some((name) => matchesWildcard(loosely(pattern), loosely(name)));
  const { except = [], ...rest } = restriction;
  const [, tool] = parseMcpTool(restriction.subject) ?? [];
  if (kind === "hook") return resources.some((one) => one.kind === kind) ? [restriction] : [];
  return resources
    .filter((one) => one.kind === kind && isNamed(one, aimed))
    .filter((one) => tool || !except.some((name) => namesOf(one).some((own) => matchesWildcard(name, own))))
    .map(({ name }) => (tool ? { ...restriction, subject: `mcp__${name}__${tool}` } : { ...rest, pattern: name }));
}

/** A skill or command that only the user may invoke can say so itself, on any host. */
export function withOwnLimits(resource: Resource, limits: readonly Limit[]): Resource {
  if (resource.kind !== "skill" && resource.kind !== "command") return resource;
  if (resource.explicitOnly || !limits.some((one) => one.effect === "by-hand" && isAbout(one, resource)))
    return resource;
  const edit = setFrontmatterField(readFrontmatter(resource.original), EXPLICIT_ONLY_KEY, true);
  return { ...resource, explicitOnly: true, original: applyEdits(resource.original, [edit]) };
}

/** How a limit in a server's own entry is named to the user. */
export const writtenInEntry = ({ effect, subject, pattern }: Limit): string => `${effect}: ${pattern ?? subject}`;

/** The limits in a server's own entry, which another host may have only in its settings. */
export function limitsInEntry(resource: Resource): Restriction[] {
  if (resource.kind !== "mcp-server") return [];
  const { name, source, disabled, deniedTools = [] } = resource;
  const limits: Limit[] = [
    ...(disabled ? [{ effect: "off" as const, subject: resource.kind, pattern: name }] : []),
    ...deniedTools.map((tool) => ({ effect: "deny" as const, subject: `mcp__${name}__${tool}` })),
  ];
  return limits.map((limit) => ({
    ...limit,
    file: source.path,
    written: writtenInEntry(limit),
  }));
}
