import { hookEntries } from "../../formats/config-entries.js";
import { parseStrictJson } from "../../formats/json.js";
import type { SourceFile } from "../../model/adapter.js";
import { hookSupport } from "../../translator/hook.js";
import { listEvents } from "../../translator/hook-table.js";
import { when } from "../../translator/rejections.js";
import { label } from "./names.js";

const scripts = { project: ".cursor/dotpack", personal: "~/.cursor/dotpack" };

const eventNames = {
  events: {
    PreToolUse: "preToolUse",
    PostToolUse: "postToolUse",
    PostToolUseFailure: "postToolUseFailure",
    UserPromptSubmit: "beforeSubmitPrompt",
    Stop: "stop",
    SessionStart: "sessionStart",
    SessionEnd: "sessionEnd",
    PreCompact: "preCompact",
    SubagentStart: "subagentStart",
    SubagentStop: "subagentStop",
  },
  eventAliases: {
    beforeShellExecution: ["PreToolUse", "Bash"],
    afterShellExecution: ["PostToolUse", "Bash"],
    beforeMCPExecution: ["PreToolUse", "mcp__.*"],
    afterMCPExecution: ["PostToolUse", "mcp__.*"],
    beforeReadFile: ["PreToolUse", "Read"],
    afterFileEdit: ["PostToolUse", "Write|Edit"],
  },
  ownEvents: ["afterAgentResponse", "afterAgentThought", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen"],
} as const;

const conventions = ["exit2", "permission", "toolInput", "filePath"] as const;

const hasUnknownEvent = ({ document }: SourceFile): boolean =>
  hookEntries(document).some(({ event }) => !listEvents(eventNames).includes(event));

/** It cuts out comments before it parses, within strings too. */
const breaksWithoutComments = ({ document: { text } }: SourceFile): boolean =>
  text.trim() !== "" && parseStrictJson(text.replace(/\/\/.*/g, "").replace(/\/\*[\s\S]*?\*\//g, "")) === undefined;

export const hooks = hookSupport({
  label,
  file: { project: ".cursor/hooks.json", personal: "~/.cursor/hooks.json" },
  scripts,
  layout: "flat",
  header: { version: 1 },
  ...eventNames,
  refusesUnknownEvents: true,
  garbles: /\/[/*]/,
  garblesItsOwn: true,
  tools: {
    of: { Bash: ["Shell"], Read: ["Read"], Write: ["Write"], Edit: ["Write"], Grep: ["Grep"], Agent: ["Task"] },
  },
  handlerKeys: ["matcher", "loop_limit", "failClosed"],
  timeoutUnit: "seconds",
  projectRoot: "${CURSOR_PROJECT_DIR}",
  variables: ["CLAUDE_PROJECT_DIR"],
  conventions,
  blocksOn: { PreToolUse: [...conventions, "permissionDecision"] },
  deniesOnText: true,
  recognises: ({ document }) => hookEntries(document).some(({ event, group }) => /^[a-z]/.test(event) && !group),
  rejects: [
    when("loose-json", "it is not JSON once all that follows // is cut out, within strings too", breaksWithoutComments),
    when("unknown-event", "it refuses a file with an event that it does not know", hasUnknownEvent),
  ],
});
