import { hookEntries } from "../../formats/config-entries.js";
import type { Adapter, SourceFile } from "../../model/adapter.js";
import { isFields, isText } from "../../model/fields.js";
import { information, isBoolean, setting } from "../../translator/extra-keys.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents } from "../../translator/hook-table.js";
import { faults } from "../../translator/rejections.js";
import { serverSupport } from "../../translator/server.js";
import { commonEntry } from "../../translator/server-values.js";
import { label, settings, toolNames } from "./names.js";

const scripts = { project: ".gemini/dotpack", personal: "~/.gemini/dotpack" };

const isInExtension = ({ path, document }: SourceFile): boolean =>
  path.endsWith("gemini-extension.json") || document.text.includes("${extensionPath}");

export const configKinds: Adapter["kinds"] = {
  hook: hookSupport({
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
    fillsDefaults: true,
    mcpPattern: (pattern) => pattern.replaceAll("__", "_"),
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
  }),
  "mcp-server": serverSupport({
    label,
    files: { project: [settings.project], personal: [settings.personal] },
    scripts,
    key: "mcpServers",
    expandsBareVariables: true,
    write: (connection) => ({ fields: commonEntry(connection), losses: [] }),
    toolsKey: "includeTools",
    deniedToolsKey: "excludeTools",
    timeout: { key: "timeout", perSecond: 1000 },
    keys: { description: information(isText), trust: setting(isBoolean), oauth: setting(isFields) },
    recognises: (file) => isInExtension(file) || /"(httpUrl|includeTools|excludeTools)"/.test(file.document.text),
    rejectsFile: [faults("bom")],
    rejectsEntry: ({ command }) => (Array.isArray(command) ? '"command" must be text' : undefined),
  }),
};
