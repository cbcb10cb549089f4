import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, it } from "vitest";
import { convert } from "../../src/index.js";
import { markdown, sandbox, writeTree } from "../support/sandbox.js";
import { gitInit } from "../support/set-ups.js";

const SERVER = { ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}' };
const SKILL = { ".claude/skills/a/SKILL.md": markdown("a") };

function claudeProject(settings, more = {}) {
  const box = sandbox();
  box.write({ ".claude/settings.json": JSON.stringify(settings), ...SERVER, ...SKILL, ...more });
  const to = (host, options = {}) => convert({ ...box.context, from: "claude", to: host, allowExec: true, ...options });
  return { ...box, to, json: (path) => JSON.parse(box.read(path)) };
}

const statuses = (rows) => Object.fromEntries(rows.map(({ name, status }) => [name, status]));

it("carries a denied tool of a server in each host's own way, and holds the server back where there is none", async () => {
  const box = claudeProject({ permissions: { deny: ["mcp__db__drop"] } });
  expect((await box.to("gemini,codex,opencode,cursor")).ok).toBe(true);
  expect(box.json(".gemini/settings.json").mcpServers.db.excludeTools).toEqual(["drop"]);
  expect(parse(box.read(".codex/config.toml")).mcp_servers.db.disabled_tools).toEqual(["drop"]);
  expect(box.json("opencode.json").permission).toEqual({ db_drop: "deny" });
  expect(box.json(".cursor/cli.json").permissions).toEqual({ allow: [], deny: ["Mcp(db:drop)"] });

  const wild = claudeProject({ permissions: { deny: ["mcp__db__drop_*"] } });
  const args = ["convert", "--from", "claude", "--to", "codex", "--allow-exec"];
  expect(wild.run(args)).toMatchObject({ code: 1, stdout: expect.stringContaining("mcp__db__drop_*") });
  expect([wild.exists(".codex/config.toml"), wild.exists(".agents/skills/a")]).toEqual([false, true]);
  expect([(await wild.to("codex", { allowLossy: true })).ok, wild.exists(".codex/config.toml")]).toEqual([true, true]);
});

it("aims each limit at the key that the server has in the other host", async () => {
  const servers = { "Sales DB": { command: "a" }, "Old DB": { command: "b" } };
  const settings = { permissions: { deny: ["mcp__Sales_DB__drop"] }, disabledMcpjsonServers: ["Old DB"] };
  const box = claudeProject(settings, { ".mcp.json": JSON.stringify({ mcpServers: servers }) });
  expect((await box.to("gemini,opencode")).ok).toBe(true);
  expect(box.json(".gemini/settings.json")).toMatchObject({
    mcp: { excluded: ["Old DB"] },
    mcpServers: { "Sales DB": { excludeTools: ["drop"] } },
  });
  expect(box.json("opencode.json").permission).toEqual({ Sales_DB_drop: "deny" });
});

it("holds back a server that is converted without the hook that guards it", async () => {
  const hooks = { PreToolUse: [{ matcher: "mcp__db__drop", hooks: [{ type: "command", command: "exit 2" }] }] };
  const { results } = await claudeProject({ hooks }).to("gemini", { kinds: ["mcp-server"] });
  expect(statuses(results)).toEqual({ db: "refused" });
});

it("carries rules for commands and files, and fails for a host that has none", async () => {
  const box = claudeProject({ permissions: { deny: ["Read(./.env)", "Bash(git push:*)"], ask: ["Bash(git *)"] } });
  expect((await box.to("gemini,opencode")).ok).toBe(true);
  expect(box.read(".geminiignore")).toMatch(/^\.env$/m);
  expect(box.json(".gemini/settings.json").policyPaths).toEqual([
    "~/.gemini/policies",
    ".gemini/policies/from-claude-code.toml",
  ]);
  // The last rule that matches wins there.
  expect(JSON.stringify(box.json("opencode.json").permission.bash)).toBe('{"git *":"ask","git push *":"deny"}');
  const { ok, settings } = await box.to("codex");
  expect([ok, statuses(settings)]).toEqual([
    false,
    {
      "permissions.ask: Bash(git *)": "installed",
      "permissions.deny: Bash(git push:*)": "installed",
      "permissions.deny: Read(./.env)": "refused",
    },
  ]);
  expect(box.read(".codex/rules/from-claude-code.rules")).toContain('["git", "push"], decision = "forbidden"');
});

