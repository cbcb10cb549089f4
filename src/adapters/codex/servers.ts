import { shellWordWithVariables } from "../../formats/shell.js";
import { unique } from "../../model/collections.js";
import { definedOnly, type Fields, isFields, isText, isTextList } from "../../model/fields.js";
import { loss, lossIf } from "../../model/loss.js";
import type { Written } from "../../translator/server.js";
import { type Connection, throughShell, VARIABLE, variablesIn } from "../../translator/server-values.js";

// Codex expands no variables. It has keys that forward them by name instead.

const orNothing = (entries: [string, unknown][]) => (entries.length > 0 ? Object.fromEntries(entries) : undefined);
const listEntries = (value: unknown) => Object.entries(isFields(value) ? value : {});

export function readCodexServer(entry: Fields): Fields {
  const { env, env_vars, http_headers, env_http_headers, bearer_token_env_var: token, ...rest } = entry;
  const references = (isTextList(env_vars) ? env_vars : []).map((name): [string, unknown] => [name, `\${${name}}`]);
  const headers: [string, unknown][] = [
    ...listEntries(http_headers),
    ...listEntries(env_http_headers).map(([header, name]): [string, unknown] => [header, `\${${name}}`]),
    ...(isText(token) ? [["Authorization", `Bearer \${${token}}`] as [string, unknown]] : []),
  ];
  return definedOnly({ ...rest, env: orNothing([...references, ...listEntries(env)]), headers: orNothing(headers) });
}

export const writeCodexServer = (connection: Connection, isNative = false): Written =>
  connection.transport !== "stdio" ? writeRemote(connection) : isNative ? writeOwn(connection) : writeLocal(connection);

/** In a server that was written for Codex, `${NAME}` is text, perhaps for a shell further in. */
function writeOwn({ command, args, cwd, env = {} }: Connection): Written {
  const forwarded = Object.keys(env).filter((name) => env[name] === `\${${name}}`);
  const literal = Object.entries(env).filter(([name]) => !forwarded.includes(name));
  const variables = { env: orNothing(literal), env_vars: forwarded.length > 0 ? forwarded : undefined };
  return { fields: { command, args, cwd, ...variables }, losses: [] };
}

function writeLocal(connection: Connection): Written {
  const { command = "", args = [], cwd } = connection;
  const env = Object.entries(connection.env ?? {});
  const literal = env.filter(([, value]) => variablesIn(value).length === 0);
  const computed = env.filter(([name, value]) => variablesIn(value).length > 0 && value !== `\${${name}}`);
  if (computed.some(([name]) => !/^[A-Za-z_]\w*$/.test(name)))
    return { unsupported: "Codex cannot set that variable from another." };
  const movingCwd = variablesIn(cwd ?? "").length > 0 ? cwd : undefined;
  const needsShell =
    computed.length > 0 || movingCwd !== undefined || variablesIn([command, ...args].join()).length > 0;
  const setUp = [
    ...(movingCwd ? [`cd ${shellWordWithVariables(movingCwd)}`] : []),
    ...computed.map(([name, value]) => `export ${name}=${shellWordWithVariables(value)}`),
  ];
  const forwarded = unique(variablesIn([command, ...args, cwd, ...env.map(([, value]) => value)].join()));
  const fields = {
    ...(needsShell ? throughShell(connection, setUp) : { command, args: connection.args }),
    cwd: movingCwd ? undefined : cwd,
    env: orNothing(literal),
    env_vars: forwarded.length > 0 ? forwarded : undefined,
  };
  const message = "Codex fills in no variables, so the server is started through sh, which does.";
  return { fields, losses: needsShell ? [loss("behaviour", "command", message)] : [] };
}

function writeRemote({ transport, url = "", headers = {} }: Connection): Written {
  if (transport === "sse") return { unsupported: "Codex has no SSE transport." };
  const fixedUrl = url.replace(VARIABLE, (reference, _name, fallback?: string) => fallback || reference);
  if (variablesIn(fixedUrl).length > 0) return { unsupported: "Codex cannot fill a variable into a URL." };
  const literal: [string, string][] = [];
  const named: [string, string][] = [];
  let token: string | undefined;
  for (const [header, value] of Object.entries(headers)) {
    const [name, second] = variablesIn(value);
    const around = value.replace(VARIABLE, "");
    if (name === undefined) literal.push([header, value]);
    else if (!second && around === "") named.push([header, name]);
    else if (!second && /^authorization$/i.test(header) && around === "Bearer ") token = name;
    else return { unsupported: `Codex takes a header from one whole variable, and ${header} mixes one with text.` };
  }
  const fields = {
    url: fixedUrl,
    bearer_token_env_var: token,
    http_headers: orNothing(literal),
    env_http_headers: orNothing(named),
  };
  const hasDefault = Object.values(headers).some((value) => /:-[^}]/.test(value));
  const losses = [
    ...lossIf(fixedUrl !== url, "behaviour", "url", "Codex cannot fill a variable into a URL, so its default is used."),
    ...lossIf(hasDefault, "behaviour", "headers", "Codex has no default for a variable, so it must be set."),
  ];
  return { fields, losses };
}
