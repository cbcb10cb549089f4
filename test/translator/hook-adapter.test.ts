import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { convert, doctor, install, remove, validate } from "../../src/index.js";
import { fire, HOOK_HOSTS } from "../support/hook-hosts.js";
import { sandbox, snapshot, writeTree } from "../support/sandbox.js";

const TOKEN = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
const json = JSON.stringify;
const run = (command: string, more = {}) => ({ type: "command", command, ...more });
const plugin = (hooks, files = {}, manifest = {}) => ({
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.2.3", ...manifest }),
  "hooks/hooks.json": json({ hooks }),
  ...files,
});
const on = (event: string, handler, matcher?: string) => ({ [event]: [{ matcher, hooks: [handler] }] });

async function put(files, hosts: string[], box = sandbox(), more = {}) {
  const report = await install({ ...box.context, source: box.pack(files), hosts, all: true, allowExec: true, ...more });
  expect(report.results.filter(({ status }) => status !== "installed")).toEqual([]);
  return { ...box, report };
}

/** It keeps the payload that it was given, and answers as Claude Code's manual says. */
const SCRIPT = String.raw`#!/bin/sh
input=$(cat /dev/stdin); printf '%s\n' "$input" >> "$CLAUDE_PROJECT_DIR/seen"
case "$1 $input" in
  before*exit-two*) echo "Not that" > /dev/stderr; exit 2;;
  before*silent*) exit 2;;
  before*crash*) echo Oops; exit 1;;
  before*no-such*) exit 127;;
  before*question*) echo '{"hookSpecificOutput":{"permissionDecision":"ask","permissionDecisionReason":"Sure?"}}';;
  before*rewrite*) echo '{"hookSpecificOutput":{"updatedInput":{"command":"safer"}}}';;
  before*/.env\"*) echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"Private"}}';;
  before*) echo Checked;;
  after*) echo "Lint failed" >&2; exit 2;;
  start*) echo "House rules";;
  stop*) echo "Run the tests" >&2; exit 2;;
esac
`;
const script = (word: string) => run(`\${CLAUDE_PLUGIN_ROOT}/hooks/a.sh ${word}`);
const seen = (box) =>
  box
    .read("seen")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe.each(HOOK_HOSTS)("a hook for Claude Code, on %s", (host) => {
  const isNative = host === "claude-code";
  const files = plugin(
    {
      ...on("PreToolUse", script("before"), "Bash|Write|Edit"),
      ...on("PostToolUse", script("after"), "Bash"),
      SessionStart: [
        { matcher: "startup", hooks: [script("start")] },
        { matcher: "resume", hooks: [run("echo Resumed")] },
      ].reverse(),
      ...on("Stop", script("stop")),
    },
    // Claude Code itself gives a hook sockets, which /dev/stdin does not open.
    { "hooks/a.sh": isNative ? SCRIPT.replace(" /dev/stdin", "").replace("> /dev/stderr", ">&2") : SCRIPT },
  );

  it("gets its payload, and is understood", async () => {
    const box = await put(files, [host]);
    const before = (given) => fire(host, box, "PreToolUse", given);
    expect((await before({ shell: "exit-two" })).block).toContain("Not that");
    for (const shell of ["ls", "crash", "no-such"])
      expect([shell, (await before({ shell })).block]).toEqual([shell, undefined]);
    expect((await before({ shell: "silent" })).block).toBeDefined();
    expect((await before({ write: isNative ? `${box.project}/.env` : ".env", content: "x" })).block).toContain(
      "Private",
    );
    expect(seen(box).at(-1)).toMatchObject({
      hook_event_name: "PreToolUse",
      session_id: "s",
      tool_name: "Write",
      tool_input: { file_path: join(box.project, ".env"), content: expect.stringMatching(/^x\n?$/) },
    });
    const { asks, block } = await before({ shell: "question" });
    expect(asks ?? block).toEqual(/codex|cursor|opencode/.test(host) ? expect.stringContaining("Sure?") : true);
    expect(await before({ shell: "rewrite" })).toMatchObject(
      host === "antigravity"
        ? { block: expect.stringContaining("safer") }
        : { input: { command: "safer" }, block: undefined },
    );

    expect((await fire(host, box, "SessionStart")).context).toBe("House rules");
    expect((await fire(host, box, "Stop")).block).toContain("Run the tests");
    if (host === "antigravity") return;
    const after = await fire(host, box, "PostToolUse", { shell: "ls", result: "a.txt" });
    expect(isNative ? after.block : after.context).toContain("Lint failed");
    expect(seen(box).at(-1)).toMatchObject({ tool_name: "Bash", tool_response: { stdout: "a.txt" } });
  });

  it.skipIf(isNative)("blocks as a guard, and only then, when it cannot run", async () => {
    const prompt = host === "antigravity" ? {} : on("UserPromptSubmit", script("prompt"));
    const hooks = { ...on("PreToolUse", script("before")), ...on("Stop", script("stop")), ...prompt };
    const box = await put(plugin(hooks, { "hooks/a.sh": SCRIPT }), [host]);
    const { paths } = box.report.results[0];
    const folder = dirname(paths.find((path) => path.endsWith("dotpack-hook.cjs")));
    const blocks = async (place) => {
      const events = ["PreToolUse", ...Object.keys(prompt), ...(host === "opencode" ? [] : ["Stop"])];
      for (const event of events) {
        const { block } = await fire(host, place, event, { shell: "ls" });
        expect([event, block]).toEqual([event, event === "Stop" ? undefined : expect.stringContaining("source")]);
      }
    };
    await blocks({ ...box, env: { ...box.env, PATH: "/nowhere" } });
    for (const file of ["hooks/a.sh", "dotpack-hook.cjs"]) {
      rmSync(join(folder, file));
      await blocks(box);
    }
  });

  it.skipIf(host === "antigravity")("guards a server's tool under the name that its plugin gave it", async () => {
    const guard = run(`if grep -q '"mcp__plugin_kit_my-db__drop-table"'; then echo Kept >&2; exit 2; fi`);
    const servers = { ".mcp.json": json({ mcpServers: { "my-db": { command: "db" } } }) };
    const box = await put(plugin(on("PreToolUse", guard, "mcp__plugin_kit_my-db__.*"), servers), [host]);
    const call = async (tool) => (await fire(host, box, "PreToolUse", { server: "my-db", tool })).block;
    expect([await call("drop-table"), await call("list")]).toEqual([expect.stringContaining("Kept"), undefined]);
  });

  it("gets its plugin's settings, data folder and manifest, in a clone within an ES module project", async () => {
    const text = `a"b $(touch pwned) 'c' //d`;
    const command = `\${CLAUDE_PLUGIN_ROOT}/hooks/a.sh \${user_config.region} '\${user_config.key}' && sh -c 'printf %s \${user_config.region}' > \${CLAUDE_PLUGIN_DATA}/inner`;
    const bundled = {
      "hooks/a.sh": '#!/bin/sh\r\n"$(dirname "$0")/b.js" "$@"\r\n',
      "hooks/b.js": `#!/usr/bin/env node
        import("./lib/v.mjs").then(({ version }) => require("fs").writeFileSync(process.env.CLAUDE_PLUGIN_DATA + "/got",
          JSON.stringify([version, ...process.argv.slice(2), process.env.CLAUDE_PLUGIN_OPTION_REGION])));`,
      "hooks/lib/v.mjs": `import fs from "node:fs";
        export const { version } = JSON.parse(fs.readFileSync(new URL("../../.claude-plugin/plugin.json", import.meta.url)));`,
    };
    const userConfig = { region: { type: "string", default: text }, key: { type: "string", sensitive: true } };
    const box = sandbox();
    box.write({ "package.json": json({ type: "module" }) });
    const { report } = await put(plugin(on("Stop", run(command)), bundled, { userConfig }), [host], box);
    expect(json(report.diagnostics)).toContain("Gave hooks/a.sh LF line ends");

    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b.test", ...args], {
        cwd: box.project,
        env: box.env,
      });
    const clone = join(box.base, "it's $my clone");
    rmSync(join(box.project, ".git"), { recursive: true, force: true });
    for (const args of ["init -q", "config core.fileMode false", "add -A", "commit -qm a"]) git(...args.split(" "));
    git("clone", "-q", "-c", "core.autocrlf=true", ".", clone);
    expect(() => git("grep", "-q", "-F", box.project)).toThrow();
    const cwd = writeTree(join(clone, "sub"), { a: "" });
    await fire(host, { project: clone, env: { ...box.env, KIT_KEY: "k 1" } }, "Stop", { cwd });
    const data = (name) => readFileSync(join(box.home, ".local/share/dotpack/data/kit", name), "utf8");
    expect([JSON.parse(data("got")), data("inner")]).toEqual([["1.2.3", text, "k 1", text], text]);
  });
});

