import { hookEntries } from "../../formats/config-entries.js";
import type { Adapter, Emission, Target } from "../../model/adapter.js";
import { isFields } from "../../model/fields.js";
import type { McpServer } from "../../model/resource.js";
import { setting } from "../../translator/extra-keys.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents, wronglyTypedHandler } from "../../translator/hook-table.js";
import { faults, when } from "../../translator/rejections.js";
import { serverSupport } from "../../translator/server.js";
import type { ServerTable } from "../../translator/server-table.js";
import { commonEntry } from "../../translator/server-values.js";
import { COPILOT_SERVERS, claudeServers, hidesCopilotServers } from "../claude-code/config.js";
import { claudeCode } from "../claude-code/index.js";
import { label, toolNames } from "./names.js";

const scripts = { project: ".github/dotpack", personal: "~/.copilot/dotpack" };

/** Its own spelling of each event, which comes with a payload of its own. */
const NATIVE_EVENTS = {
  PreToolUse: "preToolUse",
  PostToolUse: "postToolUse",
  PostToolUseFailure: "postToolUseFailure",
  PermissionRequest: "permissionRequest",
  UserPromptSubmit: "userPromptSubmitted",
  Stop: "agentStop",
  SessionStart: "sessionStart",
  SessionEnd: "sessionEnd",
  PreCompact: "preCompact",
  Notification: "notification",
  SubagentStart: "subagentStart",
  SubagentStop: "subagentStop",
};

const HOOK_TOOLS = ["Read", "Write", "Edit", "Bash", "Grep", "Glob", "WebFetch", "Agent"];

const ownTable: ServerTable = {
  label,
  files: { project: claudeServers.files.project, personal: ["~/.copilot/mcp-config.json"] },
  alsoReads: { project: [COPILOT_SERVERS, ".vscode/mcp.json"] },
  scripts: { ...scripts, project: claudeServers.scripts.project },
  key: "mcpServers",
  expandsBareVariables: true,
  write: (connection) => ({ fields: commonEntry(connection), losses: [] }),
  disabled: { disabled: true },
  toolsKey: "tools",
  oauth: { takes: ["clientId"], write: ({ clientId }) => ({ oauthClientId: clientId }) },
  keys: { oauthClientId: setting(), oauthPublicClient: setting(), timeout: setting() },
  recognises: ({ document }) => isFields(document.fields.servers),
};

const ownServers = serverSupport(ownTable);
const inOwnFile = serverSupport({ ...ownTable, files: { ...ownTable.files, project: [COPILOT_SERVERS] } });
const sharedServers = serverSupport({ ...claudeServers, label, expandsBareVariables: true });

function emitInProject(server: McpServer, target: Target): Emission {
  const losses = hidesCopilotServers(target);
  if (losses.length > 0 && !target.hosts?.includes(claudeCode.id)) return inOwnFile.emit(server, target);
  const emission = sharedServers.emit(server, { ...target, host: claudeCode.id });
  return { ...emission, losses: [...emission.losses, ...losses] };
}

export const configKinds: Adapter["kinds"] = {
  hook: hookSupport({
    label,
    file: { project: ".github/hooks", personal: "~/.copilot/hooks" },
    scripts,
    layout: "own-file",
    header: { version: 1 },
    refusesEmptyMatcher: true,
    events: sameEvents(...Object.keys(NATIVE_EVENTS)),
    eventAliases: Object.fromEntries(Object.entries(NATIVE_EVENTS).map(([neutral, own]) => [own, [neutral]])),
    ownEvents: ["errorOccurred"],
    tools: { of: Object.fromEntries(HOOK_TOOLS.map((tool) => [tool, [tool]])), aliases: toolNames.aliases },
    serverTools: { prefix: "", joint: "-", word: (key) => key.replace(/[^\w-]/g, "-") },
    blocksOn: { UserPromptSubmit: ["decision"] },
    handlerKeys: ["bash", "powershell", "timeoutSec", "cwd", "env"],
    timeoutUnit: "seconds",
    projectRoot: "${CLAUDE_PROJECT_DIR}",
    variables: ["CLAUDE_PROJECT_DIR"],
    conventions: ["exit1", "exit2", "exit3", "permissionDecision", "toolInput", "bashName", "writeName"],
    nativeConventions: ["toolArgs"],
    recognises: ({ document }) => hookEntries(document).some(({ value }) => isFields(value) && "bash" in value),
    rejects: [
      faults("bom", "loose-json"),
      wronglyTypedHandler,
      when("invalid-field", "a matcher is empty", ({ document }) =>
        hookEntries(document).some(({ group }) => group?.matcher === ""),
      ),
    ],
  }),
  "mcp-server": {
    ...ownServers,
    emit: (server, target) =>
      target.scope === "project" ? emitInProject(server, target) : ownServers.emit(server, target),
  },
};
