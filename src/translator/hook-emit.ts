import { parseByPath, readDocument } from "../formats/read-document.js";
import { forDoubleQuotes, substitute } from "../formats/shell.js";
import { type Emission, type Target, unsupported } from "../model/adapter.js";
import { groupBy } from "../model/collections.js";
import { keysOnHost } from "../model/field-spec.js";
import { definedOnly, type Fields, isText, isTextList, lookUp, textOf, without } from "../model/fields.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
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
import { gradeConfigKey } from "./config-keys.js";
import { findStaleToolName } from "./guards.js";
import {
  isGuardEvent,
  isToolEvent,
  splitAlternatives,
  toHostMatcher,
  withInstalledServers,
  withOpenEnds,
} from "./hook-matcher.js";
import { protocolLosses, readScript, showsVeto, withScriptsInPlace } from "./hook-protocol.js";
import { type HookTable, listEvents, switchesHooksOff } from "./hook-table.js";
import { findEnding, planWrapper, SPARE_SECONDS, type Wrapper, wrapperScript } from "./hook-wrapper.js";
import { type Check, unloadableConfig } from "./rejections.js";

/** Some hooks on these only watch, and others veto. */
const MAY_VETO = /^(pre|before)|^(ConfigChange|UserPromptExpansion|SubagentStart)$/i;

/** A host without one of these tools still does the same through its shell, where the guard does not look. */
const BASIC_TOOLS = ["Read", "Grep", "Glob", "Write", "Edit", "Bash"];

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
  /** Commands that need a wrapper, or that the host would rewrite if they stood in its config. */
  movedCommands: string[];
  /** The keys of a handler that the schema says this host has. */
  schemaKeys: string[];
}

export function emitHook(table: HookTable, hook: Hook, target: Target, fileChecks: Check): Emission {
  const folder = scriptsFolderOf(table.scripts[target.scope], hook);
  const root = target.isWorkspace && table.projectRoot === GIT_ROOT ? rootHolding(folder) : table.projectRoot;
  const pluginRoot = target.scope === "project" ? `${root}/${folder}` : forDoubleQuotes(target.placeOf(folder));
  const judged = withScriptsInPlace(hook, target, target.placeOf("~"));
  const job: Job = {
    table,
    hook: judged,
    pluginRoot,
    losses: [],
    movedCommands: [],
    schemaKeys: Object.values(keysOnHost(target.fieldSpecs("hook"), target.host)),
  };
  const isNative = hook.source.dialect === target.host;
  const { switchedOff } = hook.ext;
  if (isTextList(switchedOff)) {
    job.losses.push(loss("note", "disabled", `Its source switches off ${switchedOff.join(", ")}, which is left out.`));
  }
  const placed = hook.handlers.flatMap((handler) => (isNative ? asAuthored : translated)(job, handler));
  for (const { authored, fault } of hook.broken ?? [])
    job.losses.push(
      loss("behaviour", `hooks.${authored.event}`, `${table.label} does not get one ${authored.event} hook. ${fault}`),
    );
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
  const [voided] = table.layout === "own-file" ? [] : unloadableConfig(table.label, file, target, fileChecks);
  if (voided) return unsupported(voided.message);
  if (table.layout !== "own-file" && target.read(file) && switchesHooksOff(target.parsed(file, parseByPath).fields))
    return unsupported(`${file} switches all hooks off, so ${table.label} would not run this one.`);
  return { outputs: [...entries, ...scriptOutputs(folder, hook), ...moved], losses };
}

const inScript = ({ pluginRoot, movedCommands }: Job, text: string): string =>
  `bash "${pluginRoot}/command-${movedCommands.push(text)}.sh"`;

/** `written` is the command as its author gave it, and `line` as it is to run. */
const shielded = (job: Job, written: string, line: string): string =>
  job.table.garbles?.test(written.replace(new RegExp(NEUTRAL_ROOTS, "g"), "root")) ? inScript(job, line) : line;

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

function asAuthored(job: Job, source: HookHandler): Placed[] {
  const { table, hook } = job;
  const {
    authored: { event, group, handler },
    command,
  } = source;
  if (table.refusesUnknownEvents && !listEvents(table).includes(event))
    return dropped(job, source, `${table.label} has no ${event} event`, MAY_VETO.test(event));
  job.losses.push(...staleToolName(job, source));
  const bundled = new Set(job.hook.files.map(({ path }) => path));
  const moved = (value: unknown) => {
    const neutral = isText(value) ? withNeutralRoots(value, bundled) : "";
    const line = /CLAUDE_PLUGIN_ROOT/.test(neutral) ? relocated(job, neutral) : value;
    return isText(line) && table.garblesItsOwn ? shielded(job, neutral, line) : line;
  };
  const aimed = (fields: Fields) =>
    isText(fields.matcher) && isToolEvent(source.event)
      ? { ...fields, matcher: withInstalledServers(fields.matcher, table, hook.servers) }
      : fields;
  // A program with a list of arguments runs without a shell, and the scripts' place needs one.
  const lines =
    isTextList(handler.args) && command?.includes(PLUGIN_ROOT)
      ? { command: relocated(job, command), args: undefined }
      : { command: moved(handler.command), bash: moved(handler.bash) };
  // An empty matcher means every tool, as no matcher does.
  const isEmpty = table.refusesEmptyMatcher && group?.matcher === "";
  const own = isEmpty ? without(group, ["matcher"]) : group && aimed(group);
  return [{ event, group: own, handler: aimed(definedOnly({ ...handler, ...lines })) }];
}