it("each file of a patch is judged by itself", async () => {
  const box = await put(plugin(on("PreToolUse", script("before"), "Write|Edit"), { "hooks/a.sh": SCRIPT }), ["codex"]);
  const command =
    "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Update File: b.txt\n*** Move to: c/.env\n@@\n same\n-old\n+new\n*** End Patch\n";
  expect((await fire("codex", box, "PreToolUse", { name: "apply_patch", input: { command } })).block).toContain(
    "Private",
  );
  expect(seen(box).map(({ tool_name, tool_input }) => [tool_name, tool_input])).toEqual([
    ["Write", { file_path: join(box.project, "a.txt"), content: "one\n" }],
    ["Edit", { file_path: join(box.project, "b.txt"), old_string: "same\nold", new_string: "same\nnew" }],
    ["Write", { file_path: join(box.project, "c/.env"), content: "same\nnew\n" }],
  ]);
});

it("a hook with a condition runs only where that holds", async () => {
  const hooks = ["Bash(git push:*)", "Write(src/**)"].map((rule) => run("exit 2", { if: rule }));
  const box = await put(plugin({ PreToolUse: [{ hooks }] }), ["opencode"]);
  const calls = [
    { shell: "cd a && A='b c' git push" },
    { shell: "git pushed" },
    { write: "src/a/b" },
    { write: "a/src" },
  ];
  const blocked = [];
  for (const call of calls) blocked.push((await fire("opencode", box, "PreToolUse", call)).block !== undefined);
  expect(blocked).toEqual([true, false, true, false]);
});

