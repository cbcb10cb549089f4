import { hookSupport } from "../../translator/hook.js";
import { NEUTRAL_SERVER_TOOLS } from "../../translator/hook-servers.js";
import { sameEvents } from "../../translator/hook-table.js";
import { faults } from "../../translator/rejections.js";
import { label, toolNames } from "./names.js";

const scripts = { project: ".claude/dotpack", personal: "~/.claude/dotpack" };

export const hooks = hookSupport({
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
  handlerKeys: ["prompt", "args", "async", "once", "if", "shell", "statusMessage"],
  timeoutUnit: "seconds",
  projectRoot: "${CLAUDE_PROJECT_DIR}",
  variables: ["CLAUDE_PROJECT_DIR"],
  conventions: ["exit2", "permissionDecision", "decision", "toolInput", "filePath", "bashName", "writeName"],
  rejects: [faults("loose-json")],
});
