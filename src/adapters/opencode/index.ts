import type { Adapter } from "../../model/adapter.js";
import { type Fields, isFields, isText, valueAt, without } from "../../model/fields.js";
import { type AgentTable, agentSupport, invalidKeys } from "../../translator/agent.js";
import { hasLimits, type ToolDialect, translateAllowed } from "../../translator/agent-tools.js";
import { commandSupport, explicitSkillsAsCommands } from "../../translator/command.js";
import { information, isBoolean, isCount, isNumber, power, runsAs, setting } from "../../translator/extra-keys.js";
import { memorySupport } from "../../translator/memory.js";
import { COMMON_SYNTAX } from "../../translator/prompt-syntax.js";
import {
  absent,
  bareDate,
  type Check,
  faults,
  ifPresent,
  invalid,
  mustBeText,
  noFrontmatter,
} from "../../translator/rejections.js";
import { ruleSupport } from "../../translator/rule.js";
import { skillSupport } from "../../translator/skill.js";
import { hostToolList, parseMcpTool, TOOLS, toHostTools, toNeutralTools } from "../../translator/tool-names.js";
import { afterRetry, closedAt, type Requote, withSpaces } from "../../translator/yaml-retry.js";
import { configKinds } from "./config.js";
import { HOME, label, toolNames } from "./names.js";
import { hostSettings } from "./settings.js";

const BUILT_IN = hostToolList({ of: toolNames.of });
const ANY_MCP_TOOL = "*_*";

const tools: ToolDialect = {
  names: toolNames,
  keys: ["tools", "permission"],
  read({ permission }) {
    const rules = Object.entries(isFields(permission) ? permission : { "*": permission });
    const named = (isDenied: boolean) =>
      rules
        .filter(([name, rule]) => name !== "*" && name !== ANY_MCP_TOOL && (rule === "deny") === isDenied)
        .flatMap(([name]) => toNeutralTools(name, toolNames));
    const deniesAll = rules.some(([name, rule]) => name === "*" && rule === "deny");
    if (deniesAll) return { tools: named(false), deniedTools: named(true) };
    if (!rules.some(([name, rule]) => name === ANY_MCP_TOOL && rule === "deny")) return { deniedTools: named(true) };
    // With every MCP tool denied, the built-in ones that are left are the whole list.
    return { tools: TOOLS.filter((tool) => !named(true).includes(tool)) };
  },
  // Only denials are written: an "allow" would override a user who wants to be asked.
  write(limits) {
    if (!hasLimits(limits)) return { fields: {}, losses: [] };
    const { tools: allowed, losses } = translateAllowed(limits, toolNames, label);
    const deniedByName = (limits.deniedTools ?? []).flatMap((tool) => toHostTools(tool, toolNames));
    const denied = [...BUILT_IN.filter((name) => !allowed.includes(name)), ...deniedByName];
    const servers = (limits.tools ?? []).filter(parseMcpTool).flatMap((tool) => toHostTools(tool, toolNames));
    const permission: Fields = Object.fromEntries([
      ...(limits.tools ? [[ANY_MCP_TOOL, "deny"], ...[...servers, "external_directory"].map((n) => [n, "ask"])] : []),
      ...denied.map((name) => [name, "deny"]),
    ]);
    return { fields: { permission }, losses };
  },
};

/** Denials of whole tools are modelled; rules for single commands or paths are not. */
const hasPatternRule = (permission: unknown): boolean =>
  isFields(permission) &&
  Object.values(permission).some((rule) => isFields(rule) && Object.values(rule).includes("deny"));