it("a guard that was converted for another host still blocks on a third", async () => {
  const first = sandbox();
  const guard = on("PreToolUse", run('sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh before'), "Write");
  first.write({ ".claude/settings.json": json({ hooks: guard }), ".claude/hooks/a.sh": SCRIPT });
  for (const [from, to] of [
    ["claude", "codex"],
    ["codex", "gemini"],
  ])
    expect((await convert({ ...first.context, from, to: [to], allowExec: true })).ok).toBe(true);
  rmSync(join(first.project, ".codex"), { recursive: true });
  expect((await fire("gemini-cli", first, "PreToolUse", { write: ".env", content: "x" })).block).toContain("Private");
});

it("a personal hook is told the project that it runs in", async () => {
  const box = await put(plugin(on("Stop", run('echo "$CLAUDE_PROJECT_DIR" > where'))), ["codex"], sandbox(), {
    scope: "personal",
  });
  box.write({ ".git": null, sub: null, ".codex/hooks.json": box.read(join(box.home, ".codex/hooks.json")) });
  await fire("codex", box, "Stop", { cwd: join(box.project, "sub") });
  expect(box.read("where")).toBe(`${box.project}\n`);
});

it("a secret in the header of a hook that calls an address is written nowhere", async () => {
  const box = sandbox();
  const handler = { type: "http", url: "https://a.test", headers: { Authorization: `Bearer ${TOKEN}` } };
  const source = box.pack(plugin(on("Stop", handler)));
  const { results } = await install({ ...box.context, source, hosts: ["codex"], allowExec: true });
  expect([results.length, json(snapshot(box.project)).includes(TOKEN)]).toEqual([1, false]);
});