function dropped({ losses }: Job, { event, authored }: HookHandler, why: string, widens = isGuardEvent(event)): [] {
  const message = `${why}, so that ${widens || isGuardEvent(event) ? "guard" : "hook"} does not run.`;
  losses.push(loss(widens ? "permission" : "behaviour", `hooks.${authored.event}`, message));
  return [];
}

function staleToolName({ table, hook }: Job, handler: HookHandler): Loss[] {
  const name = isToolEvent(handler.event) && findStaleToolName(handler, hook, table.serverTools);
  const message = `Its script looks for ${name}, and ${table.label} will call that tool otherwise.`;
  return lossIf(
    name,
    isGuardEvent(handler.event) ? "permission" : "behaviour",
    `hooks.${handler.authored.event}`,
    message,
  );
}

/** The keys of a handler and of its group that have no neutral form. */
function lostKeys({ label }: HookTable, { ext, authored }: HookHandler, kept: string[]): Loss[] {
  const keys = without({ ...authored.group, ...ext }, ["matcher", "failClosed", "enabled", "disabled", ...kept]);
  return Object.entries(keys).map(([key, value]) =>
    loss(gradeConfigKey(key, value), `hooks.${authored.event}.${key}`, `${label} has no "${key}" on a hook.`),
  );
}

function toHostCommand(job: Job, handler: HookHandler, written: string, wrapper: Wrapper | undefined): string {
  const line = relocated(job, written);
  // A wrapper that is gone or broken is a failure like any other.
  const onFailure = wrapper?.failsClosedAfter ? " || exit 2" : "";
  const command = wrapper ? inScript(job, wrapperScript(line, wrapper)) + onFailure : shielded(job, written, line);
  const ending = wrapper?.blocks ? undefined : findEnding(handler, job.hook, job.table);
  return ending ? `( ${/[#\n]/.test(command) ? inScript(job, command) : command} ) ${ending}` : command;
}

function translated(job: Job, handler: HookHandler): Placed[] {
  const { table, hook, losses } = job;
  const { authored } = handler;
  const isGuard = isGuardEvent(handler.event);
  const field = `hooks.${authored.event}`;
  const vetoes = isGuard || (MAY_VETO.test(handler.event) && showsVeto(readScript(handler, hook).text));
  const event = lookUp(table.events, handler.event);
  if (!event) return dropped(job, handler, `${table.label} has no ${authored.event} event`, vetoes);
  if (handler.type !== "command" || !handler.command)
    return dropped(job, handler, `${table.label} runs only shell commands as hooks`);

  let matchers = [handler.matcher];
  if (handler.matcher !== undefined && isToolEvent(handler.event)) {
    const neutral = withOpenEnds(handler.matcher, textOf(authored.group?.matcher));
    const { matcher, lacking } = toHostMatcher(neutral, table, hook.servers);
    const why = `${table.label} has no hook for ${lacking.join(", ")}`;
    const widens = isGuard && lacking.some((tool) => BASIC_TOOLS.includes(tool) || /^mcp|\W/.test(tool));
    if (matcher === undefined) return dropped(job, handler, why, widens);
    if (lacking.length > 0)
      losses.push(loss(widens ? "permission" : "note", field, `${why}, so the hook covers less.`));
    matchers = [matcher];
  } else if (handler.matcher !== undefined && table.hasExactMatchers) matchers = splitAlternatives(handler.matcher);
  const { wrapper, made, losses: unwrapped } = planWrapper(handler, hook, table);
  if (isToolEvent(handler.event) || isGuard) losses.push(...protocolLosses(handler, hook, table, made));
  const kept = Object.fromEntries(Object.entries(handler.ext).filter(([key]) => job.schemaKeys.includes(key)));
  losses.push(...unwrapped, ...staleToolName(job, handler), ...lostKeys(table, handler, Object.keys(kept)));

  const command = toHostCommand(job, handler, handler.command, wrapper);
  const limit = wrapper?.failsClosedAfter;
  const seconds = limit ? limit + SPARE_SECONDS : handler.timeoutSeconds;
  const timeout = seconds && Math.ceil(table.timeoutUnit === "seconds" ? seconds : Number((seconds * 1000).toFixed(3)));
  const written = definedOnly({ type: "command", command, timeout, ...kept });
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
