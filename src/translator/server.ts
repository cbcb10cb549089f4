import { posix } from "node:path";
import {
  type Emission,
  joinByScope,
  type KindSupport,
  type Reading,
  type SourceFile,
  type Target,
  type Unit,
  unsupported,
} from "../model/adapter.js";
import {
  definedOnly,
  type Fields,
  isFields,
  isText,
  isTextList,
  lookUp,
  textOf,
  valueAt,
  without,
} from "../model/fields.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
import type { McpServer } from "../model/resource.js";
import type { ByScope } from "../model/scope.js";
import {
  PLUGIN_ROOT,
  PROJECT_ROOT,
  scriptOutputs,
  scriptsFolderOf,
  withNeutralRoots,
} from "../package/script-paths.js";
import { gradeKeys, isNumber, type KeySpec } from "./extra-keys.js";
import { brokenSyntax, type Check, runChecks, unloadableConfig, when } from "./rejections.js";
import { type Connection, listValues, mapValues, secretsIn, toNeutralVariables } from "./server-values.js";

/** A server's entry in a host's spelling, or why there can be none. */
export type Written = { fields: Fields; losses: Loss[] } | { unsupported: string };

export interface ServerTable {
  label: string;
  /** The first that exists is used, else the first. */
  files: ByScope<readonly string[]>;
  /** Read, and never written. */
  alsoReads?: Partial<ByScope<readonly string[]>>;
  scripts: ByScope<string>;
  /** The key that holds the servers. */
  key: string;
  /** Respells the host's own keys in the common way, before they are read. */
  normalise?(fields: Fields): Fields;
  /** `$NAME` is a reference here too. */
  expandsBareVariables?: boolean;
  write(connection: Connection, isNative?: boolean): Written;
  /** The fields that switch a server off. Absent where there are none. */
  disabled?: Fields;
  toolsKey?: string;
  deniedToolsKey?: string;
  timeout?: { key: string; perSecond: number };
  /** Further keys of its own. They are written only for a server of its own dialect. */
  keys?: Readonly<Record<string, KeySpec>>;
  recognises?(file: SourceFile): boolean;
  /** What voids a whole file. */
  rejectsFile?: readonly Check[];
  /** Why it would not take this entry as it is. */
  rejectsEntry?(fields: Fields): string | undefined;
}

export function serverSupport(table: ServerTable): KindSupport<"mcp-server"> {
  const places = joinByScope(table.files, table.alsoReads);
  const entryChecks: Check = ({ document, at = [] }) => {
    const fields = valueAt(document.fields, at);
    const reason = isFields(fields)
      ? (nothingToStart(fields) ?? wrongType(fields) ?? table.rejectsEntry?.(fields))
      : "the entry is not a map";
    return reason && at.length > 0 ? [{ cause: "invalid-field", path: at, reason }] : [];
  };
  const isElsewhere = ({ at }: SourceFile) => at !== undefined && at[0] !== table.key && at.length !== 1;
  const otherKey = when("layout", `it reads servers only under "${table.key}"`, isElsewhere);
  return {
    locations: joinByScope(places, table.scripts),
    layout: { places, excluded: Object.values(table.scripts) },
    recognises: table.recognises,
    read: (unit) => readServer(table, unit),
    emit: (server, target) => emitServer(table, server, target),
    rejections: runChecks([brokenSyntax, otherKey, ...(table.rejectsFile ?? []), entryChecks]),
    vocabulary: { keys: [...COMMON_KEYS, ...keysReadBy(table)], reads: keysReadBy(table) },
  };
}

/** What the table writes for a local and a remote server that use everything, and its settings. */
function keysReadBy({ write, disabled = {}, toolsKey, deniedToolsKey, timeout, keys = {} }: ServerTable): string[] {
  const values = { A: "${A}", B: "b" };
  const written = [
    write({ transport: "stdio", command: "a", args: ["b"], env: values, cwd: "c" }),
    write({ transport: "http", url: "a", headers: { ...values, Authorization: "Bearer ${A}" } }),
  ].flatMap((one) => ("fields" in one ? Object.keys(definedOnly(one.fields)) : []));
  return [...written, ...Object.keys({ ...disabled, ...keys }), toolsKey, deniedToolsKey, timeout?.key].filter(isText);
}

