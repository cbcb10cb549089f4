import type { Adapter } from "../model/adapter.js";
import { isFields, isText } from "../model/fields.js";
import { agentSupport } from "../translator/agent.js";
import { allowAndDenyLists } from "../translator/agent-tools.js";
import { commandSupport } from "../translator/command.js";
import { information, ownHooks, power, runsAs, setting } from "../translator/extra-keys.js";
import { hookSupport } from "../translator/hook.js";
import { sameEvents } from "../translator/hook-table.js";
import { memorySupport } from "../translator/memory.js";
import { COMMON_SYNTAX } from "../translator/prompt-syntax.js";
import { absentOrEmpty, faults, invalid, missing, mustBeText, noFrontmatter } from "../translator/rejections.js";
import { ruleSupport } from "../translator/rule.js";
import { type ServerTable, serverSupport } from "../translator/server.js";
import { commonEntry, withoutCwd } from "../translator/server-values.js";
import { SKILL_SETTING_KEYS, skillSupport } from "../translator/skill.js";
import { bareTool, parseMcpTool, TOOLS, type ToolNames } from "../translator/tool-names.js";
import { afterRetry, closedAt, quoting, withSpaces } from "../translator/yaml-retry.js";

const label = "Claude Code";

const MANIFEST = ".claude-plugin/plugin.json";

