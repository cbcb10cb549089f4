import type { Adapter, SourceFile } from "../../model/adapter.js";
import { definedOnly, isFields } from "../../model/fields.js";
import { GIT_ROOT } from "../../package/script-paths.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents } from "../../translator/hook-table.js";
import { when } from "../../translator/rejections.js";
import { serverSupport } from "../../translator/server.js";
import { throughShell } from "../../translator/server-shell.js";
import type { ServerTable } from "../../translator/server-table.js";
import { listValues, variablesIn } from "../../translator/server-values.js";
import { at, label, toolNames } from "./names.js";

const hasHooksKey = ({ document }: SourceFile): boolean => isFields(document.fields.hooks);

const isPlain = (value: string): boolean => variablesIn(value).length === 0;

/** It is not known to fill in variables. */
const writeServer: ServerTable["write"] = (neutral, isNative) => {
  if (neutral.transport === "sse" && !isNative) return { unsupported: `${label} has no SSE transport.` };
  const isLocal = neutral.transport === "stdio";
  const unfilled = isLocal || isNative ? undefined : listValues(neutral).find(({ value }) => !isPlain(value));
  if (unfilled) return { unsupported: `${label} is not known to fill in the variable in ${unfilled.field}.` };
  const started = isLocal && !isNative ? throughShell(neutral, label, isPlain) : { connection: neutral, losses: [] };
  if ("unsupported" in started) return started;
  const { transport: _, url, ...rest } = started.connection;
  return { fields: definedOnly({ serverUrl: url, ...rest }), losses: started.losses };
};

export const configKinds: Adapter["kinds"] = {
  hook: hookSupport({
    label,
    file: at("hooks.json"),
    scripts: at("dotpack"),
    layout: "named",
    events: {
      ...sameEvents("PreToolUse", "PostToolUse", "Stop"),
      PreModelRequest: "PreInvocation",
      PostModelRequest: "PostInvocation",
    },
    tools: toolNames,
    timeoutUnit: "seconds",
    projectRoot: GIT_ROOT,
    conventions: ["decision", "toolCall"],
    // Its decision is "deny", and the usual "block" lets the call through.
    blocksOn: { PreToolUse: ["toolCall"] },
    recognises: (file) => !hasHooksKey(file),
    rejects: [when("layout", "it reads events only under a name of their own", hasHooksKey)],
  }),
  "mcp-server": serverSupport({
    label,
    files: { project: [at("mcp_config.json").project], personal: [at("mcp_config.json").personal] },
    scripts: at("dotpack"),
    key: "mcpServers",
    write: writeServer,
    disabled: { disabled: true },
    deniedToolsKey: "disabledTools",
    recognises: ({ document }) => document.text.includes('"serverUrl"'),
  }),
};
