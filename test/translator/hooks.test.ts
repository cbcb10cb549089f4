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

it("never writes an empty matcher, and says so where a host has no such start of a session", async () => {
  expect((await config(hooks("PostToolUse", ""), "copilot")).fields.hooks.PostToolUse[0]).not.toHaveProperty("matcher");
  const { status, grades } = await config(hooks("SessionStart", "startup|compact"), "gemini");
  expect([status, grades]).toEqual(["installed", { "hooks.SessionStart": "behaviour" }]);
});

it.each([
  ["one of its tools", "codex", hooks("PreToolUse", "Read|Bash"), "hooks.PreToolUse"],
  ["its event", "antigravity", hooks("UserPromptSubmit", undefined), "hooks.UserPromptSubmit"],
  ["its condition", "gemini", hooks("PreToolUse", "Bash", { if: "WebFetch(domain:a.test)" }), "hooks.PreToolUse.if"],
])("a guard is refused where the host lacks %s", async (_, host, files, field) => {
  const { status, grades } = await config(files, host);
  expect([status, grades[field]]).toEqual(["refused", "permission"]);
});

describe("bundled scripts run from where they were installed, in a path with spaces", () => {
  const commands = [
    "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh",
    'sh "$CLAUDE_PLUGIN_ROOT"/hooks/a.sh',
    "sh ./hooks/a.sh",
    'printf %s "$(sh ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh)"',
    'sh "$CLAUDE_PROJECT_DIR/hooks/a.sh"',
    'sh "$CLAUDE_PROJECT_DIR/my hooks/b.sh"',
    'true; exec "${CLAUDE_PLUGIN_ROOT}"/my\\ hooks/b.sh',
    'bash -c "true && sh \\"${CLAUDE_PLUGIN_ROOT}/hooks/a.sh\\""',
    "bash -c 'sh ${CLAUDE_PLUGIN_ROOT}/hooks/a.sh'",
  ];
  it.each(commands.flatMap((command) => ["project", "personal"].map((scope) => [command, scope])))(
    "%s, %s",
    async (command, scope) => {
      const box = sandbox();
      const root = writeTree(join(box.base, "it's $my place"), { ".git": null });
      const source = box.pack({
        ...hooks("Stop", undefined, { command }, 'cat "$(dirname "$0")/../lib/word"'),
        "lib/word": "found",
        "my hooks/b.sh": "#!/bin/sh\nprintf found",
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
  expect((await config({ ".cursor/hooks.json": JSON.stringify(cursor) }, "claude")).fields.hooks).toMatchObject({
    PostToolUse: [{ matcher: "Bash", hooks: [{ type: "command", timeout: 5 }] }],
  });
  const copilot = {
    version: 1,
    hooks: { agentStop: [{ type: "command", exec: "notify", args: ["a b"], env: { A: "b c" }, timeoutSec: 20 }] },
  };
  const { fields, texts } = await config({ ".github/hooks/a.json": JSON.stringify(copilot) }, "gemini");
  expect(fields.hooks).toMatchObject({ AfterAgent: [{ hooks: [{ timeout: 20_000 }] }] });
  expect(Object.values(texts).join()).toContain("export A='b c'; notify 'a b'");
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
    ["source"],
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

it("leaves out a hook that its source switches off", async () => {
  const named = (name) => ({ type: "command", name, command: name });
  const settings = {
    hooks: { AfterAgent: [{ hooks: [named("on"), named("off")] }] },
    hooksConfig: { disabled: ["off"] },
  };
  const { fields, grades } = await config({ ".gemini/settings.json": JSON.stringify(settings) }, "claude");
  expect([fields.hooks.Stop[0].hooks.length, grades.disabled]).toEqual([1, "note"]);
  expect(fields.hooks.Stop[0].hooks[0].command).toContain(" on ||");
});
