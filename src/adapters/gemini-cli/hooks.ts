import { hookEntries } from "../../formats/config-entries.js";
import type { SourceFile } from "../../model/adapter.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents } from "../../translator/hook-table.js";
import { faults } from "../../translator/rejections.js";
import { label, settings, toolNames } from "./names.js";

const scripts = { project: ".gemini/dotpack", personal: "~/.gemini/dotpack" };

const isInExtension = ({ path, document }: SourceFile): boolean =>
  path.endsWith("gemini-extension.json") || document.text.includes("${extensionPath}");

export const hooks = hookSupport({
  label,
  file: settings,
  scripts,
  layout: "grouped",
  events: {
    PreToolUse: "BeforeTool",
    PostToolUse: "AfterTool",
    UserPromptSubmit: "BeforeAgent",
    Stop: "AfterAgent",
    PreCompact: "PreCompress",
    PreModelRequest: "BeforeModel",
    PostModelRequest: "AfterModel",
    ...sameEvents("SessionStart", "SessionEnd", "Notification"),
  },
  ownEvents: ["BeforeToolSelection"],
  tools: toolNames,
  isUnanchored: true,
  hasExactMatchers: true,
  // It pastes the value of each variable that is set into the line, even within single quotes.
  garbles: /\$(?!\{?HOME\b(?!:))[{A-Za-z_]/,
  serverTools: { prefix: "mcp_", joint: "_", word: (key) => key.replace(/[^\w.:-]/g, "_") },
  needsReason: true,
  handlerKeys: ["name", "description"],
  timeoutUnit: "milliseconds",
  // Without the braces it pastes the path in with quotes of its own, which break within double quotes.
  projectRoot: "${GEMINI_PROJECT_DIR}",
  variables: ["CLAUDE_PROJECT_DIR"],
  conventions: ["exit2", "exit3", "decision", "toolInput", "filePath", "snakeNames"],
  recognises: (file) =>
    isInExtension(file) ||
    hookEntries(file.document).some(({ event }) => /^(Before|After)(Tool|Agent|Model)|^PreCompress/.test(event)),
  rejects: [faults("bom")],
});
