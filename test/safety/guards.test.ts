import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { convert, doctor, install, sync, update, validate } from "../../src/index.js";
import { fire } from "../support/hook-hosts.js";
import { openSandbox, sandbox, writeTree } from "../support/sandbox.js";
import { SERVER_FILES, serversOn } from "../support/server-model.js";
import { translated } from "../support/translated.js";

const HOSTS = Object.keys(SERVER_FILES);
const json = JSON.stringify;
const BLOCK = "#!/bin/sh\necho No >&2\nexit 2\n";
const GUARD = { type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh" };
const hooksWith = (...groups) => json({ hooks: { PreToolUse: groups } });

const kit = (key = "db", matcher = "mcp__db__drop", script: unknown = { executable: BLOCK }) => ({
  ".claude-plugin/plugin.json": json({ name: "kit" }),
  ".mcp.json": json({ mcpServers: { [key]: { command: "db" }, free: { command: "free" } } }),
  "hooks/hooks.json": hooksWith({ matcher, hooks: [GUARD] }),
  ...(script && { "hooks/guard.sh": script }),
});

const REAL_HOSTS = ["claude-code", "gemini-cli", "codex", "copilot", "opencode"];

const blocks = async (host: string, box, call) => (await fire(host, box, "PreToolUse", call)).block !== undefined;

const put = (box, files, hosts, more = {}) =>
  install({ ...box.context, source: box.pack(files), hosts, all: !more.only, allowExec: true, ...more });

const keysOn = (host, box) => Object.keys(serversOn(host, box));

it("wherever a guarded server is installed, its guard blocks the tool", async () => {
  const matchers = [
    (word) => `mcp__${word}__drop`,
    (word) => `mcp__plugin_kit_${word}__drop`,
    (word) => `Bash|mcp__${word}__dr.*`,
    (word) => `^mcp__(${word}|other)__drop$`,
    (word) => `mcp__${word}__d[r]`,
    (word) => `mcp__${word}.*`,
    () => "mcp__plugin_kit_.*",
    () => "mcp__.*__drop",
    () => "*",
  ];
  const scripts = [
    { executable: BLOCK },
    BLOCK,
    { executable: BLOCK.replaceAll("\n", "\r\n") },
    { executable: "#!/bin/sh\nexit 2\n" },
    null,
  ];
  const cases = fc.tuple(
    ...[["db", "Sales DB", "sales-db", "a.b", "Sales_DB"], matchers, scripts, [undefined, "renamed-db"]].map((all) =>
      fc.constantFrom(...all),
    ),
  );
  const property = fc.asyncProperty(cases, async ([key, matcherFor, script, as]) => {
    const box = openSandbox();
    try {
      const files = {
        ...kit(key, matcherFor(key.replace(/[ .]/g, "_")), script),
        ".mcp.json": json({ mcpServers: { [key]: { command: "db" } } }),
      };
      await put(box, files, HOSTS, as ? { only: [".mcp.json"], as } : {});
      const having = HOSTS.filter((host) => keysOn(host, box).length > 0);
      expect(having).toEqual(script ? expect.arrayContaining(REAL_HOSTS) : []);
      for (const host of having.filter((one) => one !== "antigravity"))
        expect([host, await blocks(host, box, { server: keysOn(host, box)[0], tool: "drop" })]).toEqual([host, true]);
    } finally {
      box.dispose();
    }
  });
  await fc.assert(property, { seed: 12, numRuns: 6 * Number(process.env.DOTPACK_RUNS ?? 4) });
});

it("a key that the host accepts is kept, and the guard blocks no other tool", async () => {
  const box = sandbox();
  const hosts = REAL_HOSTS;
  expect((await put(box, kit("Sales DB", "mcp__Sales_DB__drop"), hosts)).ok).toBe(true);
  expect(hosts.map((host) => keysOn(host, box).find((key) => key !== "free"))).toEqual([
    "Sales DB",
    "Sales DB",
    "Sales_DB",
    "Sales DB",
    "Sales DB",
  ]);
  for (const host of hosts) expect(await blocks(host, box, { server: "Sales DB", tool: "list" })).toBe(false);
  expect((await update({ ...box.context })).ok).toBe(true);
});

describe("a server stays away, and the unguarded one beside it comes", () => {
  it.each([
    ["where the host has no hooks for servers", "antigravity", {}, {}],
    ["where the guard's config does not load", "claude-code", {}, { ".claude/settings.json": "// Mine\n{}" }],
    ["where hooks are switched off", "claude-code", {}, { ".claude/settings.json": json({ disableAllHooks: true }) }],
    [
      "where the guard's place is taken",
      "copilot",
      {},
      { ".github/hooks/source.json": json({ version: 1, hooks: {} }) },
    ],
    [
      "where the guard's file does not parse",
      "codex",
      { "hooks/hooks.json": '{"hooks": {"matcher": "mcp__db__drop' },
      {},
    ],
    [
      "where the guard's event is misspelt",
      "claude-code",
      { "hooks/hooks.json": kit()["hooks/hooks.json"].replace("ToolUse", "TooUse") },
      {},
    ],
  ])("%s", async (_, host, files, present) => {
    const box = sandbox();
    box.write(present);
    expect([(await put(box, { ...kit(), ...files }, [host])).ok, keysOn(host, box)]).toEqual([false, ["free"]]);
  });

  it("where the policy denies its guard, until the loss is accepted", async () => {
    const box = sandbox();
    box.write({ "dotpack.yaml": "version: 2\npolicy: {deny: [hook]}\n" });
    await put(box, kit(), ["codex"], { kinds: ["mcp-server"] });
    expect(keysOn("codex", box)).toEqual(["free"]);
    await put(box, kit(), ["codex"], { kinds: ["mcp-server"], allowLossy: true });
    expect(keysOn("codex", box)).toContain("db");
  });

  it("from a file that another chosen host would read without the guard", async () => {
    const box = sandbox();
    box.write({ ".github/hooks/source.json": json({ version: 1, hooks: {} }) });
    await put(box, kit(), ["claude-code", "copilot"]);
    expect(keysOn("claude-code", box)).toEqual(["free"]);
  });

  it.each([[undefined], [["mcp-server"]]])("under convert, of the kinds %s", async (kinds) => {
    const box = sandbox();
    const settings = hooksWith({
      matcher: "mcp__db__drop",
      hooks: [{ type: "command", command: "echo No >&2; exit 2" }],
    });
    box.write({ ".mcp.json": kit()[".mcp.json"], ".claude/settings.json": settings });
    const { ok } = await convert({ ...box.context, from: "claude", to: ["antigravity"], kinds, allowExec: true });
    expect([ok, keysOn("antigravity", box)]).toEqual([false, ["free"]]);
  });

  it("under sync", async () => {
    const box = sandbox();
    const own = Object.entries(kit()).map(([path, file]) => [`ours/${path}`, file]);
    box.write({
      ...Object.fromEntries(own),
      "AGENTS.md": "Be brief.\n",
      "dotpack.yaml": "version: 1\nhosts: [codex, antigravity]\nsync:\n  resources: ours\n",
    });
    await sync({ ...box.context, allowExec: true });
    expect([keysOn("codex", box).sort(), keysOn("antigravity", box)]).toEqual([["db", "free"], ["free"]]);
  });

  it("but a hook that nothing waits for holds nothing back", async () => {
    const box = sandbox();
    const files = { ...kit(), "hooks/hooks.json": hooksWith({ hooks: [{ ...GUARD, async: true }] }) };
    await put(box, files, ["codex"], { kinds: ["mcp-server"] });
    expect(keysOn("codex", box).sort()).toEqual(["db", "free"]);
  });
});

it("one broken handler stops no other, and on an update takes no working guard away", async () => {
  const box = sandbox();
  const [bash, write] = ["Bash", "Write"].map((matcher) => ({ matcher, hooks: [GUARD] }));
  const gone = {
    hooks: [
      { type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/gone.sh" },
      { type: "command", command: 7 },
      "text",
    ],
  };
  const files = { "hooks/hooks.json": hooksWith(bash, write, gone), "hooks/guard.sh": BLOCK };
  const { ok, results } = await put(box, files, ["claude-code"]);
  expect([ok, results.map(({ status }) => status)]).toEqual([false, ["installed", "refused", "refused", "refused"]]);
  expect(await Promise.all(["Bash", "Read"].map((name) => blocks("claude-code", box, { name })))).toEqual([
    true,
    false,
  ]);

  box.pack({ "hooks/hooks.json": hooksWith(write, { ...gone, matcher: "Bash" }) });
  expect((await update({ ...box.context, allowExec: true })).ok).toBe(false);
  expect(await blocks("claude-code", box, { shell: "ls" })).toBe(true);
});

it("a script that lies beside its config comes along, whatever folder the command names", async () => {
  const box = sandbox();
  const hooks = { preToolUse: [{ type: "command", bash: ".github/hooks/guard/check.sh" }] };
  await put(box, { "hooks/guard/hooks.json": json({ version: 1, hooks }), "hooks/guard/check.sh": BLOCK }, [
    "claude-code",
  ]);
  expect(await blocks("claude-code", box, { shell: "ls" })).toBe(true);
});

describe("a Cursor guard", () => {
  const cursor = (script, more = {}) => ({
    ".cursor/hooks.json": json({
      version: 1,
      hooks: { beforeShellExecution: [{ command: ".cursor/hooks/a.sh", failClosed: true, ...more }] },
    }),
    ".cursor/hooks/a.sh": { executable: `#!/bin/sh\n${script}\n` },
  });
  const readsCommand = `"${process.execPath}" -p 'JSON.stringify({ "permission": /^rm "a/.test(JSON.parse(fs.readFileSync(0)).command) ? "deny" : "allow" })'`;

  it.each([
    ["gets its payload, and its denial blocks", readsCommand, {}, [true, false]],
    ["blocks when it crashes", "exit 1", {}, [true, true]],
    ["blocks when its answer is no JSON", "echo Oops", {}, [true, true]],
    ["blocks when it hangs", "exec sleep 60", { timeout: 0.1 }, [true, true]],
    ["lets a silent success through", "true", {}, [false, false]],
    ["sees only the commands that its matcher names", "exit 1", { matcher: "^rm\\s" }, [true, false]],
  ])("%s", async (_, script, more, expected) => {
    const box = sandbox();
    expect((await put(box, cursor(script, more), ["gemini-cli"])).ok).toBe(true);
    expect(await Promise.all(['rm "a b"', "ls"].map((shell) => blocks("gemini-cli", box, { shell })))).toEqual(
      expected,
    );
  });
});

it.each([
  ["a condition outside the project", "PostToolUse", { if: "Read(~/a)" }, {}, "refused"],
  ["an unknown key", "PreToolUse", { onlyIn: "src" }, {}, "refused"],
  ["an unknown key of its group", "Stop", {}, { branches: ["main"] }, "refused"],
  [
    "information and settings",
    "PreToolUse",
    { statusMessage: "a", async: false, $comment: "b" },
    { id: "c", description: "d" },
    "installed",
  ],
])("a hook with %s", async (_, event, handler, group, status) => {
  const hooks = { [event]: [{ ...group, hooks: [{ type: "command", command: "true", ...handler }] }] };
  expect((await translated({ "hooks/hooks.json": json({ hooks }) }, "gemini")).status).toBe(status);
});

it.each([
  ["gemini-cli", "hooks/hooks.json", { hooks: { Stop: [{ hooks: [{ command: "echo '$USER' a//b/*c*/ > said" }] }] } }],
  ["cursor", "hooks/hooks.json", { hooks: { Stop: [{ hooks: [{ command: "echo '$USER' a//b/*c*/ > said" }] }] } }],
  ["cursor", ".cursor/hooks.json", { version: 1, hooks: { stop: [{ command: "echo '$USER' a//b/*c*/ > said" }] } }],
])("a command that %s would change as it loads runs as it is in %s", async (host, path, config) => {
  const box = sandbox();
  const { results } = await put(box, { [path]: json(config) }, [host]);
  await fire(host, box, "Stop");
  expect([box.read("said"), box.read(results[0].paths[0]).includes("USER")]).toEqual(["$USER a//b/*c*/\n", false]);
});

it.each([
  ["codex", ".codex/hooks.json", "\uFEFF{}"],
  ["codex", ".codex/hooks.json", json({ version: 1 })],
  ["codex", ".codex/hooks.json", json({ hooks: { Stop: [{ hooks: [{ command: ["a"] }] }] } })],
  ["cursor", ".cursor/hooks.json", json({ version: 1, hooks: { stop: [{ command: "curl https://hooks.test" }] } })],
  ["cursor", ".cursor/hooks.json", json({ version: 1, hooks: { onSave: [{ command: "a" }] } })],
])("nothing is added to a file that %s does not load: %s, %s", async (host, path, text) => {
  const box = sandbox();
  box.write({ [path]: text });
  const { results } = await put(box, kit("db", "Bash"), [host], { kinds: ["hook"] });
  expect([results[0].status, box.read(path)]).toEqual(["refused", text]);
});

it("validate and doctor fail on a project's script that is missing, and doctor on one that cannot run", async () => {
  const box = sandbox();
  const settings = hooksWith({ hooks: [{ type: "command", command: '"$CLAUDE_PROJECT_DIR"/scripts/guard.sh' }] });
  box.write({ ".claude/settings.json": settings, "scripts/guard.sh": { executable: BLOCK } });
  const verdicts = async () => [(await validate({ ...box.context, paths: ["."] })).ok, (await doctor(box.context)).ok];
  expect(await verdicts()).toEqual([true, true]);
  chmodSync(join(box.project, "scripts/guard.sh"), 0o644);
  expect((await verdicts())[1]).toBe(false);
  expect((await convert({ ...box.context, from: "claude", to: ["codex"], allowExec: true })).ok).toBe(false);
  rmSync(join(box.project, "scripts/guard.sh"));
  expect(await verdicts()).toEqual([false, false]);
});

it("doctor fails once a config with installed hooks no longer loads", async () => {
  const box = sandbox();
  await put(box, kit(), ["claude-code"]);
  box.write({ ".claude/settings.json": `// Mine\n${box.read(".claude/settings.json")}` });
  expect(await doctor(box.context)).toMatchObject({
    ok: false,
    findings: expect.arrayContaining([expect.objectContaining({ check: "not-loaded" })]),
  });
});

it.each([
  ["project", "sh scripts/guard.sh"],
  ["personal", 'sh "$HOME"/scripts/guard.sh'],
])("a guard's script that stays in the %s scope runs where it lies", async (scope, command) => {
  const box = sandbox();
  writeTree(scope === "project" ? box.project : box.home, {
    [scope === "project" ? ".mcp.json" : ".claude.json"]: json({ mcpServers: { db: { command: "db" } } }),
    ".claude/settings.json": hooksWith({ hooks: [{ type: "command", command }] }),
    "scripts/guard.sh": `echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'`,
  });
  const { results } = await convert({
    ...box.context,
    scope,
    from: "claude",
    to: ["gemini", "codex"],
    allowExec: true,
  });
  expect(results.map(({ status }) => status)).toEqual(Array(4).fill("installed"));
  if (scope === "personal") box.write({ ".gemini/settings.json": box.read(join(box.home, ".gemini/settings.json")) });
  expect(await blocks("gemini-cli", box, { server: "db", tool: "drop" })).toBe(true);
});

it("a personal Cursor hook, which runs in Cursor's folder, still finds its script on another host", async () => {
  const box = sandbox();
  writeTree(box.home, {
    ".cursor/hooks.json": json({ version: 1, hooks: { preToolUse: [{ command: "./hooks/guard.sh" }] } }),
    ".cursor/hooks/guard.sh": { executable: BLOCK },
  });
  await convert({ ...box.context, scope: "personal", from: "cursor", to: ["claude"], allowExec: true });
  box.write({ ".claude/settings.json": box.read(join(box.home, ".claude/settings.json")) });
  expect(await blocks("claude-code", box, { shell: "ls" })).toBe(true);
});

it("an update brings the guard that a server has gained, once that is allowed", async () => {
  const box = sandbox();
  await put(box, { ".mcp.json": kit()[".mcp.json"] }, ["codex"], { only: ["db"] });
  box.pack(kit());
  expect((await update(box.context)).ok).toBe(false);
  expect((await update({ ...box.context, allowExec: true })).ok).toBe(true);
  expect([await blocks("codex", box, { server: "db", tool: "drop" }), (await update(box.context)).ok]).toEqual([
    true,
    true,
  ]);
});
