import { hookEntries } from "../formats/config-entries.js";
import { commaSeparated } from "../formats/globs.js";
import type { Adapter, Emission, Target } from "../model/adapter.js";
import { isFields } from "../model/fields.js";
import { loss } from "../model/loss.js";
import type { McpServer } from "../model/resource.js";
import { commandsAsSkills } from "../translator/command.js";
import { power, runsAs } from "../translator/extra-keys.js";
import { hookSupport } from "../translator/hook.js";
import { sameEvents } from "../translator/hook-table.js";
import { memorySupport } from "../translator/memory.js";
import { COMMON_SYNTAX } from "../translator/prompt-syntax.js";
import { faults, when } from "../translator/rejections.js";
import { ruleSupport } from "../translator/rule.js";
import { serverSupport } from "../translator/server.js";
import { commonEntry } from "../translator/server-values.js";
import { claudeCode, claudeServers } from "./claude-code.js";
import { agents, label, skills, toolNames } from "./copilot-agents.js";

const memory = memorySupport({
  label,
  files: {
    project: [[".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"]],
    personal: [["~/.copilot/copilot-instructions.md"]],
  },
  hasImports: true,
});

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

const ownServers = serverSupport({
  label,
  files: { project: claudeServers.files.project, personal: ["~/.copilot/mcp-config.json"] },
  alsoReads: { project: [".github/mcp.json", ".vscode/mcp.json"] },
  scripts: { ...scripts, project: claudeServers.scripts.project },
  key: "mcpServers",
  expandsBareVariables: true,
  write: (connection) => ({ fields: commonEntry(connection), losses: [] }),
  disabled: { disabled: true },
  toolsKey: "tools",
  recognises: ({ document }) => isFields(document.fields.servers),
});

const OWN_SERVERS = ".github/mcp.json";

const sharedServers = serverSupport({ ...claudeServers, label });

function emitInProject(server: McpServer, target: Target): Emission {
  const emission = sharedServers.emit(server, { ...target, host: claudeCode.id });
  if (target.read(OWN_SERVERS) === undefined) return emission;
  const message = `${label} does not read ${OWN_SERVERS} while .mcp.json exists. Move the servers in it there.`;
  return { ...emission, losses: [...emission.losses, loss("behaviour", "config", message)] };
}

export const copilot: Adapter = {
  id: "copilot",
  label,
  aliases: ["github-copilot", "copilot-cli"],
  checkedAgainst: "1.0.102",
  markers: {
    // Nearly every repository has a .github folder, whether or not it uses Copilot.
    project: ["copilot-instructions.md", "instructions", "agents", "skills"].map((name) => `.github/${name}`),
    personal: ["~/.copilot"],
  },
  dialectFolders: [".github", ".copilot", ".vscode"],
  sharedFolders: [".github", ".vscode"],
  homeOverrides: [{ variable: "COPILOT_HOME", from: "~/.copilot" }],
  borrows: (["skill", "agent", "command", "rule", "hook"] as const).map((kind) => ({
    kind,
    from: claudeCode.id,
    scopes: ["project"],
  })),
  settings: { uncarriedKeys: [], uncarriedPlaces: { project: [".github/chatmodes"] } },
  gates: [
    {
      kinds: ["hook", "mcp-server"],
      scopes: ["project"],
      message: `${label} runs a project's hooks and servers only once you have trusted the folder.`,
    },
  ],
  kinds: {
    skill: skills,
    agent: agents,
    command: commandsAsSkills(label, skills, {
      folder: ".github/prompts",
      ending: ".prompt.md",
      syntax: { ...COMMON_SYNTAX, shell: undefined },
      normalise: (prompt) => prompt.replace(/\$\{input:[^{}]{1,200}\}/g, "$$ARGUMENTS"),
      keys: { tools: power("permission"), agent: runsAs("ask", "plan"), mode: runsAs("ask", "plan") },
      recognises: ({ path }) => path.endsWith(".prompt.md"),
    }),
    memory,
    rule: ruleSupport({
      label,
      format: {
        folder: { project: ".github/instructions", personal: "~/.copilot/instructions" },
        extension: ".instructions.md",
        marks: [".instructions.md"],
        globsKey: "applyTo",
        // The CLI takes no key for always. The editor needs the pattern.
        activations: { always: () => ({ applyTo: "**" }), glob: (globs) => ({ applyTo: commaSeparated(globs) }) },
        recognises: ({ path, document }) => path.endsWith(".instructions.md") || "applyTo" in document.fields,
      },
      skills,
      memory,
    }),
    hook: hookSupport({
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
      handlerKeys: ["bash", "powershell", "timeoutSec", "cwd", "env"],
      timeoutUnit: "seconds",
      projectRoot: "${CLAUDE_PROJECT_DIR}",
      variables: ["CLAUDE_PROJECT_DIR"],
      conventions: ["exit1", "exit2", "exit3", "permissionDecision", "toolInput", "bashName", "writeName"],
      nativeConventions: ["toolArgs"],
      recognises: ({ document }) => hookEntries(document).some(({ value }) => isFields(value) && "bash" in value),
      rejects: [
        faults("bom", "loose-json"),
        when("invalid-field", "a matcher is empty", ({ document }) =>
          hookEntries(document).some(({ group }) => group?.matcher === ""),
        ),
      ],
    }),
    "mcp-server": {
      ...ownServers,
      emit: (server, target) =>
        target.scope === "project" ? emitInProject(server, target) : ownServers.emit(server, target),
    },
  },
};
