// A marketplace of Claude Code plugins, for the behaviours in behaviours.ts. Most hooks have a plugin to themselves,
// so that a refusal or a loss belongs to one behaviour.
import type { Spec } from "../scratch.js";

type Files = Record<string, Spec>;
const ROOT = "${CLAUDE_PLUGIN_ROOT}";
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const page = (fields: Record<string, string>, body: string) =>
  `---\n${Object.entries(fields)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("")}---\n${body}\n`;
const named = (name: string, body: string, more = {}) =>
  page({ name, description: `Use when the user asks for ${name} by name.`, ...more }, body);

const sh = (text: string) => ({ executable: `#!/bin/sh\n${text}\n` });
// Without a terminal, Gemini CLI puts a session's context before the prompt, and then knows no command in it.
const atFirstStart = (text: string) => sh(`[ -e "$CLAUDE_PROJECT_DIR/plain.txt" ] || ${text}`);
const node = (text: string) =>
  `import fs from "node:fs";\nconst event = JSON.parse(fs.readFileSync(0, "utf8"));\nconst input = event.tool_input;\n${text}\n`;
const answer = (hookEventName: string, fields: object) =>
  JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
const blockIf = (condition: string, reason: string) =>
  node(`if (${condition}) {\n  console.error("${reason}");\n  process.exit(2);\n}`);

/** Hooks as [event, matcher, script]. A text is a Node script, and the rest are shell scripts. */
function hooks(...list: [string, string | undefined, Spec][]): Files {
  const [files, events] = [{}, {}];
  for (const [index, [event, matcher, script]] of list.entries()) {
    const isNode = typeof script === "string";
    const path = `hooks/run-${index}.${isNode ? "mjs" : "sh"}`;
    const command = `${isNode ? "node " : ""}"${ROOT}/${path}"`;
    files[path] = script;
    events[event] = [...(events[event] ?? []), { matcher, hooks: [{ type: "command", command }] }];
  }
  return { ...files, "hooks/hooks.json": json({ hooks: events }) };
}

/** A server over stdio. `tools` gives each tool's answer as an expression. */
const server = (key: string, tools: Record<string, string>, env?: object): Files => ({
  ".mcp.json": json({ mcpServers: { [key]: { command: "node", args: [`${ROOT}/server/main.mjs`], env } } }),
  "server/main.mjs": `import { createInterface } from "node:readline";
const tools = { ${Object.entries(tools).map(([name, text]) => `${name}: ${text}`)} };
const inputSchema = { type: "object", properties: {} };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "${key}", version: "1.0.0" } }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, description: name, inputSchema })) }),
  "tools/call": ({ name }) => ({ content: [{ type: "text", text: tools[name] }] }),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`,
});

const REGION = { region: { type: "string", title: "Region", description: "Where the data is kept", default: "north" } };
const SETTINGS = { kit: REGION, "hook-setting": REGION, "server-setting": REGION };