it("switches a skill off, and keeps it from a folder that a host without the switch reads", async () => {
  const box = claudeProject({ skillOverrides: { a: "off", fix: "off" } }, { ".claude/commands/fix.md": "Fix\n" });
  const both = await box.to("gemini,codex");
  expect([both.ok, box.exists(".agents/skills"), box.exists(".gemini/commands")]).toEqual([false, false, false]);
  expect(statuses((await box.to("gemini")).results)).toMatchObject({ a: "installed", fix: "refused" });
  expect(box.json(".gemini/settings.json").skills.disabled).toEqual(["a"]);
});

it("keeps a skill that only the user may invoke from the model", async () => {
  const box = claudeProject({ skillOverrides: { a: "user-invocable-only" } });
  expect((await box.to("codex")).ok).toBe(true);
  expect(box.read(".codex/skills/a/agents/openai.yaml")).toContain("allow_implicit_invocation: false");
});

it("does not switch off an explicit-only skill on the way back from the host that hides it", async () => {
  const box = claudeProject({}, { ".claude/skills/a/SKILL.md": markdown("a", "disable-model-invocation: true") });
  await box.to("opencode");
  expect(box.json("opencode.json").permission).toEqual({ skill: { a: "deny" } });
  expect((await box.to("claude", { from: "opencode" })).written.files).toBe(0);
});

it("leaves out hooks that are off, by the shared settings or by private ones", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "echo done" }] }] };
  const box = claudeProject({ hooks, disableAllHooks: true });
  expect((await box.to("gemini")).ok).toBe(true);
  expect(box.json(".gemini/settings.json")).toEqual({ hooksConfig: { enabled: false }, mcpServers: expect.anything() });
  const own = claudeProject({ hooks }, { ".claude/settings.local.json": '{"disableAllHooks":true}' });
  expect([(await own.to("gemini")).ok, Object.keys(own.json(".gemini/settings.json"))]).toEqual([
    false,
    ["mcpServers"],
  ]);
});

it("takes no rule for carried that the other host has and does not act on", async () => {
  const theirs = '{"tools":{"exclude":["run_shell_command(rm)"]}}';
  const box = claudeProject({ permissions: { deny: ["Bash(rm *)"] } }, { ".gemini/settings.json": theirs });
  await box.to("gemini");
  expect(box.read(".gemini/policies/from-claude-code.toml")).toContain('commandPrefix = "rm"');
});

it("switches off no hook that the other host has already", async () => {
  const theirs = '{"hooks":{"BeforeTool":[{"hooks":[{"type":"command","command":"guard"}]}]}}';
  const box = claudeProject({ disableAllHooks: true }, { ".gemini/settings.json": theirs });
  expect((await box.to("gemini")).settings).toMatchObject([{ status: "skipped" }]);
  expect(box.json(".gemini/settings.json").hooksConfig).toBeUndefined();
});

it("heeds private and personal settings, and writes them only where git does not look", async () => {
  const box = claudeProject({}, { ".claude/settings.local.json": '{"permissions":{"deny":["mcp__db__mine"]}}' });
  writeTree(box.home, { ".claude/settings.json": '{"skillOverrides":{"a":"off"},"permissions":{"deny":["Bash(x)"]}}' });
  gitInit(box);
  const first = await box.to("gemini");
  expect([statuses(first.results), first.written.files]).toEqual([{ a: "refused", db: "refused" }, 0]);
  box.write({ ".gitignore": ".gemini\n" });
  expect((await box.to("gemini")).ok).toBe(true);
  expect(box.json(".gemini/settings.json")).toEqual({
    skills: { disabled: ["a"] },
    mcpServers: { db: { command: "db", excludeTools: ["mine"] } },
  });
});