const isColour = (value: unknown) =>
  isText(value) && /^(#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$/.test(value);

const isMode = (mode: unknown) => isText(mode) && ["subagent", "primary", "all"].includes(mode);

const agentTable: AgentTable = {
  label,
  folder: { project: ".opencode/agents", personal: `${HOME}/agents` },
  alsoReads: { project: [".opencode/agent"], personal: [`${HOME}/agent`] },
  readsSubfolders: true,
  extension: ".md",
  tools,
  models: { known: /^[\w.-]+\/\S+$/ },
  maxTurnsKey: "steps",
  invocation: { explicitOnly: { mode: "primary" }, byModel: { mode: "subagent" } },
  keys: {
    color: information(isColour),
    hidden: information(isBoolean),
    temperature: setting(isNumber),
    top_p: setting(isNumber),
    variant: setting(isText),
    disable: power((isOff) => (isOff ? "permission" : "note"), isBoolean),
    permission: power((rules) => (hasPatternRule(rules) ? "permission" : "behaviour")),
  },
  unknownKeys: "refused",
  recognises: ({ document: { fields } }) =>
    isFields(fields.tools) || isFields(fields.permission) || (isMode(fields.mode) && fields.tools === undefined),
  schemaFields: ({ name, fields }) => ({ name, ...(isFields(fields.tools) ? without(fields, ["tools"]) : fields) }),
  rejects: [],
};

/** Its second try at broken YAML makes a block of each top-level value with a colon. Its parser takes tabs for spaces. */
const blockColons: Requote = (line) =>
  withSpaces(line).replace(/^(\w+:) +(?![ |>]|".*"$|'.*'$)(.*:.*)$/, "$1 |-\n  $2");

const unknownTag: Check = (file) =>
  faults("loose-yaml")(file).filter(({ path }) => /^![^:]*$/.test(String(valueAt(file.document.fields, path))));

const isRule = (rule: unknown) => isText(rule) && ["allow", "ask", "deny"].includes(rule);

const isPermission = (rules: unknown, depth = 0): boolean =>
  isRule(rules) ||
  (depth < 2 && isFields(rules) && Object.values(rules).every((rule) => isPermission(rule, depth + 1)));

const isSwitchMap = (map: unknown) => isFields(map) && Object.values(map).every(isBoolean);

const agentChecks = [
  afterRetry(
    blockColons,
    [
      ifPresent("tools", "a map of tool names to true or false", isSwitchMap),
      invalid("mode", "subagent, primary or all", isMode),
      invalid("steps", "a positive whole number", isCount),
      invalid("permission", "allow, ask or deny, or a map of them", isPermission),
      ...["name", "description", "model"].map((key) => ifPresent(key, "text", isText)),
      bareDate("description"),
      ...invalidKeys(agentTable),
    ],
    // Where it finds nothing to mend, the agent loads with every field lost.
    (lines) => (lines.every((line) => blockColons(line) === line) ? {} : undefined),
  ),
];

const skills = skillSupport({
  label,
  folder: { project: ".opencode/skills", personal: `${HOME}/skills` },
  expands: ["arguments", "shell"],
  runsUnasked: true,
  loadsNestedSkills: true,
  rejects: [
    closedAt("\n---", [
      noFrontmatter,
      faults("duplicate-key"),
      unknownTag,
      afterRetry(blockColons, [
        absent("name"),
        mustBeText("name"),
        ifPresent("description", "text", isText),
        bareDate("description"),
      ]),
    ]),
  ],
});

const commands = commandSupport({
  label,
  folder: { project: ".opencode/commands", personal: `${HOME}/commands` },
  alsoReads: { project: [".opencode/command"], personal: [`${HOME}/command`] },
  syntax: { ...COMMON_SYNTAX, firstPosition: 1, runsUnasked: true, blanksPositions: true },
  models: agentTable.models,
  keys: {
    agent: { ...runsAs("plan", "explore"), accepts: isText },
    subtask: setting(isBoolean),
    variant: setting(isText),
  },
  unknownKeys: "ignored",
  recognises: ({ document }) => "subtask" in document.fields,
  rejects: [...["description", "agent", "model"].map(mustBeText), invalid("subtask", "true or false", isBoolean)],
});

const skillsOrCommands = explicitSkillsAsCommands(label, skills, commands);

const memory = memorySupport({
  label,
  files: { project: [["AGENTS.md"], ["CLAUDE.md"]], personal: [[`${HOME}/AGENTS.md`], ["~/.claude/CLAUDE.md"]] },
});

export const opencode: Adapter = {
  id: "opencode",
  label,
  aliases: ["open-code"],
  checkedAgainst: "1.19.5",
  markers: { project: [".opencode", "opencode.json", "opencode.jsonc"], personal: [HOME] },
  dialectFolders: [".opencode", "opencode"],
  homeOverrides: [{ variable: "XDG_CONFIG_HOME", from: "~/.config" }],
  settings: hostSettings,
  borrows: ["claude-code", "gemini-cli", "codex"].map((from) => ({
    kind: "skill",
    from,
    scopes: ["project", "personal"],
  })),
  kinds: {
    skill: skillsOrCommands,
    agent: agentSupport({ ...agentTable, rejects: [closedAt("\n---", agentChecks)] }),
    command: commands,
    memory,
    rule: ruleSupport({ label, skills: skillsOrCommands, memory }),
    ...configKinds,
  },
};