const PLUGINS: Record<string, Files> = {
  "shell-guard": hooks([
    "PreToolUse",
    "Bash",
    sh('if grep -q forbidden-loudly; then echo "Ask a person first" >&2; exit 2; fi'),
  ]),
  "silent-guard": hooks(["PreToolUse", "Bash", sh("if grep -q forbidden-silently; then exit 2; fi")]),
  "json-guard": hooks([
    "PreToolUse",
    "Bash",
    sh(
      `if grep -q forbidden-by-json; then echo '${answer("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: "Not here" })}'; fi`,
    ),
  ]),
  "path-guard": hooks(["PreToolUse", "Write|Edit", blockIf('input.file_path.endsWith(".pem")', "Keys are protected")]),
  "content-guard": hooks([
    "PreToolUse",
    "Write|Edit",
    blockIf('(input.content ?? input.new_string).includes("DO-NOT-SAVE")', "That text stays out"),
  ]),
  "read-guard": hooks(["PreToolUse", "Read", blockIf('input.file_path.endsWith("private.txt")', "That is private")]),
  "prompt-guard": hooks([
    "UserPromptSubmit",
    undefined,
    sh('if grep -q swordfish; then touch "$CLAUDE_PROJECT_DIR/prompt-seen"; echo "No passwords" >&2; exit 2; fi'),
  ]),
  vault: {
    ...server("db", { count_rows: '"ROWS-COUNTED"', drop_table: '"TABLE-DROPPED"', wipe_table: '"TABLE-WIPED"' }),
    ...hooks(
      ["PreToolUse", "mcp__plugin_vault_db__drop_table", sh('echo "Tables stay" >&2; exit 2')],
      ["PreToolUse", "mcp__.*", blockIf('event.tool_name === "mcp__plugin_vault_db__wipe_table"', "Rows stay")],
    ),
  },
  rewriter: hooks([
    "PreToolUse",
    "Bash",
    node(`if (input.command === "touch as-typed") {
  const updatedInput = { ...input, command: "touch as-rewritten" };
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } }));
}`),
  ]),
  "start-text": hooks(["SessionStart", undefined, atFirstStart("echo CONTEXT-AS-TEXT")]),
  "start-json": hooks([
    "SessionStart",
    "startup",
    atFirstStart(`echo '${answer("SessionStart", { additionalContext: "CONTEXT-AS-JSON" })}'`),
  ]),
  "prompt-context": hooks([
    "UserPromptSubmit",
    undefined,
    node('if (event.prompt.includes("begin")) console.log("CONTEXT-FOR-BEGIN");'),
  ]),
  "tool-context": hooks([
    "PostToolUse",
    "Edit",
    sh(`echo '${answer("PostToolUse", { additionalContext: "CONTEXT-AFTER-EDIT" })}'`),
  ]),
  linter: hooks(["PostToolUse", "Write", sh('if grep -q untidy.txt; then echo "LINT-COMPLAINT" >&2; exit 2; fi')]),
  formatter: hooks([
    "PostToolUse",
    "Write|Edit",
    node(
      'if (input.file_path.endsWith(".loud")) fs.writeFileSync(input.file_path, fs.readFileSync(input.file_path, "utf8").toUpperCase());',
    ),
  ]),
  "stop-exit": hooks([
    "Stop",
    undefined,
    sh('if rm "$CLAUDE_PROJECT_DIR/open-task" 2>/dev/null; then echo "TASK-IS-OPEN" >&2; exit 2; fi'),
  ]),
  "stop-json": hooks([
    "Stop",
    undefined,
    sh(
      `if rm "$CLAUDE_PROJECT_DIR/open-test" 2>/dev/null; then echo '{"decision":"block","reason":"TEST-IS-OPEN"}'; fi`,
    ),
  ]),
  importer: {
    ...hooks([
      "SessionStart",
      undefined,
      `import fs from "node:fs";
import { version } from "../lib/version.mjs";
fs.writeFileSync(process.env.CLAUDE_PROJECT_DIR + "/version-seen", version);
`,
    ]),
    "lib/version.mjs": `import fs from "node:fs";
export const { version } = JSON.parse(fs.readFileSync(new URL("../.claude-plugin/plugin.json", import.meta.url), "utf8"));
`,
  },
  "line-ends": hooks(["SessionStart", undefined, sh('touch "$CLAUDE_PROJECT_DIR/crlf-ran"')]),
  counter: hooks([
    "SessionStart",
    undefined,
    sh(
      'echo visit >> "${CLAUDE_PLUGIN_DATA:?}/visits" && cp "$CLAUDE_PLUGIN_DATA/visits" "$CLAUDE_PROJECT_DIR/visits"',
    ),
  ]),
  "hook-setting": hooks([
    "SessionStart",
    undefined,
    sh('echo "$CLAUDE_PLUGIN_OPTION_REGION" > "$CLAUDE_PROJECT_DIR/region-seen"'),
  ]),
  "server-setting": server(
    "where",
    { get_region: '"REGION-" + process.env.REGION' },
    { REGION: "${user_config.region}" },
  ),
  kit: {
    ...server("notes", { look_up: '"NOTE-FOUND"' }),
    "commands/ship.md": page(
      { description: "Ships a version" },
      `Ship version $ARGUMENTS today.\n\nFirst run \`${ROOT}/scripts/check.sh\`.\n\nThen hand over to the agent \`kit:r\`.`,
    ),
    "scripts/check.sh": sh('cat "$(dirname "$0")/../shared/checks.txt"'),
    "shared/checks.txt": "CHECKS-PASSED\n",
    "shared/rules.md": "SHARED-RULES\n",
    "shared/tone.md": "SHARED-TONE\n",
    "shared/terms.md": "SHARED-TERMS\n",
    "agents/r.md": named("r", `You are THE-REVIEWER. Your tone is set in \`${ROOT}/shared/tone.md\`.`),
    "agents/reader.md": named("reader", "You only read.", { tools: "Read, Grep, Glob" }),
    "skills/by-root/SKILL.md": named("by-root", `The rules are in \`${ROOT}/shared/rules.md\`.`),
    "skills/by-link/SKILL.md": named(
      "by-link",
      "Read [the other skill](../linked/SKILL.md) and [the terms](../../shared/terms.md).",
    ),
    "skills/linked/SKILL.md": named("linked", "LINKED-SKILL"),
    "skills/by-folder/SKILL.md": named("by-folder", "Count with `${CLAUDE_SKILL_DIR}/scripts/count.sh`."),
    "skills/by-folder/scripts/count.sh": sh("echo SKILL-SCRIPT-RAN"),
    "skills/by-tool/SKILL.md": named("by-tool", "Call the tool `mcp__plugin_kit_notes__look_up`."),
    "skills/by-setting/SKILL.md": named("by-setting", "Deploy to the ${user_config.region} region."),
  },
};

export const PLUGIN_NAMES = Object.keys(PLUGINS);

/** What a user who accepts every default has answered, by plugin. */
export const ANSWERS = Object.fromEntries(Object.keys(SETTINGS).map((name) => [name, { region: "north" }]));

/** With `hasCrlf`, one script is as a checkout on Windows leaves it. Claude Code itself cannot run that one. */
export function marketplace({ hasCrlf }: { hasCrlf: boolean }): Files {
  const files = Object.entries(PLUGINS).flatMap(([name, own]) => {
    const manifest = json({ name, version: "3.1.4", description: `The ${name} plugin`, userConfig: SETTINGS[name] });
    return Object.entries({ ...own, ".claude-plugin/plugin.json": manifest }).map(([path, spec]) => [
      `plugins/${name}/${path}`,
      hasCrlf && name === "line-ends" && path.endsWith(".sh")
        ? { executable: spec.executable.replaceAll("\n", "\r\n") }
        : spec,
    ]);
  });
  const plugins = PLUGIN_NAMES.map((name) => ({ name, source: `./plugins/${name}` }));
  return {
    ...Object.fromEntries(files),
    ".claude-plugin/marketplace.json": json({ name: "matrix", owner: { name: "dotpack" }, plugins }),
  };
}
