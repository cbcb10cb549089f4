import { hookEntries } from "../formats/config-entries.js";
import { writeFrontmatter } from "../formats/frontmatter.js";
import { commaSeparated } from "../formats/globs.js";
import type { Adapter } from "../model/adapter.js";
import { isFields } from "../model/fields.js";
import { agentSupport } from "../translator/agent.js";
import { hasLimits, ruledOut, type ToolDialect, unlimitedLosses } from "../translator/agent-tools.js";
import { commandSupport } from "../translator/command.js";
import { isBoolean, setting } from "../translator/extra-keys.js";
import { hookSupport } from "../translator/hook.js";
import { memorySupport } from "../translator/memory.js";
import { COMMON_SYNTAX } from "../translator/prompt-syntax.js";
import { brokenSyntax, missing, noFrontmatter } from "../translator/rejections.js";
import { type RuleFormat, ruleSupport } from "../translator/rule.js";
import { serverSupport } from "../translator/server.js";
import { commonEntry, respelled, withoutCwd } from "../translator/server-values.js";
import { skillSupport } from "../translator/skill.js";

const label = "Cursor";

/** Its one limit is `readonly`, which stops changes to files and leaves the shell. */
const tools: ToolDialect = {
  keys: ["readonly"],
  write(limits) {
    const writing = hasLimits(limits) && ruledOut(limits).writing;
    return { fields: { readonly: writing || undefined }, losses: unlimitedLosses(limits, label, { writing }) };
  },
};

const skills = skillSupport({
  label,
  folder: { project: ".cursor/skills", personal: "~/.cursor/skills" },
  explicitOnly: "frontmatter",
  honours: ["paths", "user-invocable"],
  rejects: [noFrontmatter, brokenSyntax, missing("name"), missing("description")],
});

const memory = memorySupport({ label, files: { project: [["AGENTS.md"]], personal: [] } });

const scripts = { project: ".cursor/dotpack", personal: "~/.cursor/dotpack" };

/** Cursor reads `globs` as bare text, with any quotes as part of it. */
const writeMdc: RuleFormat["write"] = (fields, body) =>
  writeFrontmatter({ ...fields, ...(fields.globs !== undefined && { globs: "" }) }, body).replace(
    /^globs: ""$/m,
    () => `globs: ${fields.globs}`,
  );

export const cursor: Adapter = {
  id: "cursor",
  label,
  markers: { project: [".cursor", ".cursorrules"], personal: ["~/.cursor"] },
  dialectFolders: [".cursor", ".cursor-plugin"],
  manifests: [".cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json"],
  kinds: {
    skill: skills,
    agent: agentSupport({
      label,
      folder: { project: ".cursor/agents", personal: "~/.cursor/agents" },
      extension: ".md",
      tools,
      models: { known: /\S/ },
      keys: { is_background: setting(isBoolean) },
      unknownKeys: "ignored",
      recognises: ({ document: { fields } }) =>
        "readonly" in fields || "is_background" in fields || fields.model === "fast",
      rejects: [noFrontmatter, brokenSyntax, missing("name")],
    }),
    command: commandSupport({
      label,
      folder: { project: ".cursor/commands", personal: "~/.cursor/commands" },
      syntax: { file: COMMON_SYNTAX.file },
      hasNoFrontmatter: true,
      keys: {},
      unknownKeys: "refused",
      rejects: [],
    }),
    memory,
    rule: ruleSupport({
      label,
      format: {
        folder: { project: ".cursor/rules" },
        legacyFiles: [".cursorrules"],
        extension: ".mdc",
        marks: [".mdc", ".cursorrules"],
        globsKey: "globs",
        activations: {
          always: () => ({ alwaysApply: true }),
          glob: (globs) => ({ globs: commaSeparated(globs), alwaysApply: false }),
          description: () => ({ alwaysApply: false }),
          manual: () => ({ alwaysApply: false }),
        },
        isOffByDefault: true,
        write: writeMdc,
        recognises: ({ path, document }) => /\.(mdc|cursorrules)$/.test(path) || "alwaysApply" in document.fields,
      },
      skills,
      memory,
    }),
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
  },
};
