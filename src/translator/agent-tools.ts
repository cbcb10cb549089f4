import { unique } from "../model/collections.js";
import { type Fields, isFields, isTextList, isTrue } from "../model/fields.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
import type { Agent } from "../model/resource.js";
import { type Check, invalid } from "./rejections.js";
import {
  bareTool,
  canonicalTool,
  isHostTool,
  parseMcpTool,
  splitToolList,
  TOOLS,
  type ToolNames,
  toHostTools,
  toNeutralTools,
  WRITING_TOOLS,
} from "./tool-names.js";

export type ToolLimits = Pick<Agent, "tools" | "deniedTools" | "readOnly">;

/** How one host limits an agent's tools. */
export interface ToolDialect {
  names?: ToolNames;
  /** The host's own keys for it. */
  keys: readonly string[];
  /** Limits that the host spells in a way of its own. */
  read?(fields: Fields): Partial<ToolLimits>;
  write(limits: ToolLimits, label: string): { fields: Fields; losses: Loss[] };
}

const DENY_KEYS = ["disallowedTools", "deniedTools", "disallowed-tools"];

/** An author who writes one of these means a limit, whichever host the file is for. */
export const LIMIT_KEYS = ["tools", "readonly", ...DENY_KEYS];

export function readToolLimits(fields: Fields, { names, read }: ToolDialect): ToolLimits {
  const neutral = (list: string[]) => unique(list.flatMap((name) => (names ? toNeutralTools(name, names) : name)));
  const switches = Object.entries(isFields(fields.tools) ? fields.tools : {});
  const switched = (isOn: boolean) => switches.filter(([, value]) => value === isOn).map(([name]) => name);
  const listed = switched(false).includes("*") ? switched(true) : splitToolList(fields.tools);
  const own = read?.(fields) ?? {};
  const denied = [...DENY_KEYS.flatMap((key) => splitToolList(fields[key]) ?? []), ...switched(false)];
  const deniedTools = unique([...neutral(denied.filter((name) => name !== "*")), ...(own.deniedTools ?? [])]);
  return {
    tools: own.tools ?? (listed && !listed.includes("*") ? neutral(listed) : undefined),
    deniedTools: deniedTools.length > 0 ? deniedTools : undefined,
    readOnly: isTrue(fields.readonly) || own.readOnly === true,
  };
}

export const hasLimits = ({ tools, deniedTools, readOnly }: ToolLimits): boolean =>
  tools !== undefined || deniedTools !== undefined || readOnly;

/** A shell can write too, so a read-only agent loses it on hosts that have no read-only shell. */
const deniedBy = ({ deniedTools = [], readOnly }: ToolLimits): string[] =>
  unique([...deniedTools, ...(readOnly ? [...WRITING_TOOLS, "Bash"] : [])]);

function covers(denied: string, tool: string): boolean {
  const [deniedServer, deniedTool] = parseMcpTool(denied) ?? [];
  const [server, name] = parseMcpTool(tool) ?? [];
  if (deniedServer === undefined) return canonicalTool(denied) === canonicalTool(tool);
  return deniedServer === server && (deniedTool === "*" || name === "*" || deniedTool === name);
}

/** What is left of the allowed tools after the denied ones. */
const allowedBy = (limits: ToolLimits): string[] =>
  (limits.tools ?? TOOLS).filter((tool) => !deniedBy(limits).some((denied) => covers(denied, tool)));

const readOnlyLosses = ({ readOnly }: ToolLimits, label: string): Loss[] =>
  readOnly ? [loss("behaviour", "readonly", `${label} has no read-only shell, so the agent gets no shell.`)] : [];

const lackingLosses = (tools: string[], label: string): Loss[] =>
  lossIf(
    tools.length > 0,
    "behaviour",
    "tools",
    `${label} has no tool for ${tools.join(", ")}; the agent goes without.`,
  );

