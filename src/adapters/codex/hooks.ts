import type { SourceFile } from "../../model/adapter.js";
import { gitRoot } from "../../package/script-paths.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents, wronglyTypedHandler } from "../../translator/hook-table.js";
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
import { faults, when } from "../../translator/rejections.js";
import { acceptedKey, label } from "./names.js";

const scripts = { project: ".codex/dotpack", personal: "~/.codex/dotpack" };

const hasOtherKeys = ({ document: { format, fields } }: SourceFile): boolean =>
  format === "json" && Object.keys(fields).some((key) => !["hooks", "description"].includes(key));

const TOOLS = { Bash: ["Bash"], Write: ["apply_patch"], Edit: ["apply_patch"], Agent: ["spawn_agent"] };

const tools = wireTools(TOOLS, {
  apply_patch: { patch: ["command"] },
  spawn_agent: { input: { prompt: "message", subagent_type: "agent_type" } },
});

const { message } = MESSAGE_AND_HALT;
const block = [decision("block")];
const stop = { exits: [2, 2], answers: { ...MESSAGE_AND_HALT, block } } as const;
const start = { printsContext: true, answers: { ...MESSAGE_AND_HALT, context: NESTED_CONTEXT } };

/** Before a tool it takes an answer with `ask` or `continue` for a failure, and lets the call through. */
const EVENTS: Record<string, Partial<Wire>> = {
  PreToolUse: {
    exits: [2, 2],
    blocksByExit: "stderr",
    answers: {
      block: [permissionDecision("deny"), ...block],
      input: [nested({ permissionDecision: "allow", updatedInput: "$input" })],
      context: NESTED_CONTEXT,
      message,
    },
  },
  PermissionRequest: { exits: [2, 2], answers: { ...PERMISSION_BEHAVIOUR, message } },
  PostToolUse: { ...stop, hidesResult: true, answers: { ...stop.answers, context: NESTED_CONTEXT } },
  UserPromptSubmit: { ...start, exits: [2, 2], blocksByExit: "stderr", answers: { ...start.answers, block } },
  SessionStart: start,
  SubagentStart: start,
  Stop: stop,
  SubagentStop: stop,
  PreModelRequest: { ...stop, vetoes: true },
};

const wire = (event: string): Wire => ({
  tools,
  result: { tool_response: "$result" },
  variables: { PLUGIN_ROOT: "$root" },
  answers: {},
  ...EVENTS[event],
});

export const hooks = hookSupport({
  host: "codex",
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
  tools: { of: TOOLS },
  serverTools: {
    prefix: "mcp__",
    joint: "__",
    word: (key) => acceptedKey(key).replace(/\W/g, "_"),
    tool: (pattern) => pattern.replace(/\[[^\]]*\]|\\?-/g, (text) => (text.startsWith("[") ? text : "_")),
  },
  handlerKeys: ["statusMessage", "commandWindows"],
  timeoutUnit: "seconds",
  projectRoot: gitRoot(),
  defaultSeconds: 600,
  wire,
  rejects: [
    faults("bom", "loose-json"),
    wronglyTypedHandler,
    when("unknown-key", 'it refuses top-level keys other than "hooks" and "description"', hasOtherKeys),
  ],
});