it("a guard that takes too long blocks before its host gives up on it", async () => {
  const box = await put(plugin(on("PreToolUse", run("exec sleep 60", { timeout: 0.2 }))), ["gemini-cli"]);
  expect((await fire("gemini-cli", box, "PreToolUse", { shell: "ls" })).block).toContain("took more than");
});

it.each(["copilot", "cursor"])("%s, which also runs Claude Code's hooks, runs each once", async (host) => {
  const files = plugin(on("PreToolUse", run("echo run >> count")));
  const box = await put(files, ["claude-code"]);
  await install({ ...box.context, source: box.pack(files), hosts: [host], allowExec: true });
  const runs = async (one) => {
    box.write({ count: "" });
    await fire(one, box, "PreToolUse", { shell: "ls" });
    return box.read("count");
  };
  expect([await runs(host), await runs("claude-code")]).toEqual(["run\n", "run\n"]);
  await remove({ ...box.context, names: ["source"], hosts: [host] });
  expect(await runs(host)).toBe("run\n");
});

describe("a hook for another host gets that host's payload", () => {
  const guard = (answer) => `cat > seen; echo '${json(answer)}'`;
  const grouped = (event, matcher, command) => ({ [event]: [{ matcher, hooks: [run(command)] }] });
  const file = expect.stringMatching(/^\/.*a\.txt$/);
  it.each([
    [
      ".gemini/settings.json",
      { hooks: grouped("BeforeTool", "write_file", guard({ decision: "deny", reason: "No" })) },
      { hook_event_name: "BeforeTool", tool_name: "write_file", tool_input: { file_path: file } },
    ],
    [
      ".codex/hooks.json",
      { hooks: grouped("PreToolUse", "apply_patch", guard({ decision: "block", reason: "No" })) },
      { tool_name: "apply_patch", tool_input: { command: expect.stringMatching(/Add File: .*a\.txt\n\+x\n/) } },
    ],
    [
      ".github/hooks/a.json",
      {
        version: 1,
        hooks: {
          preToolUse: [
            { matcher: "create", bash: guard({ permissionDecision: "deny", permissionDecisionReason: "No" }) },
          ],
        },
      },
      { toolName: "create", toolArgs: { path: file, file_text: "x" } },
    ],
    [
      ".cursor/hooks.json",
      {
        version: 1,
        hooks: { preToolUse: [{ matcher: "Write", command: guard({ permission: "deny", user_message: "No" }) }] },
      },
      { conversation_id: "s", tool_name: "Write", tool_input: { file_path: file } },
    ],
    [
      ".agents/hooks.json",
      { a: grouped("PreToolUse", "write_to_file", guard({ decision: "deny", reason: "No" })) },
      { toolCall: { name: "write_to_file", args: { TargetFile: file, CodeContent: "x" } } },
    ],
  ])("%s", async (path, config, payload) => {
    const box = await put({ [path]: json(config) }, ["claude-code"]);
    expect((await fire("claude-code", box, "PreToolUse", { write: "a.txt", content: "x" })).block).toBe("No\n");
    expect(JSON.parse(box.read("seen"))).toMatchObject(payload);
  });
});

it("a hook that calls an address does so on a host that cannot", async () => {
  const got = [];
  const server = createServer(async (request, response) => {
    got.push(request.headers["x-key"], JSON.parse((await request.toArray()).join("")).tool_name);
    response.end(json({ decision: "block", reason: "Refused" }));
  }).listen(0, "127.0.0.1");
  await new Promise((resolve) => server.on("listening", resolve));
  const url = `http://127.0.0.1:${server.address().port}/`;
  const handler = { type: "http", url, headers: { "x-key": "$ONE$TWO" }, allowedEnvVars: ["ONE"] };
  const box = await put(plugin(on("PreToolUse", handler)), ["opencode"]);
  const { block } = await fire("opencode", { ...box, env: { ...box.env, ONE: "1", TWO: "2" } }, "PreToolUse", {
    shell: "ls",
  });
  server.close();
  expect([block, got]).toEqual(["Refused", ["1", "Bash"]]);
});

