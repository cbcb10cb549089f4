import { hookEntries } from "../../formats/config-entries.js";
import type { Adapter } from "../../model/adapter.js";
import { isFields } from "../../model/fields.js";
import { setting } from "../../translator/extra-keys.js";
import { hookSupport } from "../../translator/hook.js";
import { serverSupport } from "../../translator/server.js";
import { commonEntry, respelled, withoutCwd } from "../../translator/server-values.js";
import { label } from "./names.js";

const scripts = { project: ".cursor/dotpack", personal: "~/.cursor/dotpack" };

export const configKinds: Adapter["kinds"] = {
  hook: hookSupport({
    label,
    file: { project: ".cursor/hooks.json", personal: "~/.cursor/hooks.json" },
    scripts,
    layout: "flat",
    header: { version: 1 },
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
    ownEvents: ["afterAgentResponse", "afterAgentThought", "beforeTabFileRead", "afterTabFileEdit"],
    tools: {
      of: { Bash: ["Shell"], Read: ["Read"], Write: ["Write"], Edit: ["Write"], Grep: ["Grep"], Agent: ["Task"] },
    },
    handlerKeys: ["matcher", "loop_limit"],
    timeoutUnit: "seconds",
    projectRoot: "${CURSOR_PROJECT_DIR}",
    variables: ["CLAUDE_PROJECT_DIR"],
    conventions: ["exit2", "permission", "toolInput", "filePath"],
    recognises: ({ document }) => hookEntries(document).some(({ event, group }) => /^[a-z]/.test(event) && !group),
    rejects: [],
  }),
  "mcp-server": serverSupport({
    label,
    files: { project: [".cursor/mcp.json"], personal: ["~/.cursor/mcp.json"] },
    scripts,
    key: "mcpServers",
    write(neutral) {
      const started = withoutCwd(neutral, label);
      const { connection, losses } = respelled(started.connection, label, (name) => `\${env:${name}}`);
      return { fields: commonEntry(connection), losses: [...started.losses, ...losses] };
    },
    // Its plugins name the file without a dot.
    recognises: ({ path, document }) => /(^|\/)mcp\.json$/.test(path) && isFields(document.fields.mcpServers),
    keys: { auth: setting(isFields), envFile: setting() },
  }),
};
