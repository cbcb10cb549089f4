import type { Adapter, SourceFile } from "../../model/adapter.js";
import { definedOnly, isFields, isTextList } from "../../model/fields.js";
import { GIT_ROOT } from "../../package/script-paths.js";
import { isBoolean, isNumber, setting } from "../../translator/extra-keys.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents, wronglyTypedHandler } from "../../translator/hook-table.js";
import { faults, otherFormat, when } from "../../translator/rejections.js";
import { serverSupport } from "../../translator/server.js";
import { label } from "./names.js";
import { readCodexServer, writeCodexServer } from "./servers.js";

const scripts = { project: ".codex/dotpack", personal: "~/.codex/dotpack" };

/** It passes over a server with any other character in its key, and says nothing. */
const acceptedKey = (key: string): string =>
  key.replace(/[^\w.-]/g, (character) => (character > "~" ? character.charCodeAt(0).toString(16) : "_"));

const hasOtherKeys = ({ document: { format, fields } }: SourceFile): boolean =>
  format === "json" && Object.keys(fields).some((key) => !["hooks", "description"].includes(key));

export const configKinds: Adapter["kinds"] = {
  hook: hookSupport({
    label,
    file: { project: ".codex/hooks.json", personal: "~/.codex/hooks.json" },
    alsoReads: { project: [".codex/config.toml"], personal: ["~/.codex/config.toml"] },
    scripts,
    layout: "grouped",
    events: sameEvents(
      ...["PreToolUse", "PostToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "SessionStart", "SessionEnd"],
      ...["PreCompact", "PostCompact", "Interrupt", "SubagentStart", "SubagentStop", "PreModelRequest"],
      "PostModelRequest",
    ),
    tools: { of: { Bash: ["Bash"], Write: ["apply_patch"], Edit: ["apply_patch"], Agent: ["spawn_agent"] } },
    serverTools: {
      prefix: "mcp__",
      joint: "__",
      word: (key) => acceptedKey(key).replace(/\W/g, "_"),
      tool: (pattern) => pattern.replace(/\[[^\]]*\]|\\?-/g, (text) => (text.startsWith("[") ? text : "_")),
    },
    needsReason: true,
    handlerKeys: ["statusMessage", "commandWindows"],
    timeoutUnit: "seconds",
    projectRoot: GIT_ROOT,
    conventions: ["exit2", "permissionDecision", "decision", "toolInput", "bashName"],
    rejects: [
      faults("bom", "loose-json"),
      wronglyTypedHandler,
      when("unknown-key", 'it refuses top-level keys other than "hooks" and "description"', hasOtherKeys),
    ],
  }),
  "mcp-server": serverSupport({
    label,
    files: { project: [".codex/config.toml"], personal: ["~/.codex/config.toml"] },
    scripts,
    key: "mcp_servers",
    normalise: readCodexServer,
    write: writeCodexServer,
    disabled: { enabled: false },
    toolsKey: "enabled_tools",
    deniedToolsKey: "disabled_tools",
    timeout: { key: "tool_timeout_sec", perSecond: 1 },
    filtersEnvironment: true,
    acceptedKey,
    oauth: {
      takes: ["clientId", "clientSecret", "scopes", "callbackPort", "redirectUri"],
      write({ clientId, clientSecret, scopes, callbackPort, redirectUri }) {
        const client = { client_id: clientId, client_secret: clientId && clientSecret };
        const oauth = definedOnly({ ...client, callback_port: callbackPort, callback_url: redirectUri });
        return { scopes, oauth: Object.keys(oauth).length > 0 ? oauth : undefined };
      },
    },
    keys: {
      ...{
        startup_timeout_sec: setting(isNumber),
        startup_timeout_ms: setting(isNumber),
        required: setting(isBoolean),
      },
      ...{ scopes: setting(isTextList), oauth: setting(isFields), oauth_resource: setting() },
      ...{ default_tools_approval_mode: setting(), tools: setting(isFields) },
    },
    recognises: ({ document }) => document.format === "toml",
    rejectsFile: [otherFormat("toml")],
  }),
};