const OWN_TOOLS = [
  ...TOOLS,
  ...["Task", "MultiEdit", "LS", "NotebookEdit", "NotebookRead", "BashOutput", "KillShell", "KillBash", "LSP"],
  ...["SlashCommand", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree", "PowerShell", "Monitor"],
  ...["TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "TeamCreate", "TeamDelete"],
  ...["SendMessage", "ToolSearch", "ListMcpResourcesTool", "ReadMcpResourceTool", "Workflow"],
];

const toolNames: ToolNames = {
  of: Object.fromEntries(OWN_TOOLS.map((tool) => [tool, [tool]])),
  isOwn: (name) => OWN_TOOLS.includes(bareTool(name)) || parseMcpTool(name) !== undefined,
};

const models = {
  known: /^(inherit|(haiku|sonnet|opus|fable|opusplan)(\[1m\])?$|(.*\.)?claude-)/,
  unmistakable: /^(haiku|sonnet|opus|fable)$/,
};

const skills = skillSupport({
  label,
  folder: { project: ".claude/skills", personal: "~/.claude/skills" },
  explicitOnly: "frontmatter",
  honours: [...SKILL_SETTING_KEYS, "argument-hint"],
  expands: ["arguments", "shell", "skillFolder"],
  rejects: [],
});

const memory = memorySupport({
  label,
  files: {
    project: [["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], ["AGENTS.md"]],
    personal: [["~/.claude/CLAUDE.md"]],
  },
  hasImports: true,
});

const scripts = { project: ".claude/dotpack", personal: "~/.claude/dotpack" };

/** Other hosts read its `.mcp.json` too, and must write the same entries there. */
export const claudeServers: ServerTable = {
  label,
  files: { project: [".mcp.json"], personal: ["~/.claude.json"] },
  scripts,
  key: "mcpServers",
  write(connection) {
    const started = withoutCwd(connection, label);
    return { fields: commonEntry(started.connection), losses: started.losses };
  },
  keys: { oauth: setting(isFields), headersHelper: setting(isText), timeout: setting(), description: information() },
  rejectsFile: [faults("loose-json")],
  rejectsEntry({ type, command, url }) {
    if (url !== undefined && type === undefined) return 'a "url" needs a "type"';
    return command !== undefined && !isText(command) ? '"command" must be text' : undefined;
  },
};

/** Its second try at broken YAML quotes every top-level value with punctuation, even the `>-` of a folded one. */
const quoteSpecialValues = quoting(
  /^([a-zA-Z_-]+:)\s(.+)$/,
  (value) => !/^(["']).*\1$/.test(value) && /[{}[\]*&#!|>%@`]|: /.test(value),
);

const agentChecks = [
  missing("name"),
  invalid("name", 'text with no ":" in it and no "-" at its start', (name) => isText(name) && !/:|^-/.test(name)),
  absentOrEmpty("description"),
  mustBeText("description"),
];

export const claudeCode: Adapter = {
  id: "claude-code",
  label,
  aliases: ["claude"],
  checkedAgainst: "2.1.358",
  markers: { project: [".claude"], personal: ["~/.claude"] },
  dialectFolders: [".claude", ".claude-plugin"],
  manifests: [MANIFEST, ".claude-plugin/marketplace.json"],
  pluginInSkill: [MANIFEST, "hooks/hooks.json", ".mcp.json"],
  homeOverrides: [
    { variable: "CLAUDE_CONFIG_DIR", from: "~/.claude" },
    { variable: "CLAUDE_CONFIG_DIR", from: "~/.claude.json", to: ".claude.json" },
  ],
  settings: { privateFile: ".claude/settings.local.json", uncarriedKeys: ["permissions", "sandbox", "enabledPlugins"] },
  gates: [
    {
      kinds: ["hook", "mcp-server"],
      scopes: ["project"],
      message: `${label} asks you to trust the folder, and to approve each of its servers, before it runs them.`,
    },
  ],
  kinds: {
    skill: skills,
    agent: agentSupport({
      label,
      folder: { project: ".claude/agents", personal: "~/.claude/agents" },
      readsSubfolders: true,
      extension: ".md",
      tools: allowAndDenyLists(toolNames, "disallowedTools"),
      models,
      maxTurnsKey: "maxTurns",
      keys: {
        color: information(isText),
        effort: setting(),
        skills: setting(),
        background: setting(),
        isolation: setting(),
        initialPrompt: setting(),
        omitClaudeMd: setting(),
        // It also turns on the tools that write the agent's memory.
        memory: power("behaviour"),
        permissionMode: power((mode) => (mode === "plan" ? "permission" : mode === "default" ? "note" : "behaviour")),
        hooks: ownHooks,
        mcpServers: power("behaviour"),
      },
      unknownKeys: "ignored",
      rejects: [
        closedAt("---", [noFrontmatter, afterRetry((line) => quoteSpecialValues(withSpaces(line)), agentChecks)]),
      ],
    }),
    command: commandSupport({
      label,
      folder: { project: ".claude/commands", personal: "~/.claude/commands" },
      syntax: COMMON_SYNTAX,
      isOpenToModel: true,
      honoursAllowedTools: true,
      models,
      keys: {
        "argument-hint": information(isText),
        ...Object.fromEntries(["effort", "context", "user-invocable", "when_to_use"].map((key) => [key, setting()])),
        agent: runsAs("Plan", "Explore"),
        "disallowed-tools": power("permission"),
        hooks: ownHooks,
      },
      unknownKeys: "ignored",
      rejects: [],
    }),
    memory,
    rule: ruleSupport({
      label,
      format: {
        folder: { project: ".claude/rules", personal: "~/.claude/rules" },
        extension: ".md",
        globsKey: "paths",
        activations: { always: () => ({}), glob: (paths) => ({ paths }) },
      },
      skills,
      memory,
    }),
    hook: hookSupport({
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
      mcpPattern: (pattern) => pattern,
      handlerKeys: ["prompt", "args", "async", "once", "if", "shell", "statusMessage"],
      timeoutUnit: "seconds",
      projectRoot: "${CLAUDE_PROJECT_DIR}",
      variables: ["CLAUDE_PROJECT_DIR"],
      conventions: ["exit2", "permissionDecision", "decision", "toolInput", "filePath", "bashName", "writeName"],
      rejects: [faults("loose-json")],
    }),
    "mcp-server": serverSupport(claudeServers),
  },
};
