import type { Adapter, SourceFile } from "../../model/adapter.js";
import { definedOnly, isFields } from "../../model/fields.js";
import { loss } from "../../model/loss.js";
import { GIT_ROOT } from "../../package/script-paths.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents } from "../../translator/hook-table.js";
import { when } from "../../translator/rejections.js";
import { serverSupport } from "../../translator/server.js";
import { listValues, variablesIn } from "../../translator/server-values.js";
import { at, label, toolNames } from "./names.js";

const hasHooksKey = ({ document }: SourceFile): boolean => isFields(document.fields.hooks);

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
    recognises: (file) => !hasHooksKey(file),
    rejects: [when("layout", "it reads events only under a name of their own", hasHooksKey)],
  }),
  "mcp-server": serverSupport({
    label,
    files: { project: [at("mcp_config.json").project], personal: [at("mcp_config.json").personal] },
    scripts: at("dotpack"),
    key: "mcpServers",
    write(connection) {
      const { transport: _, url, ...rest } = connection;
      const unfilled = listValues(connection).filter(({ value }) => variablesIn(value).length > 0);
      const message = `${label} is not known to fill in variables. Check that the server gets its value.`;
      return {
        fields: definedOnly({ serverUrl: url, ...rest }),
        losses: unfilled.map(({ field }) => loss("behaviour", field, message)),
      };
    },
    disabled: { disabled: true },
    deniedToolsKey: "disabledTools",
    recognises: ({ document }) => document.text.includes('"serverUrl"'),
  }),
};
