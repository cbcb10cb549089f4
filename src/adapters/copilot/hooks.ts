import { hookEntries } from "../../formats/config-entries.js";
import { isFields } from "../../model/fields.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents, wronglyTypedHandler } from "../../translator/hook-table.js";
import { faults, when } from "../../translator/rejections.js";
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

export const hooks = hookSupport({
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
});