it("never weakens or replaces what the other host's settings say", async () => {
  const settings = { permissions: { ask: ["Bash(git *)"] }, skillOverrides: { a: "off" } };
  const permission = { bash: { "git push *": "deny" }, skill: "allow" };
  const box = claudeProject(settings, { "opencode.json": JSON.stringify({ permission }) });
  const result = await box.to("opencode");
  expect([result.settings.map(({ status }) => status), statuses(result.results)]).toEqual([
    ["refused", "refused"],
    { a: "refused", db: "installed" },
  ]);
  expect(box.json("opencode.json").permission).toEqual(permission);
});

it("adds to the user's TOML, and changes no byte of it", async () => {
  const box = sandbox();
  const before = '# Mine\nmodel = "m" # this one\n\n[features]\napps = true\n';
  const settings = {
    disableAllHooks: true,
    skillOverrides: { a: "off" },
    permissions: { deny: ["WebSearch", "Agent"] },
  };
  writeTree(box.home, { ".codex/config.toml": before, ".claude/settings.json": JSON.stringify(settings), ...SKILL });
  expect((await convert({ ...box.context, from: "claude", to: "codex", global: true })).ok).toBe(true);
  expect(box.read(join(box.home, ".codex/config.toml"))).toBe(
    '# Mine\nmodel = "m" # this one\nweb_search = "disabled"\n\n[features]\napps = true\nhooks = false\n\n[[skills.config]]\nname = "a"\nenabled = false\n\n[agents]\nenabled = false\n',
  );
});

it("holds back a server that a private hook guards", async () => {
  const hooks = { PreToolUse: [{ matcher: "mcp__db__drop", hooks: [{ type: "command", command: "exit 2" }] }] };
  const { results } = await claudeProject({}, { ".claude/settings.local.json": JSON.stringify({ hooks }) }).to(
    "gemini",
  );
  expect(statuses(results)).toEqual({ a: "installed", db: "refused" });
});

it.each([
  ["does not parse", '{"permissions": {"deny": ['],
  ["has a key that sounds like a limit", '{"disallowedSomething": ["x"]}'],
  ["has a sandbox", '{"sandbox": {"enabled": true}}'],
  ["denies a tool that is not known", '{"permissions": {"deny": ["Teleport"]}}'],
])("fails where a settings file %s", async (_, text) => {
  const { ok, settings } = await claudeProject({}, { ".claude/settings.json": text }).to("gemini");
  expect([ok, settings.map(({ status }) => status)]).toEqual([false, ["refused"]]);
});

it("passes settings that restrict nothing", async () => {
  const permissions = { allow: ["Bash(ls)"], deny: ["NotebookEdit"], ask: [], defaultMode: "acceptEdits" };
  const box = claudeProject({
    permissions,
    env: { DISABLE_TELEMETRY: "1" },
    sandbox: { enabled: false },
    model: "opus",
  });
  expect(await box.to("codex")).toMatchObject({ ok: true, settings: [] });
});

it("keeps restrictions in the neutral file, and through a third host", async () => {
  const deny = ["Bash(git * --force)", "Read(.env)", "Edit(/db/**)", "mcp__db__drop"];
  const [box, far] = [claudeProject({ permissions: { deny } }), sandbox()];
  const options = { ...far.context, allowExec: true };
  await box.to("ir");
  await convert({ ...options, from: "ir", file: join(box.project, "dotpack.ir.json"), to: "gemini" });
  expect((await convert({ ...options, from: "gemini", to: "claude" })).ok).toBe(true);
  expect(JSON.parse(far.read(".claude/settings.json")).permissions.deny.sort()).toEqual(deny.sort());
});

it.each(["claude", "gemini", "codex", "opencode"])(
  "knows a switched-off server again on the way back from %s",
  async (host) => {
    const box = sandbox();
    writeTree(box.home, {
      ".copilot/mcp-config.json": '{"mcpServers":{"db":{"type":"local","command":"db","tools":["*"]}}}',
      ".copilot/settings.json": '{"disabledMcpServers":["db"]}',
    });
    const options = { ...box.context, global: true, allowExec: true };
    expect((await convert({ ...options, from: "copilot", to: host })).ok).toBe(true);
    expect(await convert({ ...options, from: host, to: "copilot" })).toMatchObject({ ok: true, written: { files: 0 } });
  },
);
