import { commaSeparated } from "../../formats/globs.js";
import type { Adapter } from "../../model/adapter.js";
import { opens } from "../../model/grant.js";
import { agentSupport } from "../../translator/agent.js";
import { allowList, ownToolsOnly } from "../../translator/agent-tools.js";
import { commandSupport, explicitSkillsAsCommands } from "../../translator/command.js";
import { granting, isBoolean, limitIf, ownServers, power, setting } from "../../translator/extra-keys.js";
import { memorySupport } from "../../translator/memory.js";
import { brokenSyntax, missing, noFrontmatter } from "../../translator/rejections.js";
import { ruleSupport } from "../../translator/rule.js";
import { skillSupport } from "../../translator/skill.js";
import { configKinds } from "./config.js";
import { at, HOME, label, toolNames } from "./names.js";
import { pluginFormat } from "./plugin.js";
import { hostSettings } from "./settings.js";

const formerly = (name: string) => ({ project: [`.agent/${name}`] });

const holdsBack = (policy: unknown) => policy === "off" || policy === "sandbox";

const commands = commandSupport({
  label,
  folder: { project: ".agents/workflows", personal: "~/.gemini/antigravity/global_workflows" },
  alsoReads: formerly("workflows"),
  syntax: {},
  grants: (prompt) =>
    [...prompt.matchAll(/\/\/ *turbo(-all)?\b(?=\s*(.*))/g)].map(([mark, isAll, step]) => ({
      ...opens(`${mark}: runs ${isAll ? "every step" : `the step "${step}"`} unasked`),
      detail: prompt,
    })),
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
  byteLimit: 24_000,
  cutsRules: true,
});

export const antigravity: Adapter = {
  id: "antigravity",
  label,
  aliases: ["antigravity-cli", "agy"],
  markers: {
    project: [".agent", ".agents/workflows", ".agents/rules"],
    personal: ["~/.gemini/antigravity", "~/.gemini/antigravity-cli"],
  },
  dialectFolders: [".agents", ".agent"],
  pluginFormat,
  settings: hostSettings,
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
        commandExecutionPolicy: granting(power(limitIf(holdsBack)), (policy) =>
          holdsBack(policy) ? undefined : "opens",
        ),
        mcpServers: ownServers(),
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
    ...configKinds,
  },
};