it("OpenCode's plugin needs consent, is shown with its adapter, passes the checks, and goes with remove", async () => {
  const box = sandbox();
  const files = plugin(on("PreToolUse", script("before")), {
    "hooks/a.sh": `${SCRIPT}cat ../.claude-plugin/plugin.json`,
  });
  const asked = await install({ ...box.context, source: box.pack(files), hosts: ["opencode"] });
  expect([asked.ok, box.exists(".opencode"), json(asked)]).toEqual([
    false,
    false,
    expect.stringContaining("through dotpack-hook.cjs"),
  ]);
  await put(files, ["opencode"], box);
  box.write({ "AGENTS.md": "Be brief.\n" });
  const { resources } = await validate({ ...box.context, paths: ["."] });
  expect([(await doctor(box.context)).ok, resources.map(({ kind }) => kind)]).toEqual([true, ["memory"]]);
  await remove({ ...box.context, names: ["source"] });
  expect(box.exists(".opencode")).toBe(false);
});

describe("a script that is named from its working folder comes too", () => {
  const files = { "scripts/a.sh": "#!/bin/sh\necho No >&2; exit 2\n", "a.sh": "echo No >&2; exit 2\n" };
  const project = (command: string) => ({ ".claude/settings.json": json({ hooks: on("PreToolUse", run(command)) }) });
  const inFolder = { type: "command", bash: "./a.sh", cwd: "scripts" };
  it.each([
    ["by cd", "claude-code", project('cd "$CLAUDE_PROJECT_DIR"/scripts && ./a.sh')],
    ["by its name alone", "claude-code", project("sh a.sh")],
    ["by cwd", "copilot", { ".github/hooks/a.json": json({ version: 1, hooks: { PreToolUse: [inFolder] } }) }],
  ])("%s", async (_, home, config) => {
    const box = await put({ ...files, ...config }, [home, "codex"]);
    expect((await fire("codex", box, "PreToolUse", { shell: "ls" })).block).toBe("No\n");
    expect((await fire(home, box, "PreToolUse", { shell: "ls" })).block).toBeDefined();
    expect(box.read(home === "copilot" ? ".github/hooks/source.json" : ".claude/settings.json")).toContain("dotpack/");
    rmSync(join(box.project, ".codex/dotpack/hooks/source/scripts"), { recursive: true, force: true });
    rmSync(join(box.project, ".codex/dotpack/hooks/source/a.sh"), { force: true });
    expect((await fire("codex", box, "PreToolUse", { shell: "ls" })).block).toContain("a.sh is missing");
  });
});

it("a guard on edits sees the text of Cursor's one tool, without Cursor's variable or a temporary folder", async () => {
  const box = await put(plugin(on("PreToolUse", run(`! grep -q '"new_string":"bad"' || exit 2`), "Edit")), ["cursor"]);
  const [{ command }] = JSON.parse(box.read(".cursor/hooks.json")).hooks.preToolUse;
  const statusFor = (content: string) =>
    spawnSync("/bin/sh", ["-c", command], {
      cwd: box.project,
      env: { ...box.env, TMPDIR: "/nowhere" },
      input: json({ tool_name: "Write", tool_input: { file_path: "a", content } }),
    }).status;
  expect([statusFor("bad"), statusFor("good")]).toEqual([2, 0]);
});

it("a script gets the files that it names below its root, a file for variables, and leaves no Python cache", async () => {
  const files = {
    "hooks/a.sh":
      'set -e; echo A=1 >> "$CLAUDE_ENV_FILE"; cat "$CLAUDE_PLUGIN_ROOT"/docs/*.md; echo $PYTHONDONTWRITEBYTECODE',
    "hooks/a.py": "import b\n",
    "hooks/b.py": "pass\n",
    "docs/one.md": "Rules ",
  };
  const box = await put(plugin(on("SessionStart", script("")), files), ["codex"]);
  expect((await fire("codex", box, "SessionStart")).context).toBe("Rules 1");
  expect(json(box.report.results[0].losses)).toContain("CLAUDE_ENV_FILE");
});
