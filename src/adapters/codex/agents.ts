import { isFields, isText, isTextList, valueAt, without } from "../../model/fields.js";
import { type AgentTable, agentSupport, invalidKeys, listAgentKeys } from "../../translator/agent.js";
import { type ToolDialect, unlimitedLosses } from "../../translator/agent-tools.js";
import {
  granting,
  information,
  isBoolean,
  isNumber,
  limitIf,
  ownHooks,
  ownServers,
  power,
  setting,
} from "../../translator/extra-keys.js";
import { holdsLimit } from "../../translator/limit-keys.js";
import { brokenSyntax, missing, mustBeMap, mustBeText, unknownKeys } from "../../translator/rejections.js";
import { label } from "./names.js";

/** The settings that switch a tool off, by the tool's neutral name. */
const SWITCHES: Record<string, [path: string[], off: unknown]> = {
  Bash: [["features", "shell_tool"], false],
  WebSearch: [["web_search"], "disabled"],
  Agent: [["agents", "enabled"], false],
};

/**
 * Codex has no tool list. It parses `sandbox_mode` without being seen to enforce it, and its shell is also how it
 * reads files, so neither can stand in for a limit. Both are still read as one.
 */
const tools: ToolDialect = {
  keys: [],
  read: (fields) => ({
    readOnly: fields.sandbox_mode === "read-only",
    deniedTools: Object.entries(SWITCHES).flatMap(([tool, [path, off]]) => (valueAt(fields, path) === off ? tool : [])),
  }),
  write: (limits) => ({ fields: {}, losses: unlimitedLosses(limits, label) }),
};

const oneOf =
  (...words: string[]) =>
  (value: unknown) =>
    isText(value) && words.includes(value);

const isApprovalPolicy = (policy: unknown) =>
  isFields(policy) || oneOf("untrusted", "on-failure", "on-request", "never")(policy);

const isFullAccess = (mode: unknown) => /danger|full/.test(String(mode));

const switchesOff = (features: unknown) =>
  isFields(features) && Object.values(without(features, ["shell_tool"])).includes(false);

const hidesVariables = (policy: unknown) =>
  isFields(policy) && Object.entries(policy).some(([key, value]) => key !== "set" && value !== "all");

/** An agent's file may hold any key of config.toml. These are the ones that were tried. */
const table: AgentTable = {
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
    project_doc_fallback_filenames: setting(isTextList),
    hide_agent_reasoning: setting(isBoolean),
    plan_mode_reasoning_effort: setting(isText),
    compact_prompt: setting(isText),
    service_tier: setting(isText),
    personality: setting(isText),
    review_model: setting(isText),
    model_provider: power("behaviour", isText),
    web_search: power("behaviour", oneOf("disabled", "cached", "indexed", "live")),
    allow_login_shell: power(
      limitIf((isAllowed) => !isAllowed),
      isBoolean,
    ),
    sandbox_mode: granting(power("behaviour", oneOf("read-only", "workspace-write", "danger-full-access")), (mode) =>
      isFullAccess(mode) ? "opens" : mode === "read-only" ? undefined : "approves",
    ),
    sandbox_workspace_write: granting(power(limitIf(holdsLimit), isFields), () => "approves"),
    default_permissions: granting(
      power(
        limitIf((name) => !isFullAccess(name)),
        isText,
      ),
      (name) => (isFullAccess(name) ? "opens" : "approves"),
    ),
    approval_policy: granting(
      power(
        limitIf((policy) => policy === "untrusted" || isFields(policy)),
        isApprovalPolicy,
      ),
      (policy) => (policy === "untrusted" ? undefined : policy === "on-request" ? "approves" : "opens"),
    ),
    approvals_reviewer: granting(power("behaviour", isText), (who) => (who === "user" ? undefined : "opens")),
    // A variable such as BASH_ENV makes every shell run a file.
    shell_environment_policy: granting(power(limitIf(hidesVariables), isFields), (policy) =>
      valueAt(policy, ["set"]) ? "opens" : undefined,
    ),
    agents: power(
      limitIf((agents) => isFields(agents) && holdsLimit(without(agents, ["enabled"]))),
      isFields,
    ),
    features: power(limitIf(switchesOff), isFields),
    skills: power(limitIf(holdsLimit), isFields),
    hooks: { ...ownHooks, accepts: isFields },
    mcp_servers: ownServers(isFields),
  },
  unknownKeys: "refused",
  // Its config has many more keys than were tried, and a switch or a table among them may well be a limit.
  unknownStake: (value) => (value === false || isFields(value) ? "permission" : "note"),
  recognises: ({ document }) => document.format === "toml",
  rejects: [],
};

export const agents = agentSupport({
  ...table,
  rejects: [
    brokenSyntax,
    ...["name", "description", "developer_instructions"].flatMap((key) => [missing(key), mustBeText(key)]),
    mustBeText("model"),
    ...invalidKeys(table),
    mustBeMap("tools"),
    unknownKeys([...listAgentKeys(table), "tools"]),
  ],
});
