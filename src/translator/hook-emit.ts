import { readDocument } from "../formats/read-document.js";
import { forDoubleQuotes, substitute } from "../formats/shell.js";
import { type Emission, type Target, unsupported } from "../model/adapter.js";
import { groupBy } from "../model/collections.js";
import { definedOnly, type Fields, isText, isTextList, lookUp, without } from "../model/fields.js";
import { type Loss, loss } from "../model/loss.js";
import { type Output, textFile } from "../model/output.js";
import type { Hook, HookHandler } from "../model/resource.js";
import {
  GIT_ROOT,
  NEUTRAL_ROOTS,
  PLUGIN_ROOT,
  PLUGIN_ROOT_NAMES,
  PROJECT_ROOT_NAMES,
  rootHolding,
  scriptOutputs,
  scriptsFolderOf,
  withNeutralRoots,
} from "../package/script-paths.js";
import { isToolEvent, splitAlternatives, toHostMatcher } from "./hook-matcher.js";
import { protocolLosses } from "./hook-protocol.js";
import type { HookTable } from "./hook-table.js";
import { type Check, unloadableConfig } from "./rejections.js";

/** A hook on one of these can veto what is about to happen. */
const isGuardEvent = (event: string): boolean =>
  ["PreToolUse", "PermissionRequest", "UserPromptSubmit"].includes(event);

/** A host without one of these tools still does the same through its shell, where the guard does not look. */
const BASIC_TOOLS = ["Read", "Grep", "Glob", "Write", "Edit", "Bash"];

const INFORMATION_KEYS = ["name", "description", "statusMessage", "comment", "powershell", "commandWindows", "event"];

/** A handler in the host's spelling. Without a group it stands in its event's list by itself. */
interface Placed {
  event: string;
  group: Fields | undefined;
  handler: Fields;
}

interface Job {
  table: HookTable;
  hook: Hook;
  /** The folder of the bundled scripts, within double quotes. */
  pluginRoot: string;
  losses: Loss[];
  /** Commands that the host would rewrite if they stood in its config. */
  movedCommands: string[];
}

export function emitHook(table: HookTable, hook: Hook, target: Target, fileChecks: Check): Emission {
  const folder = scriptsFolderOf(table.scripts[target.scope], hook);
  const root = target.isWorkspace && table.projectRoot === GIT_ROOT ? rootHolding(folder) : table.projectRoot;
  const pluginRoot = target.scope === "project" ? `${root}/${folder}` : forDoubleQuotes(target.placeOf(folder));
  const job: Job = { table, hook, pluginRoot, losses: [], movedCommands: [] };
  const isNative = hook.source.dialect === target.host;
  const { switchedOff } = hook.ext;
  if (isTextList(switchedOff)) {
    job.losses.push(loss("note", "disabled", `Its source switches off ${switchedOff.join(", ")}, which is left out.`));
  }
  const placed = hook.handlers.flatMap((handler) => (isNative ? [asAuthored(job, handler)] : translated(job, handler)));
  const repeats = groupBy(job.losses, ({ field, message }) => field + message);
  const losses = [...repeats.values()].flatMap((same) => same.slice(0, 1));
  if (placed.length === 0) return { outputs: [], losses, unsupported: losses[0]?.message ?? "It has no handlers." };
  const file = table.file[target.scope];
  const entries = layOut(table, hook, file, placed);
  const [own] = entries;
  const [refusal] =
    own?.type === "file" ? fileChecks({ path: own.path, document: readDocument(own.path, own.bytes) }) : [];
  if (refusal) return unsupported(`${table.label} would ignore the whole file, because ${refusal.reason}.`);
  const moved = job.movedCommands.map((line, index) => textFile(`${folder}/command-${index + 1}.sh`, `${line}\n`));
  const voided = table.layout === "own-file" ? [] : unloadableConfig(table.label, file, target, fileChecks);
  return { outputs: [...entries, ...scriptOutputs(folder, hook), ...moved], losses: [...losses, ...voided] };
}

