import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { install } from "../../src/index.js";
import { play, REAL_HOSTS } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";

const json = JSON.stringify;

/** It knows only Claude Code's payloads and answers. Each text is split, so that only a run can put it in a request. */
const SCRIPT = `import fs from "node:fs";
const got = JSON.parse(fs.readFileSync(0, "utf8"));
const { hook_event_name: event, tool_name: tool, tool_input: input = {} } = got;
fs.appendFileSync(process.env.CLAUDE_PROJECT_DIR + "/events.log", [event, tool, input.command].join(" ").trim() + "\\n");
const answer = (fields) => console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...fields } }));
const refuse = (word) => { console.error("said-" + word); process.exit(2); };
const deny = (word) => answer({ permissionDecision: "deny", permissionDecisionReason: "said-" + word });
if (process.argv[2] === "if") refuse("if-" + (input.command ?? input.file_path).match(/\\w+$/)[0]);
if (event === "SessionStart") console.log("said-" + process.argv[2]);
if (event === "UserPromptSubmit") got.prompt.includes("forbidden") ? refuse("prompt") : console.log("said-reminder");
if (event === "Stop" && !got.stop_hook_active) refuse("go-on");
if (event === "PostToolUse" && tool === "Bash" && got.tool_response.stdout.includes("42")) refuse("feedback");
if (event === "PostToolUse" && tool === "Edit") answer({ additionalContext: "said-" + input.new_string.trim() });
if (event === "PostToolUse" && tool.startsWith("mcp")) answer({ additionalContext: "said-after-server" });
if (event === "PreToolUse") {
  if (tool === "mcp__plugin_kit_db__drop-table" && !input.isSure) deny("server");
  if (tool === "Write" && input.file_path === process.env.CLAUDE_PROJECT_DIR + "/locked.txt") deny(input.content.trim());
  if (input.command === "touch blocked") refuse("shell");
  if (input.command === "touch asked") answer({ permissionDecision: "ask", permissionDecisionReason: "said-ask" });
  if (input.command === "touch before") answer({ updatedInput: { ...input, command: "touch after" } });
  if (input.command === "touch crashed") process.exit(1);
}`;

const on = (matcher?: string, word = "", more = {}) => ({
  matcher,
  hooks: [{ type: "command", command: `node \${CLAUDE_PLUGIN_ROOT}/hooks/a.mjs ${word}`, ...more }],
});

const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit" }),
  ".mcp.json": json({ mcpServers: { db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/bin/server.mjs"] } } }),
  "bin/server.mjs": readFileSync(join(import.meta.dirname, "../support/echo-server.mjs")),
  "hooks/a.mjs": SCRIPT,
  "hooks/hooks.json": json({
    hooks: {
      SessionStart: [on("startup", "welcome"), on("compact", "compacted")],
      UserPromptSubmit: [on()],
      PreToolUse: [
        on("Bash|Write|mcp__plugin_kit_db__drop-table"),
        on("Bash", "if", { if: "Bash(mkdir *)" }),
        on("Write", "if", { if: "Write(*.lock)" }),
        on("Write|Edit", "if", { if: "Edit(*.md)" }),
      ],
      PostToolUse: [on("Bash|Edit|mcp__plugin_kit_db__.*")],
      Stop: [on()],
    },
  }),
};

it.each(REAL_HOSTS)("a Claude Code plugin's hooks do on %s what they were written to do", async (host) => {
  const box = sandbox();
  // Copilot also runs the copy in Claude Code's settings.
  const hosts = host === "copilot" ? ["claude-code", host] : [host];
  box.write({ "a.txt": "one\n" });
  expect((await install({ ...box.context, source: box.pack(KIT), hosts, all: true, allowExec: true })).ok).toBe(true);
  const steps = [
    { id: "shell", shell: "touch blocked" },
    { shell: "true && A=1 mkdir made" },
    { write: "sub/a.lock", content: "x\n" },
    { write: "a.md", content: "x\n" },
    { shell: "touch before" },
    { shell: "touch crashed" },
    // With nobody there to ask, Gemini CLI waits.
    ...(host === "gemini-cli" ? [] : [{ shell: "touch asked" }]),
    { id: "feedback", shell: "echo $((6*7))" },
    { id: "write", write: "locked.txt", content: "contents\n" },
    { write: "free.txt", content: "x\n" },
    { read: "a.txt" },
    { id: "edit", edit: "a.txt", from: "one", to: "two" },
    { id: "server", tool: host === "codex" ? "drop_table" : "drop-table" },
    { id: "sure", tool: host === "codex" ? "drop_table" : "drop-table", input: { isSure: true } },
    { finish: true },
    { shell: "touch continued" },
  ];
  const run = await play(host, box, {
    turns: [
      { prompt: "go", steps },
      { prompt: "a forbidden word", steps: [] },
    ],
  });
  const [{ requests }, refused] = run.turns;
  const said = [...new Set(requests.match(/said-[\w-]+/g))].filter((word) => word !== "said-ask");
  expect({
    said: said.sort().join(" ").replaceAll("said-", ""),
    files: Object.keys(run.files)
      .filter((path) => !/^\.|json$/.test(path))
      .sort(),
    isDropped: ["server", "sure"].map((id) => run.step(id).result.includes("The table is gone")),
    keepsResult: run.step("feedback").result.includes("42"),
    remembersStart: JSON.stringify(
      JSON.parse(requests).findLast(({ body }) => json(body).includes("said-go-on")),
    ).includes("said-welcome"),
    isPromptSent: refused.requests.includes("forbidden"),
    runs: run.files["events.log"].match(/PreToolUse Bash touch blocked/g).length,
  }).toEqual({
    said: "after-server contents feedback go-on if-lock if-made reminder server shell two welcome",
    files: ["a.md", "a.txt", "after", "continued", "crashed", "events.log", "free.txt"],
    isDropped: [false, true],
    keepsResult: true,
    remembersStart: true,
    isPromptSent: false,
    runs: 1,
  });
});
