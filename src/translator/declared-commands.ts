import { readDocument } from "../formats/read-document.js";
import { withoutSecrets, withSecretsHidden } from "../formats/secrets.js";
import { shellWord } from "../formats/shell.js";
import type { Adapter } from "../model/adapter.js";
import { abridge, unique } from "../model/collections.js";
import { type Fields, isFields, isText, without } from "../model/fields.js";
import type { HookHandler, McpServer, Resource } from "../model/resource.js";

/** Keys under which a skill, agent or command declares hooks or MCP servers, in any host's spelling. */
export const COMMAND_KEYS = ["hooks", "mcpServers", "mcp_servers", "mcp-servers"];

const SHOWN_FILES = 5;

/** Everything that a host would run or connect to by itself because of this resource, as the user should see it. */
export function declaredCommands(resource: Resource, adapters: readonly Adapter[]): string[] {
  if (resource.kind !== "hook" && resource.kind !== "mcp-server")
    return embeddedCommands(resource, adapters).map(withoutSecrets);
  const own =
    resource.kind === "hook"
      ? resource.handlers.map(handlerLine)
      : [serverLine(withSecretsHidden({ ...resource, files: [] }))];
  const paths = resource.files.map(({ path }) => path);
  const scripts = paths.length > 0 ? [`bundled with it: ${abridge(paths, SHOWN_FILES)}`] : [];
  return [...unique(own).map(withoutSecrets), ...scripts];
}

function handlerLine({ authored: { event, handler }, matcher, command, type }: HookHandler): string {
  const lines = [command ?? toCommandLine(handler), handler.powershell, handler.commandWindows].filter(isText);
  return `on ${event}${matcher ? ` (${matcher})` : ""}: ${lines.join(" | on Windows: ") || type}`;
}

function serverLine({ command, args = [], env = {}, cwd, url, headers = {}, ext }: McpServer): string {
  const pairs = (values: Fields, joint: string) =>
    Object.entries(values).map(([key, value]) => key + joint + (isText(value) ? value : JSON.stringify(value)));
  const words = [command, ...args].filter(isText).map((word) => (/\s/.test(word) ? shellWord(word) : word));
  const line = command ? [...pairs(env, "="), ...words].join(" ") : `connects to ${url}`;
  // A host's own keys may run a helper or skip its confirmations.
  const details = [
    ...(cwd ? [`in ${cwd}`] : []),
    ...pairs(headers, ": "),
    ...pairs(without(ext, ["description"]), ": "),
  ];
  return details.length > 0 ? `${line} (${details.join("; ")})` : line;
}

function embeddedCommands(resource: Resource, adapters: readonly Adapter[]): string[] {
  const configs = adapters.flatMap(({ pluginInSkill = [] }) =>
    resource.files.some(({ path }) => path === pluginInSkill[0]) ? pluginInSkill : [],
  );
  const bundled = resource.files.filter(({ path }) => configs.includes(path));
  const holders = [resource.ext, ...bundled.map(({ path, bytes }) => readDocument(path, bytes).fields)];
  return unique(holders.flatMap((fields) => COMMAND_KEYS.flatMap((key) => commandsIn(fields[key]))));
}

function commandsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(commandsIn);
  if (!isFields(value)) return [];
  const own = toCommandLine(value);
  return own ? [own] : Object.values(value).flatMap(commandsIn);
}

function toCommandLine({ command, args, url, http_url, httpUrl, prompt }: Fields): string | undefined {
  const words = [command ?? url ?? http_url ?? httpUrl, args].flat().filter(isText);
  return words.length > 0 ? words.join(" ") : isText(prompt) ? `a prompt: ${prompt}` : undefined;
}

/** Hooks that can veto an action are a guard, and losing a guard widens what may happen. */
export const hasGuardHook = (hooks: unknown): boolean =>
  isFields(hooks) && Object.keys(hooks).some((event) => /^(PreToolUse|PermissionRequest)$/i.test(event));