const nothingToStart = (fields: Fields): string | undefined =>
  ["command", ...URL_KEYS].some((key) => textOf([fields[key]].flat()[0])) ? undefined : "it has no command and no URL";

function wrongType({ args, env, headers, url }: Fields): string | undefined {
  const isTextMap = (value: unknown) => value === undefined || (isFields(value) && Object.values(value).every(isText));
  if (args !== undefined && !isTextList(args)) return '"args" must be a list of text';
  if (url !== undefined && !isText(url)) return '"url" must be text';
  return isTextMap(env) && isTextMap(headers) ? undefined : 'the values of "env" and "headers" must be text';
}

const COMMON_KEYS = ["type", "command", "args", "env", "cwd", "url", "headers", "disabled", "enabled"];
const TOOLS_KEYS = ["includeTools", "enabled_tools", "tools"];
const DENIED_TOOLS_KEYS = ["excludeTools", "disabled_tools", "disabledTools"];
const URL_KEYS = ["url", "httpUrl", "serverUrl"];

function textMap(value: unknown): Record<string, string> | undefined {
  if (!isFields(value)) return undefined;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, String(one ?? "")]));
}

function readServer(table: ServerTable, unit: Unit): Reading<"mcp-server"> {
  const fields = table.normalise?.(unit.fields) ?? unit.fields;
  const bundled = new Set(unit.files.map(({ path }) => path));

  const [command, ...args] = [fields.command ?? [], fields.args ?? []].flat().map(String);
  const url = URL_KEYS.map((key) => textOf(fields[key])).find(Boolean);
  const local = {
    command,
    args: args.length > 0 ? args : undefined,
    env: textMap(fields.env),
    cwd: textOf(fields.cwd),
  };
  const written: Connection = command
    ? { transport: "stdio", ...local }
    : { transport: fields.type === "sse" ? "sse" : "http", url, headers: textMap(fields.headers) };
  const listed = (keys: string[]) => keys.map((key) => fields[key]).find(isTextList);
  const timeout = table.timeout && fields[table.timeout.key];
  const unused = command ? [] : ["env", "cwd"];
  const common = COMMON_KEYS.filter((key) => !unused.includes(key));
  const modelled = [...common, ...URL_KEYS, ...TOOLS_KEYS, ...DENIED_TOOLS_KEYS, table.timeout?.key ?? ""];
  const isUsualType =
    fields.type === undefined || /^(stdio|local|remote|sse|(streamable.?)?http)$/i.test(String(fields.type));
  const ext = { ...without(fields, modelled), ...(!isUsualType && { type: fields.type }) };
  return {
    description: "",
    content: "",
    ...mapValues(written, (value) => toNeutralVariables(withNeutralRoots(value, bundled), table.expandsBareVariables)),
    disabled:
      fields.disabled === true ||
      fields.enabled === false ||
      switchesServerOff(unit.document.fields, String(unit.at.at(-1))),
    tools: listed(TOOLS_KEYS)?.includes("*") ? undefined : listed(TOOLS_KEYS),
    deniedTools: listed(DENIED_TOOLS_KEYS)?.length ? listed(DENIED_TOOLS_KEYS) : undefined,
    timeoutSeconds: isNumber(timeout) ? timeout / (table.timeout?.perSecond ?? 1) : undefined,
    ext,
    stakes: gradeKeys(ext, { keys: table.keys ?? {} }),
  };
}