/** A host that fills in `${name:-default}` as it loads its config would do so to the shell's own variables too. */
function shielded({ table, pluginRoot, movedCommands }: Job, command: string): string {
  if (!table.fillsDefaults || !/\$\{\w+:-/.test(command)) return command;
  return `bash "${pluginRoot}/command-${movedCommands.push(command)}.sh"`;
}

/** Points the command at the installed scripts, and sets the variables that they read and the host does not. */
function relocated({ table, hook, pluginRoot }: Job, command: string): string {
  const rootFor = (name: string) =>
    name === PLUGIN_ROOT || PLUGIN_ROOT_NAMES.includes(name) ? pluginRoot : table.projectRoot;
  const line = substitute(command, NEUTRAL_ROOTS, rootFor);
  const isRead = (name: string) =>
    new RegExp(`(?<!\\$\\{)\\b${name}\\b`).test(line) ||
    (command.includes(PLUGIN_ROOT) && hook.files.some(({ bytes }) => Buffer.from(bytes).includes(name)));
  const unset = [PLUGIN_ROOT_NAMES[0], PROJECT_ROOT_NAMES[0]]
    .filter(isText)
    .filter((name) => !table.variables?.includes(name));
  const exports = unset.filter(isRead).map((name) => `export ${name}="${rootFor(name)}"; `);
  return exports.join("") + line;
}

function asAuthored(job: Job, { authored: { event, group, handler }, command }: HookHandler): Placed {
  const bundled = new Set(job.hook.files.map(({ path }) => path));
  const moved = (value: unknown) => {
    const neutral = isText(value) ? withNeutralRoots(value, bundled) : "";
    return /CLAUDE_PLUGIN_ROOT/.test(neutral) ? relocated(job, neutral) : value;
  };
  // A program with a list of arguments runs without a shell, and the scripts' place needs one.
  const lines =
    isTextList(handler.args) && command?.includes(PLUGIN_ROOT)
      ? { command: relocated(job, command), args: undefined }
      : { command: moved(handler.command), bash: moved(handler.bash) };
  // An empty matcher means every tool, as no matcher does.
  return {
    event,
    group: job.table.refusesEmptyMatcher && group?.matcher === "" ? without(group, ["matcher"]) : group,
    handler: definedOnly({ ...handler, ...lines }),
  };
}

function translated(job: Job, handler: HookHandler): Placed[] {
  const { table, hook, losses } = job;
  const isGuard = isGuardEvent(handler.event);
  const field = `hooks.${handler.authored.event}`;
  const dropped = (why: string, widens = isGuard) => {
    const message = `${why}, so that ${isGuard ? "guard" : "hook"} does not run.`;
    losses.push(loss(widens ? "permission" : "behaviour", field, message));
    return [];
  };
  const event = lookUp(table.events, handler.event);
  if (!event) return dropped(`${table.label} has no ${handler.authored.event} event`);
  if (handler.type !== "command" || !handler.command)
    return dropped(`${table.label} runs only shell commands as hooks`);

  let matchers = [handler.matcher];
  if (handler.matcher !== undefined && isToolEvent(handler.event)) {
    const { matcher, lacking } = toHostMatcher(handler.matcher, table);
    const why = `${table.label} has no hook for ${lacking.join(", ")}`;
    const widens = isGuard && lacking.some((tool) => BASIC_TOOLS.includes(tool) || /^mcp|[^\w-]/.test(tool));
    if (matcher === undefined) return dropped(why, widens);
    if (lacking.length > 0)
      losses.push(loss(widens ? "permission" : "note", field, `${why}, so the hook covers less.`));
    matchers = [matcher];
  } else if (handler.matcher !== undefined && table.hasExactMatchers) matchers = splitAlternatives(handler.matcher);
  if (isToolEvent(handler.event) || isGuard) losses.push(...protocolLosses(handler, hook, table, isGuard));
  for (const key of Object.keys(handler.ext)) {
    // A hook on such an event can approve a call too, and without its condition it would see every call.
    const grade = key === "if" && isGuard ? "permission" : INFORMATION_KEYS.includes(key) ? "note" : "behaviour";
    losses.push(loss(grade, `${field}.${key}`, `${table.label} has no "${key}" on a hook.`));
  }

  const { timeoutSeconds: seconds } = handler;
  const timeout = seconds && Math.ceil(table.timeoutUnit === "seconds" ? seconds : Number((seconds * 1000).toFixed(3)));
  const written = definedOnly({ type: "command", command: shielded(job, relocated(job, handler.command)), timeout });
  const isFlat = table.layout === "flat" || (table.layout === "named" && !isToolEvent(handler.event));
  return matchers.map((matcher) =>
    isFlat
      ? { event, group: undefined, handler: definedOnly({ ...written, matcher }) }
      : { event, group: definedOnly({ matcher }), handler: written },
  );
}

function layOut({ layout, header = {} }: HookTable, { name }: Hook, path: string, placed: readonly Placed[]): Output[] {
  const events = [...groupBy(placed, ({ event }) => event)].map(([event, own]) => {
    const items = [...groupBy(own, ({ group, handler }) => JSON.stringify(group ?? [handler])).values()].map((same) => {
      const { group, handler } = same[0] as Placed;
      return group ? { ...group, hooks: same.map((one) => one.handler) } : handler;
    });
    return [event, items] as const;
  });
  if (layout === "named") return [{ type: "entry", path, key: [name], value: Object.fromEntries(events) }];
  if (layout === "own-file") {
    const json = JSON.stringify({ ...header, hooks: Object.fromEntries(events) }, null, 2);
    return [textFile(`${path}/${name}.json`, `${json}\n`)];
  }
  return [
    ...Object.entries(header).map(([key, value]): Output => ({ type: "entry", path, key: [key], value })),
    ...events.flatMap(([event, items]) =>
      items.map((value): Output => ({ type: "entry", path, key: ["hooks", event], value, item: true })),
    ),
  ];
}
