import { hookSupport } from "../../translator/hook.js";
import { NEUTRAL_SERVER_TOOLS } from "../../translator/hook-servers.js";
import { sameEvents } from "../../translator/hook-table.js";
import {
  decision,
  MESSAGE_AND_HALT,
  NESTED_CONTEXT,
  nested,
  PERMISSION_BEHAVIOUR,
  permissionDecision,
  type Wire,
  wireTools,
} from "../../translator/hook-wire.js";
import { faults } from "../../translator/rejections.js";
import { TOOLS } from "../../translator/tool-names.js";
import { label, toolNames } from "./names.js";

const scripts = { project: ".claude/dotpack", personal: "~/.claude/dotpack" };

const changed = { result: { "tool_response.filePath": "$file_path", "tool_response.success": true } };

const tools = wireTools(Object.fromEntries(TOOLS.map((tool) => [tool, [tool]])), {
  Bash: {
    result: { "tool_response.stdout": "$result", "tool_response.stderr": "", "tool_response.interrupted": false },
  },
  Read: { result: { "tool_response.file.content": "$result", "tool_response.file.filePath": "$file_path" } },
  Write: changed,
  Edit: changed,
  MultiEdit: { ...changed, is: ["Edit"], each: "edits" },
});

const blocking = { exits: [2, 2], answers: { block: [decision("block")] } } as const;
const withContext = { ...blocking, answers: { ...blocking.answers, context: NESTED_CONTEXT } };

const EVENTS: Record<string, Partial<Wire>> = {
  PreToolUse: {
    exits: [2, 2],
    blocksByExit: "stderr",
    answers: {
      block: [permissionDecision("deny"), decision("block"), decision("deny")],
      ask: [permissionDecision("ask")],
      allow: [permissionDecision("allow"), decision("approve")],
      input: [nested({ updatedInput: "$input" })],
      context: NESTED_CONTEXT,
    },
  },
  PermissionRequest: {
    exits: [2, 2],
    answers: { ...PERMISSION_BEHAVIOUR, input: [nested({ "decision.updatedInput": "$input" })] },
  },
  PostToolUse: withContext,
  PostToolUseFailure: withContext,
  UserPromptSubmit: { ...withContext, blocksByExit: "stderr", printsContext: true },
  SessionStart: {
    answers: { context: NESTED_CONTEXT },
    printsContext: true,
    // No other host reads that file, but a script that cannot write to it fails before it gives its context.
    variables: { CLAUDE_PROJECT_DIR: "$project", CLAUDE_ENV_FILE: "/dev/null" },
  },
  SubagentStart: { answers: { context: NESTED_CONTEXT } },
  Stop: blocking,
  SubagentStop: blocking,
  ...Object.fromEntries(
    ["ConfigChange", "UserPromptExpansion", "PreSkillShellCommand"].map((name) => [name, { vetoes: true }]),
  ),
};

const wire = (event: string): Wire => ({
  tools,
  result: { tool_response: "$result" },
  variables: { CLAUDE_PROJECT_DIR: "$project" },
  ...EVENTS[event],
  answers: { ...MESSAGE_AND_HALT, ...EVENTS[event]?.answers },
});

export const hooks = hookSupport({
  host: "claude-code",
  label,
  file: { project: ".claude/settings.json", personal: "~/.claude/settings.json" },
  scripts,
  layout: "grouped",
  events: sameEvents(
    ...["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "UserPromptSubmit", "Stop"],
    ...["SessionStart", "SessionEnd", "PreCompact", "PostCompact", "Interrupt", "Notification"],
    ...["SubagentStart", "SubagentStop"],
  ),
  ownEvents: [
    ...["PostToolBatch", "PermissionDenied", "UserPromptExpansion", "StopFailure", "PreModelSwitch", "Setup"],
    ...["PostModelSwitch", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult"],
    ...["ConfigChange", "InstructionsLoaded", "WorktreeCreate", "WorktreeRemove", "CwdChanged", "FileChanged"],
    ...["DirectoryAdded", "MessageDisplay", "PreSkillShellCommand"],
  ],
  tools: toolNames,
  serverTools: NEUTRAL_SERVER_TOOLS,
  handlerKeys: ["prompt", "args", "async", "once", "if", "shell", "statusMessage", "url", "headers", "allowedEnvVars"],
  timeoutUnit: "seconds",
  projectRoot: "${CLAUDE_PROJECT_DIR}",
  defaultSeconds: 600,
  wire,
  rejects: [faults("loose-json")],
});
