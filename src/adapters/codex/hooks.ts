import type { SourceFile } from "../../model/adapter.js";
import { GIT_ROOT } from "../../package/script-paths.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents, wronglyTypedHandler } from "../../translator/hook-table.js";
import { faults, when } from "../../translator/rejections.js";
import { label } from "./names.js";

const scripts = { project: ".codex/dotpack", personal: "~/.codex/dotpack" };

/** It passes over a server with any other character in its key, and says nothing. */
const acceptedKey = (key: string): string =>
  key.replace(/[^\w.-]/g, (character) => (character > "~" ? character.charCodeAt(0).toString(16) : "_"));

const hasOtherKeys = ({ document: { format, fields } }: SourceFile): boolean =>
  format === "json" && Object.keys(fields).some((key) => !["hooks", "description"].includes(key));

export const hooks = hookSupport({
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
});