function emitServer(table: ServerTable, server: McpServer, target: Target): Emission {
  const folder = scriptsFolderOf(table.scripts[target.scope], server);
  const pluginRoot = target.scope === "project" ? `./${folder}` : target.placeOf(folder);
  const isNative = server.source.dialect === target.host;
  const { type, ...ext } = server.ext;
  if (type !== undefined && !isNative)
    return unsupported(`${table.label} is not known to have the transport ${JSON.stringify(type)}.`);
  const written = table.write(withRoots(server, pluginRoot), isNative);
  if ("unsupported" in written) return unsupported(written.unsupported);

  const settings = placeSettings(table, { ...server, ext }, isNative);
  const value = definedOnly({ ...written.fields, ...settings.fields, ...(type !== undefined && { type }) });
  const refusal = wrongType(value) ?? table.rejectsEntry?.(value);
  if (refusal) return unsupported(`${table.label} would refuse this server, because ${refusal}.`);
  const files = table.files[target.scope];
  const path = files.find((file) => target.read(file) !== undefined) ?? files[0] ?? "";
  const voided = unloadableConfig(table.label, path, target, runChecks(table.rejectsFile ?? []));
  const misread = isNative ? [] : bareWords(table, server);
  return {
    outputs: [{ type: "entry", path, key: [table.key, server.name], value }, ...scriptOutputs(folder, server)],
    losses: [...written.losses, ...settings.losses, ...literalSecrets(server), ...misread, ...voided],
  };
}

function placeSettings(table: ServerTable, server: McpServer, isNative: boolean): { fields: Fields; losses: Loss[] } {
  const { label, timeout } = table;
  const entries: [string, unknown][] = server.disabled ? Object.entries(table.disabled ?? {}) : [];
  const wouldRun = `${label} cannot switch a server off in its entry, so this one would run.`;
  const losses = lossIf(server.disabled && !table.disabled, "permission", "disabled", wouldRun);
  for (const [field, key] of [
    ["tools", table.toolsKey],
    ["deniedTools", table.deniedToolsKey],
  ] as const) {
    if (server[field] && key) entries.push([key, server[field]]);
    else if (server[field])
      losses.push(loss("permission", field, `${label} cannot limit a server's tools, so all would be offered.`));
  }
  if (server.timeoutSeconds !== undefined) {
    if (timeout) entries.push([timeout.key, Math.ceil(Number((server.timeoutSeconds * timeout.perSecond).toFixed(3)))]);
    else losses.push(loss("behaviour", "timeout", `${label} uses its own timeout for a server.`));
  }
  for (const [key, value] of Object.entries(server.ext)) {
    const spec = lookUp(table.keys, key);
    const grade = lookUp(server.stakes, key) ?? (/^env|auth/i.test(key) ? "behaviour" : "note");
    if (isNative && spec && (spec.accepts?.(value) ?? true)) entries.push([key, value]);
    else losses.push(loss(grade, key, `"${key}" is left out: ${label} would not read it.`));
  }
  return { fields: Object.fromEntries(entries), losses };
}

/** A relative path is relative to the server's own working folder, once it has one. */
function withRoots(server: McpServer, pluginRoot: string): Connection {
  const placed = (value: string, from: string) => {
    const seen = (root: string) => (posix.isAbsolute(root) || from === "." ? root : posix.relative(from, root) || ".");
    return value.replaceAll(PLUGIN_ROOT, () => seen(pluginRoot)).replaceAll(PROJECT_ROOT, () => seen("."));
  };
  const cwd = placed(server.cwd ?? ".", ".");
  const from = /^[/~$]|^\.\./.test(cwd) ? "." : cwd;
  return { ...mapValues(server, (value) => placed(value, from)), cwd: cwd === "." ? undefined : cwd };
}

/** Hosts also list, apart from the entries, the servers that are off. */
export function switchesServerOff(settings: Fields, name: string): boolean {
  const allowed = valueAt(settings, ["mcp", "allowed"]);
  const off = [settings.disabledMcpjsonServers, valueAt(settings, ["mcp", "excluded"])].filter(isTextList).flat();
  return off.includes(name) || (isTextList(allowed) && allowed.length > 0 && !allowed.includes(name));
}

const bareWords = ({ label, expandsBareVariables }: ServerTable, server: McpServer): Loss[] =>
  listValues(server)
    .filter(({ value }) => expandsBareVariables && /\$[A-Za-z_]/.test(value))
    .map(({ field }) => loss("behaviour", field, `${label} takes the word after a $ in ${field} for a variable.`));

const literalSecrets = (server: McpServer): Loss[] =>
  secretsIn(server).map(({ field }) =>
    loss("note", field, `${field} looks like a literal secret, and is written as it is. Use a \${VARIABLE} instead.`),
  );
