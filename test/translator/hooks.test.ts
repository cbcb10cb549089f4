import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install } from "../../src/index.js";
import { sandbox, writeTree } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const hooks = (event: string, matcher: string | undefined, handler = {}, script = "exit 2") => ({
  "hooks/hooks.json": JSON.stringify({
    hooks: {
      [event]: [{ matcher, hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh", ...handler }] }],
    },
  }),
  "hooks/a.sh": { executable: `#!/bin/sh\n${script}\n` },
});
const config = (files, host) => translated(files, host, { file: ".json" });

it("translates the event, the matcher and the timeout's unit, both ways", async () => {
  const gemini = await config(hooks("PreToolUse", "Edit|MultiEdit|Write|mcp__db__.*", { timeout: 30 }), "gemini");
  expect(gemini.fields.hooks.BeforeTool).toMatchObject([
    { matcher: "^(replace|write_file|mcp_db_.*)$", hooks: [{ timeout: 30_000 }] },
  ]);
  const back = await config(gemini.texts, "claude");
  expect(back.fields.hooks.PreToolUse).toMatchObject([{ matcher: "Edit|Write|mcp__db__.*", hooks: [{ timeout: 30 }] }]);
});

it("never writes an empty matcher, and splits one that the host compares whole", async () => {
  expect((await config(hooks("PostToolUse", ""), "copilot")).fields.hooks.PostToolUse[0]).not.toHaveProperty("matcher");
  const { fields } = await config(hooks("SessionStart", "startup|clear"), "gemini");
  expect(fields.hooks.SessionStart.map(({ matcher }) => matcher)).toEqual(["startup", "clear"]);
});

describe("a guard that would no longer block is refused", () => {
  it.each([
    ["gemini", "Bash", `echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'`],
    ["gemini", "Bash", '[ "$(jq -r .tool_name)" = Bash ] && exit 2'],
    ["codex", "Write", "jq .tool_input.file_path; exit 2"],
    ["codex", "Read|Bash", "exit 2"],
    ["copilot", "Bash", `echo '{"decision":"block"}'`],
  ])("on %s: %s, %s", async (host, matcher, script) => {
    const out = await config(hooks("PreToolUse", matcher, {}, script), host);
    expect([out.status, out.grades["hooks.PreToolUse"]]).toEqual(["refused", "permission"]);
  });

  it("or one whose verdict is in a module beside its script", async () => {
    const files = { ...hooks("PreToolUse", "Bash", {}, ". verdict.sh"), "hooks/verdict.sh": "echo permissionDecision" };
    expect((await config(files, "gemini")).status).toBe("refused");
  });

  it("or one that would lose its condition, or guards the prompt in a way that the host ignores", async () => {
    const conditional = await config(hooks("PreToolUse", "Bash", { if: "Bash(git *)" }), "gemini");
    expect(conditional.grades).toEqual({ "hooks.PreToolUse.if": "permission" });
    const prompt = await config(hooks("UserPromptSubmit", undefined, {}, "exit 2"), "copilot");
    expect(prompt.grades).toEqual({ "hooks.UserPromptSubmit": "permission" });
  });

  it("but one that exits 2 goes to all three main hosts without a loss", async () => {
    for (const host of ["claude", "gemini", "codex"])
      expect((await config(hooks("PreToolUse", "Bash"), host)).losses).toEqual([]);
  });

  it("and a hook that only observes is installed with a warning", async () => {
    const out = await config(hooks("PostToolUse", "Write", {}, "jq .tool_input.file_path"), "codex");
    expect([out.status, out.grades]).toEqual(["installed", { "hooks.PostToolUse": "behaviour" }]);
  });
});

describe("bundled scripts run from where they were installed, in a path with spaces", () => {
  const commands = [
    "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh",
    'sh "$CLAUDE_PLUGIN_ROOT"/hooks/a.sh',
    "sh ./hooks/a.sh",
    'printf %s "$(sh ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh)"',
    'sh "$CLAUDE_PROJECT_DIR/hooks/a.sh"',
  ];
  it.each(commands.flatMap((command) => ["project", "personal"].map((scope) => [command, scope])))(
    "%s, %s",
    async (command, scope) => {
      const box = sandbox();
      const root = writeTree(join(box.base, "it's $my place"), { ".git": null });
      const source = box.pack({
        ...hooks("Stop", undefined, { command }, 'cat "$(dirname "$0")/../lib/word"'),
        "lib/word": "found",
      });
      await install({
        cwd: root,
        home: scope === "personal" ? root : box.home,
        env: box.env,
        source,
        scope,
        hosts: ["claude"],
        allowExec: true,
      });
      const written = JSON.parse(box.read(join(root, ".claude/settings.json"))).hooks.Stop[0].hooks[0].command;
      const run = spawnSync("sh", ["-c", written], {
        cwd: box.home,
        env: { ...box.env, CLAUDE_PROJECT_DIR: root },
        encoding: "utf8",
      });
      expect(run.stdout).toBe("found");
    },
  );
});

it("reads the flat forms of Cursor and Copilot", async () => {
  const cursor = { version: 1, hooks: { afterShellExecution: [{ command: "notify", timeout: 5 }] } };
  expect((await config({ ".cursor/hooks.json": JSON.stringify(cursor) }, "claude")).fields.hooks).toEqual({
    PostToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "notify", timeout: 5 }] }],
  });
  const copilot = {
    version: 1,
    hooks: { agentStop: [{ type: "command", bash: "notify", env: { A: "b c" }, timeoutSec: 2 }] },
  };
  expect((await config({ ".github/hooks/a.json": JSON.stringify(copilot) }, "gemini")).fields.hooks).toEqual({
    AfterAgent: [{ hooks: [{ type: "command", command: "export A='b c'; notify", timeout: 2000 }] }],
  });
});

