import type { Adapter } from "../../model/adapter.js";
import { definedOnly, isFields, isText, isTextList } from "../../model/fields.js";
import { setting } from "../../translator/extra-keys.js";
import { type ServerTable, serverSupport } from "../../translator/server.js";
import { listValues, respelled, withoutCwd } from "../../translator/server-values.js";
import { HOME, label } from "./names.js";

const writeServer: ServerTable["write"] = (neutral) => {
  if (listValues(neutral).some(({ value }) => value.includes("{file:"))) {
    return { unsupported: `${label} would put a file's content in place of {file:…}, so write this server by hand.` };
  }
  const started = withoutCwd(neutral, label);
  const { connection, losses } = respelled(started.connection, label, (name) => `{env:${name}}`);
  const { command, args = [], env, url, headers } = connection;
  const fields = command
    ? { type: "local", command: [command, ...args], environment: env }
    : { type: "remote", url, headers };
  return { fields: definedOnly(fields), losses: [...started.losses, ...losses] };
};

const configsIn = (folder: string) => ["opencode.json", "opencode.jsonc"].map((name) => folder + name);

export const configKinds: Adapter["kinds"] = {
  "mcp-server": serverSupport({
    label,
    files: { project: configsIn(""), personal: configsIn(`${HOME}/`) },
    scripts: { project: ".opencode/dotpack", personal: `${HOME}/dotpack` },
    key: "mcp",
    normalise: ({ environment, ...fields }) => definedOnly({ env: environment, ...fields }),
    write: writeServer,
    disabled: { enabled: false },
    timeout: { key: "timeout", perSecond: 1000 },
    keys: { oauth: setting((value) => value === false || isFields(value)) },
    recognises: ({ document }) => isFields(document.fields.mcp),
    rejectsEntry: ({ type, command, url }) =>
      (type === "local" && isTextList(command)) || (type === "remote" && isText(url))
        ? undefined
        : 'it needs the type "local" with a list for "command", or "remote" with a "url"',
  }),
};
