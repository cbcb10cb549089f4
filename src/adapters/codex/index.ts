import { readToml } from "../../formats/toml.js";
import type { Adapter } from "../../model/adapter.js";
import { isFields, isText, isTextList, typeOf, valueAt } from "../../model/fields.js";
import { type AgentTable, agentSupport, invalidKeys, listAgentKeys } from "../../translator/agent.js";
import { type ToolDialect, unlimitedLosses } from "../../translator/agent-tools.js";
import { commandsAsSkills } from "../../translator/command.js";
import { information, isBoolean, isNumber, power, setting } from "../../translator/extra-keys.js";
import { memorySupport } from "../../translator/memory.js";
import {
  brokenSyntax,
  faults,
  longerThan,
  missing,
  mustBeMap,
  mustBeScalar,
  mustBeText,
  noFrontmatter,
  parsedFields,
  repeated,
  unknownKeys,
  when,
} from "../../translator/rejections.js";
import { ruleSupport } from "../../translator/rule.js";
import { skillSupport } from "../../translator/skill.js";
import { afterRetry, quoting } from "../../translator/yaml-retry.js";
import { configKinds } from "./config.js";
import { label } from "./names.js";
import { hostSettings } from "./settings.js";

/**
 * Codex has no tool list. It parses `sandbox_mode` without being seen to enforce it, and its shell is also how it
 * reads files, so neither can stand in for a limit. Both are still read as one.
 */
const tools: ToolDialect = {
  keys: [],
  read: (fields) => ({
    readOnly: fields.sandbox_mode === "read-only",
    deniedTools: valueAt(fields, ["features", "shell_tool"]) === false ? ["Bash"] : undefined,
  }),
  write: (limits) => ({ fields: {}, losses: unlimitedLosses(limits, label) }),
};

const oneOf =
  (...words: string[]) =>
  (value: unknown) =>
    isText(value) && words.includes(value);

const isApprovalPolicy = (policy: unknown) =>
  isFields(policy) || oneOf("untrusted", "on-failure", "on-request", "never")(policy);

/** An agent's file may hold any key of config.toml. These are the ones that were tried. */
const agentTable: AgentTable = {
  label,
  folder: { project: ".codex/agents", personal: "~/.codex/agents" },
  readsSubfolders: true,
  extension: ".toml",
  promptKey: "developer_instructions",
  tools,
  models: { known: /^(gpt-|o\d|codex-)/ },
  keys: {
    nickname_candidates: information((names) => isTextList(names) && names.length > 0),
    model_reasoning_effort: setting(isText),
    model_reasoning_summary: setting(isText),
    model_verbosity: setting(oneOf("low", "medium", "high")),
    model_context_window: setting(isNumber),
    model_auto_compact_token_limit: setting(isNumber),
    tool_output_token_limit: setting(isNumber),
    project_doc_max_bytes: setting(isNumber),
    hide_agent_reasoning: setting(isBoolean),
    plan_mode_reasoning_effort: setting(isText),
    compact_prompt: setting(isText),
    service_tier: setting(isText),
    personality: setting(isText),
    model_provider: power("behaviour", isText),
    web_search: power("behaviour", oneOf("disabled", "cached", "live")),
    sandbox_mode: power("behaviour", oneOf("read-only", "workspace-write", "danger-full-access")),
    sandbox_workspace_write: power("behaviour", isFields),
    approval_policy: power("behaviour", isApprovalPolicy),
    shell_environment_policy: power("behaviour", isFields),
    agents: power("behaviour", isFields),
    features: power("behaviour", isFields),
    skills: power("behaviour", isFields),
    hooks: power("behaviour", isFields),
    mcp_servers: power("behaviour", isFields),
  },
  unknownKeys: "refused",
  recognises: ({ document }) => document.format === "toml",
  rejects: [],
};

const agentChecks = [
  brokenSyntax,
  ...["name", "description", "developer_instructions"].flatMap((key) => [missing(key), mustBeText(key)]),
  mustBeText("model"),
  ...invalidKeys(agentTable),
  mustBeMap("tools"),
  unknownKeys([...listAgentKeys(agentTable), "tools"]),
];

/** Its second try at broken YAML quotes, at any depth, a value that holds ": " or starts like a structure. */
const quoteProse = quoting(/^([^:#]+:)\s(.+)$/, (value) => /^[[{@`]|^[^"'|>].*: /.test(value));

const SHORT_DESCRIPTION = ["metadata", "short-description"];

const skills = skillSupport({
  label,
  folder: { project: ".codex/skills", personal: "~/.codex/skills" },
  sharedFolder: { project: ".agents/skills", personal: "~/.agents/skills" },
  builtIn: [".codex/skills/.system"],
  explicitOnly: "sidecar",
  honours: ["metadata"],
  loadsNestedSkills: true,
  rejects: [
    noFrontmatter,
    faults("bom"),
    repeated("name", "description", "metadata"),
    afterRetry(quoteProse, [
      missing("description"),
      mustBeScalar("description"),
      mustBeScalar("name"),
      longerThan("name", 64),
      mustBeMap("metadata"),
      when(
        "invalid-field",
        '"short-description" must be text',
        (file) => ["list", "map"].includes(typeOf(valueAt(parsedFields(file), SHORT_DESCRIPTION))),
        SHORT_DESCRIPTION,
      ),
    ]),
  ],
});

const memory = memorySupport({
  label,
  files: {
    project: [["AGENTS.override.md"], ["AGENTS.md"]],
    personal: [["~/.codex/AGENTS.override.md"], ["~/.codex/AGENTS.md"]],
  },
  ownFile: { project: "AGENTS.md", personal: "~/.codex/AGENTS.md" },
  byteLimit: 32_768,
});

export const codex: Adapter = {
  id: "codex",
  label,
  aliases: ["codex-cli"],
  checkedAgainst: "0.177.3",
  markers: { project: [".codex"], personal: ["~/.codex"] },
  dialectFolders: [".codex", ".codex-plugin"],
  manifests: [".codex-plugin/plugin.json"],
  homeOverrides: [{ variable: "CODEX_HOME", from: "~/.codex" }],
  settings: hostSettings,
  gates: [
    {
      kinds: ["agent", "hook", "mcp-server"],
      scopes: ["project"],
      message: `${label} loads a project's agents, hooks and servers only once you have trusted the project.`,
      isOpen: ({ root, read }) =>
        valueAt(readToml(read("~/.codex/config.toml") ?? "").fields, ["projects", root, "trust_level"]) === "trusted",
    },
    {
      kinds: ["hook"],
      scopes: ["project", "personal"],
      message: `${label} skips every new or changed hook, without a word, until you approve it under /hooks.`,
    },
  ],
  kinds: {
    skill: skills,
    agent: agentSupport({ ...agentTable, rejects: agentChecks }),
    command: commandsAsSkills(label, skills),
    memory,
    rule: ruleSupport({ label, skills, memory }),
    ...configKinds,
  },
};
