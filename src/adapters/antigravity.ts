import { commaSeparated } from "../formats/globs.js";
import type { Adapter, SourceFile } from "../model/adapter.js";
import { definedOnly, isFields } from "../model/fields.js";
import { loss } from "../model/loss.js";
import { GIT_ROOT } from "../package/script-paths.js";
import { agentSupport } from "../translator/agent.js";
import { allowList, ownToolsOnly } from "../translator/agent-tools.js";
import { commandSupport, explicitSkillsAsCommands } from "../translator/command.js";
import { isBoolean, power, setting } from "../translator/extra-keys.js";
import { hookSupport } from "../translator/hook.js";
import { sameEvents } from "../translator/hook-table.js";
import { memorySupport } from "../translator/memory.js";
import { brokenSyntax, missing, noFrontmatter, when } from "../translator/rejections.js";
import { ruleSupport } from "../translator/rule.js";
import { serverSupport } from "../translator/server.js";
import { listValues, variablesIn } from "../translator/server-values.js";
import { skillSupport } from "../translator/skill.js";
import type { ToolNames } from "../translator/tool-names.js";

const label = "Antigravity";
const HOME = "~/.gemini/config";

const at = (name: string) => ({ project: `.agents/${name}`, personal: `${HOME}/${name}` });
const formerly = (name: string) => ({ project: [`.agent/${name}`] });

/** A name that it does not know can hang an agent, so only documented ones are written. */
const toolNames: ToolNames = {
  of: {
    Read: ["view_file"],
    Write: ["write_to_file"],
    Edit: ["replace_file_content"],
    Bash: ["run_command"],
    Grep: ["grep_search"],
    Glob: ["find_by_name", "list_dir"],
    Agent: ["invoke_subagent"],
  },
  aliases: { multi_replace_file_content: ["Edit"] },
};

const commands = commandSupport({
  label,
  folder: { project: ".agents/workflows", personal: "~/.gemini/antigravity/global_workflows" },
  alsoReads: formerly("workflows"),
  syntax: {},
  keys: {},
  unknownKeys: "ignored",
  rejects: [],
});

const skills = explicitSkillsAsCommands(
  label,
  skillSupport({
    label,
    // The older folder is its own: a skill that is not safe for the other readers of .agents/skills goes there.
    folder: { project: ".agent/skills", personal: `${HOME}/skills` },
    sharedFolder: { project: ".agents/skills" },
    rejects: [noFrontmatter, brokenSyntax, missing("description")],
  }),
  commands,
);

const memory = memorySupport({
  label,
  files: { project: [["AGENTS.md", "GEMINI.md"]], personal: [["~/.gemini/GEMINI.md"]] },
});

const hasHooksKey = ({ document }: SourceFile): boolean => isFields(document.fields.hooks);

export const antigravity: Adapter = {
  id: "antigravity",
  label,
  aliases: ["antigravity-cli", "agy"],
  markers: {
    project: [".agent", ".agents/workflows", ".agents/rules"],
    personal: ["~/.gemini/antigravity", "~/.gemini/antigravity-cli"],
  },
  dialectFolders: [".agents", ".agent"],
  kinds: {
    skill: skills,
    agent: agentSupport({
      label,
      folder: at("agents"),
      alsoReads: formerly("agents"),
      extension: ".md",
      tools: allowList(toolNames),
      models: { known: /^(inherit|flash|pro)$/ },
      invocation: { explicitOnly: { subagent: false } },
      keys: {
        mainAgent: setting(isBoolean),
        skills: power("behaviour"),
        commandExecutionPolicy: power((policy) => (policy === "off" ? "permission" : "behaviour")),
        mcpServers: power("behaviour"),
      },
      unknownKeys: "ignored",
      rejects: [noFrontmatter, brokenSyntax, missing("name"), missing("description"), ownToolsOnly(toolNames)],
    }),
    command: commands,
    memory,
    rule: ruleSupport({
      label,
      format: {
        folder: { project: ".agents/rules" },
        extension: ".md",
        globsKey: "globs",
        activations: {
          always: () => ({ trigger: "always_on" }),
          glob: (globs) => ({ trigger: "glob", globs: commaSeparated(globs) }),
          description: () => ({ trigger: "model_decision" }),
          manual: () => ({ trigger: "manual" }),
        },
        recognises: ({ document }) => "trigger" in document.fields,
      },
      skills,
      memory,
    }),
    hook: hookSupport({
      label,
      file: at("hooks.json"),
      scripts: at("dotpack"),
      layout: "named",
      events: {
        ...sameEvents("PreToolUse", "PostToolUse", "Stop"),
        PreModelRequest: "PreInvocation",
        PostModelRequest: "PostInvocation",
      },
      tools: toolNames,
      timeoutUnit: "seconds",
      projectRoot: GIT_ROOT,
      conventions: ["decision", "toolCall"],
      recognises: (file) => !hasHooksKey(file),
      rejects: [when("layout", "it reads events only under a name of their own", hasHooksKey)],
    }),
    "mcp-server": serverSupport({
      label,
      files: { project: [at("mcp_config.json").project], personal: [at("mcp_config.json").personal] },
      scripts: at("dotpack"),
      key: "mcpServers",
      write(connection) {
        const { transport: _, url, ...rest } = connection;
        const unfilled = listValues(connection).filter(({ value }) => variablesIn(value).length > 0);
        const message = `${label} is not known to fill in variables. Check that the server gets its value.`;
        return {
          fields: definedOnly({ serverUrl: url, ...rest }),
          losses: unfilled.map(({ field }) => loss("behaviour", field, message)),
        };
      },
      disabled: { disabled: true },
      deniedToolsKey: "disabledTools",
      recognises: ({ document }) => document.text.includes('"serverUrl"'),
    }),
  },
};
