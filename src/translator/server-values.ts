import { holdsSecret, isSecretValue } from "../formats/secrets.js";
import { shellWordWithVariables } from "../formats/shell.js";
import { unique } from "../model/collections.js";
import { definedOnly, type Fields } from "../model/fields.js";
import { type Loss, loss } from "../model/loss.js";
import type { McpServer } from "../model/resource.js";

/** How a server is started or reached. */
export type Connection = Pick<McpServer, "transport" | "command" | "args" | "env" | "cwd" | "url" | "headers">;

export const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

export function mapValues(connection: Connection, change: (value: string) => string): Connection {
  const { transport, command, args, env, cwd, url, headers } = connection;
  const map = (values?: Record<string, string>) =>
    values && Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));
  const one = (value?: string) => (value === undefined ? undefined : change(value));
  const local = { command: one(command), args: args?.map(change), env: map(env), cwd: one(cwd) };
  return { transport, ...local, url: one(url), headers: map(headers) };
}

/** Each value with its field, and its name where it has one. */
export function listValues({ command, args = [], env = {}, cwd, url, headers = {} }: Connection) {
  const named = (field: string, values: Record<string, string>) =>
    Object.entries(values).map(([name, value]) => ({ field: `${field}.${name}`, name, value }));
  const plain = { command, args: args.join(" "), cwd, url };
  return [
    ...Object.entries(plain).flatMap(([field, value]) => (value ? [{ field, name: "", value }] : [])),
    ...named("env", env),
    ...named("headers", headers),
  ];
}

export const secretsIn = (connection: Connection) =>
  listValues(connection).filter(({ name, value }) => isSecretValue(name, value) || holdsSecret(value));

export const variablesIn = (text: string): string[] => [...text.matchAll(VARIABLE)].map(([, name = ""]) => name);

/** Every host's way to name a variable becomes `${NAME}`. A value is never looked up. */
export function toNeutralVariables(value: string, expandsBare = false): string {
  const neutral = value
    .replace(/\$?\{env:(\w+)\}/g, "${$1}")
    .replaceAll("${userHome}", "${HOME}")
    // An editor would prompt for this one. Elsewhere the user sets it as a variable.
    .replace(/\$\{input:([\w.-]+)\}/g, (_, id: string) => `\${${id.toUpperCase().replace(/\W/g, "_")}}`);
  return expandsBare ? neutral.replace(/\$([A-Z_][A-Z0-9_]*)\b/g, "${$1}") : neutral;
}

/** For a host whose references have no default. */
export function respelled(connection: Connection, label: string, spell: (name: string) => string) {
  const defaulted: string[] = [];
  const result = mapValues(connection, (value) =>
    value.replace(VARIABLE, (_, name: string, fallback?: string) => {
      if (fallback) defaulted.push(name);
      return spell(name);
    }),
  );
  const message = `${label} has no default for a variable, so ${unique(defaulted).join(", ")} must be set.`;
  return { connection: result, losses: defaulted.length > 0 ? [loss("behaviour", "env", message)] : [] };
}

/** Starts the server through `sh`, for what the host cannot do itself. `setUp` are shell commands to run first. */
export function throughShell({ command = "", args = [] }: Connection, setUp: readonly string[]) {
  const start = `exec ${[command, ...args].map(shellWordWithVariables).join(" ")}`;
  return { command: "sh", args: ["-c", [...setUp, start].join(" && ")] };
}

/** The entry that most hosts share. */
export const commonEntry = ({ transport, ...rest }: Connection): Fields =>
  definedOnly({ type: transport === "stdio" ? undefined : transport, ...rest });

/** For a host that always starts a server in its own working folder. */
export function withoutCwd(connection: Connection, label: string): { connection: Connection; losses: Loss[] } {
  const { cwd, command = "", args = [] } = connection;
  if (cwd === undefined) return { connection, losses: [] };
  // The words stay arguments, so that a variable which the host fills in is never read as shell code.
  const started = { command: "sh", args: ["-c", 'cd "$0" && exec "$@"', cwd, command, ...args], cwd: undefined };
  const message = `${label} has no working folder for a server, so sh changes to it first.`;
  return { connection: { ...connection, ...started }, losses: [loss("behaviour", "cwd", message)] };
}