it("installs one of a package's hooks files for several hosts, so that no hook runs twice", async () => {
  const box = sandbox();
  const cursor = JSON.stringify({ version: 1, hooks: { stop: [{ command: "./hooks/a.sh" }] } });
  const options = {
    ...box.context,
    source: box.pack({ ...hooks("Stop", undefined), "hooks/hooks-cursor.json": cursor }),
  };
  const namesFor = async (hosts) =>
    (await install({ ...options, hosts, all: true, allowExec: true, dryRun: true })).results.map(({ name }) => name);
  expect([await namesFor(["claude", "cursor"]), await namesFor(["cursor"])]).toEqual([
    ["source", "source"],
    ["source-cursor"],
  ]);
});

it("keeps a pattern that also reaches the tools of servers", async () => {
  const { fields } = await config(hooks("PreToolUse", ".*Write.*"), "gemini");
  const matcher = new RegExp(fields.hooks.BeforeTool[0].matcher);
  expect(["write_file", "mcp_db_bulkWrite", "read_file"].map((tool) => matcher.test(tool))).toEqual([
    true,
    true,
    false,
  ]);
});

it("moves a command to a script where the host would fill in the shell's defaults", async () => {
  const command = 'for f in a; do echo "${f:-none}"; done';
  const { fields, texts } = await config(hooks("Stop", undefined, { command }), "gemini");
  expect(fields.hooks.AfterAgent[0].hooks[0].command).toMatch(/^bash ".*\/command-1.sh"$/);
  expect(Object.values(texts)).toContain(`${command}\n`);
});

it("leaves out a hook that its source switches off", async () => {
  const named = (name) => ({ type: "command", name, command: name });
  const settings = {
    hooks: { AfterAgent: [{ hooks: [named("on"), named("off")] }] },
    hooksConfig: { disabled: ["off"] },
  };
  const { fields, grades } = await config({ ".gemini/settings.json": JSON.stringify(settings) }, "claude");
  expect([fields.hooks.Stop[0].hooks.map(({ command }) => command), grades.disabled]).toEqual([["on"], "note"]);
});