/** The host's names for allowed tools, with what it lacks and what it would widen. */
export function translateAllowed(limits: ToolLimits, names: ToolNames, label: string) {
  const allowed = allowedBy(limits);
  const lacking = limits.tools ? allowed.filter((tool) => toHostTools(tool, names).length === 0) : [];
  const widened = allowed.filter(
    (tool) => tool !== bareTool(tool) && !allowed.includes(bareTool(tool)) && /^(Bash|Write|Edit)\(/.test(tool),
  );
  const losses = [...readOnlyLosses(limits, label), ...lackingLosses(lacking, label)];
  if (widened.length > 0) {
    const message = `${label} cannot narrow a tool as in ${widened.join(", ")}: the agent would get the whole tool.`;
    losses.push(loss("permission", "tools", message));
  }
  return { tools: unique(allowed.flatMap((tool) => toHostTools(tool, names))), losses };
}

/** For a host whose only limit is a list of allowed tools. */
export const allowList = (names: ToolNames, key = "tools"): ToolDialect => ({
  names,
  keys: [key],
  write(limits, label) {
    if (!hasLimits(limits)) return { fields: {}, losses: [] };
    const { tools, losses } = translateAllowed(limits, names, label);
    if (!limits.tools) {
      const message = `${label} cannot deny a tool, so the other built-in ones are listed, and MCP tools are left out.`;
      losses.push(loss("behaviour", "deniedTools", message));
    }
    return { fields: { [key]: tools }, losses };
  },
});

/** For a host with both lists, as comma strings. */
export const allowAndDenyLists = (names: ToolNames, denyKey: string): ToolDialect => ({
  names,
  keys: ["tools", denyKey],
  write(limits, label) {
    const spell = (tool: string) => (names.isOwn?.(tool) ? [tool] : toHostTools(tool, names));
    const lacking = (limits.tools ?? []).filter((tool) => spell(tool).length === 0);
    const tools = limits.tools && unique(limits.tools.flatMap(spell));
    const denied = unique(deniedBy(limits).flatMap(spell));
    return {
      // An empty string would inherit every tool.
      fields: { tools: tools?.length === 0 ? [] : tools?.join(", "), [denyKey]: denied.join(", ") || undefined },
      losses: [...lackingLosses(lacking, label), ...readOnlyLosses(limits, label)],
    };
  },
});

/** What an agent could do on a host that cannot limit its tools, and that its author ruled out. */
export function ruledOut(limits: ToolLimits): { writing: boolean; running: boolean } {
  const allowed = allowedBy({ ...limits, readOnly: false }).filter((tool) => tool === bareTool(tool));
  const has = (...tools: string[]) => allowed.some((tool) => tools.includes(canonicalTool(tool)));
  const deniesWriting = (limits.deniedTools ?? []).some((tool) => WRITING_TOOLS.includes(canonicalTool(tool)));
  return { writing: limits.readOnly || deniesWriting || !has("Write", "Edit"), running: !has("Bash") };
}

/** The losses on a host that gives an agent every tool. `enforced` is what it can still rule out. */
export function unlimitedLosses(limits: ToolLimits, label: string, enforced: { writing?: boolean } = {}): Loss[] {
  const { writing, running } = ruledOut(limits);
  const gained = [writing && !enforced.writing && "write files", running && "run commands"].filter(Boolean);
  const could = gained.length > 0 ? `could ${gained.join(" and ")}` : "gets every tool";
  const lost = (field: string, isWidened: boolean) =>
    loss(isWidened ? "permission" : "behaviour", field, `${label} cannot limit an agent's tools: it ${could}.`);
  const deniesMore = (limits.deniedTools ?? []).some(
    (tool) => !enforced.writing || !WRITING_TOOLS.includes(canonicalTool(tool)),
  );
  return [
    ...(limits.tools ? [lost("tools", gained.length > 0)] : []),
    ...(limits.deniedTools ? [lost("deniedTools", deniesMore)] : []),
    ...(limits.readOnly && !enforced.writing ? [lost("readonly", true)] : []),
  ];
}

export function ownToolsOnly(names: ToolNames): Check {
  const areOwn = (tools: unknown) => isTextList(tools) && tools.every((tool) => isHostTool(tool, names));
  return invalid("tools", "a list of its own tool names", areOwn);
}
