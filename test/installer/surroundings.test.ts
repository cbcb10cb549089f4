import { spawnSync } from "node:child_process";
import { appendFileSync, chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor, install, list, remove, update } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const hookWith = (more = {}) => ({
  "hooks/hooks.json": JSON.stringify({
    hooks: { Stop: [{ hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh", ...more }] }] },
  }),
  "hooks/a.sh": { executable: "#!/bin/sh\necho ran > said\n" },
});
const SERVER = { ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}' };
const MEMORY = { "AGENTS.md": "Use tabs.\n" };

const installing = (box, files, hosts: string, more = {}) =>
  install({ ...box.context, source: box.pack(files), hosts: hosts.split(","), all: true, allowExec: true, ...more });
const statuses = ({ results }) => results.map(({ status }) => status);
const said = ({ results, diagnostics }) =>
  [...results.flatMap(({ losses }) => losses), ...diagnostics].map(({ message }) => message).join("\n");

it("leaves the user's configs alone where the project's root is the home", async () => {
  const box = sandbox();
  const report = await installing(box, { ...hookWith(), ...SERVER }, "claude,codex", { cwd: box.home });
  expect([statuses(report), snapshot(box.home)]).toEqual([Array(4).fill("refused"), {}]);
});

it("asks for consent before a subfolder's instructions hold everywhere", async () => {
  const nested = { "web/AGENTS.md": "Web.\n", "api/.cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nApi.\n" };
  const { results } = await installing(sandbox(), { ...MEMORY, ...nested }, "claude");
  const needs = Object.fromEntries(results.map(({ name, needs }) => [name, needs]));
  expect(needs).toEqual({ source: undefined, web: "lossy", a: "lossy" });
  expect(statuses(await installing(sandbox(), { "python/AGENTS.md": "One of many.\n" }, "claude"))).toEqual([
    "installed",
  ]);
});

it("takes a plugin's memory for meant anywhere, below a repository's own", async () => {
  const market = JSON.stringify({ name: "m", plugins: [{ name: "x", source: "./plugins/x" }] });
  const files = { ...MEMORY, "plugins/x/AGENTS.md": "Of x.\n", ".claude-plugin/marketplace.json": market };
  expect(statuses(await installing(sandbox(), files, "claude"))).toEqual(["installed", "installed"]);
});

describe("memory for Gemini CLI", () => {
  const reading = (fileName) => ({ ".gemini/settings.json": JSON.stringify({ context: { fileName } }) });

  it("comes with a warning where the user's own settings hide a project's file", async () => {
    const box = sandbox();
    writeTree(box.home, reading(["AGENTS.md"]));
    expect(said(await installing(box, MEMORY, "gemini"))).toContain("keep Gemini CLI from reading GEMINI.md");
    writeTree(box.home, reading(["AGENTS.md", "GEMINI.md"]));
    expect(said(await install({ ...box.context, frozen: true }))).toBe("");
  });

  it("is refused where it would not be read", async () => {
    const box = sandbox();
    box.write(reading("CONTEXT.md"));
    const [{ status, reason }] = (await installing(box, MEMORY, "gemini")).results;
    expect([status, reason]).toEqual(["refused", expect.stringContaining("only CONTEXT.md")]);
  });
});

it("does not hide Copilot's own file of servers without a word", async () => {
  const box = sandbox();
  box.write({ ".github/mcp.json": '{"mcpServers":{"mine":{"command":"x"}}}' });
  expect(said(await installing(box, SERVER, "claude,copilot", { dryRun: true }))).toContain(
    "not read .github/mcp.json",
  );
});

it("warns of a file or a dependency that does not come along", async () => {
  const hook = hookWith({ command: "node ${CLAUDE_PLUGIN_ROOT}/hooks/a.js ${CLAUDE_PLUGIN_ROOT}/dist/b.json" });
  const files = { ...hook, "hooks/a.js": "", "package.json": '{"dependencies":{"left":"1"}}' };
  expect(said(await installing(sandbox(), files, "claude"))).toMatch(
    /dist\/b.json is not in the package.*such as left/s,
  );
});

describe("a hook in a config that the user edits", () => {
  const SETTINGS = ".claude/settings.json";
  const editing = (box, change) => {
    const settings = JSON.parse(box.read(SETTINGS));
    change(settings.hooks.Stop[0].hooks);
    box.write({ [SETTINGS]: JSON.stringify(settings, null, 2) });
  };

  it("stays ours, and goes alone, when a handler is added to its group", async () => {
    const box = sandbox();
    const mine = { type: "command", command: "mine" };
    await installing(box, hookWith(), "claude");
    editing(box, (handlers) => handlers.unshift(mine));
    expect((await list(box.context)).resources[0].state).toBe("ok");
    await installing(box, hookWith({ timeout: 5 }), "claude");
    expect(JSON.parse(box.read(SETTINGS)).hooks.Stop).toMatchObject([{ hooks: [mine, { timeout: 5 }] }]);
    await remove({ ...box.context, all: true });
    expect(JSON.parse(box.read(SETTINGS)).hooks.Stop).toEqual([{ hooks: [mine] }]);
  });

  it("is not mistaken for a part of another group", async () => {
    const box = sandbox();
    const groupOf = (...commands) => ({ hooks: commands.map((command) => ({ type: "command", command })) });
    const fileOf = (...groups) => JSON.stringify({ hooks: { Stop: groups } });
    const before = snapshot(box.write({ [SETTINGS]: fileOf(groupOf("a", "mine")) }));
    await installing(box, { "hooks/hooks.json": fileOf(groupOf("a", "b")) }, "claude");
    await installing(box, { "hooks/hooks.json": fileOf(groupOf("a")) }, "claude", { force: true });
    expect(JSON.parse(box.read(SETTINGS)).hooks.Stop).toEqual([groupOf("a", "mine"), groupOf("a")]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it("keeps its script for as long as an edit keeps it", async () => {
    const box = sandbox();
    await installing(box, hookWith(), "claude");
    editing(box, ([handler]) => Object.assign(handler, { timeout: 9 }));
    expect(statuses(await remove({ ...box.context, all: true }))).toEqual(["kept"]);
    expect(box.exists(".claude/dotpack/hooks/source/hooks/a.sh")).toBe(true);
  });

  it("is reported by doctor while the host refuses the file", async () => {
    const box = sandbox();
    await installing(box, { ...hookWith(), ...SERVER }, "claude");
    const checks = async () => (await doctor(box.context)).findings.map(({ check }) => check);
    expect(await checks()).toEqual(["gate"]);
    box.write({ [SETTINGS]: `// Mine.\n${box.read(SETTINGS)}` });
    expect(await checks()).toEqual(["not-loaded", "gate"]);
  });
});

it("finds a hook's script from below a workspace that is not the repository's root", async () => {
  const box = sandbox();
  box.write({ "apps/dotpack.yaml": "workspace: true\n", "apps/web": null });
  spawnSync("git", ["init", "-q"], { cwd: box.project, env: box.env });
  const cwd = join(box.project, "apps/web");
  await installing(box, hookWith(), "codex", { cwd, scope: "workspace" });
  const { command } = JSON.parse(box.read("apps/.codex/hooks.json")).hooks.Stop[0].hooks[0];
  spawnSync("sh", ["-c", command], { cwd, env: box.env });
  expect(box.read("apps/said")).toBe("ran\n");
});

it("has nothing to say of an explicit-only skill that another chosen host reads and honours", async () => {
  const skill = { "a/SKILL.md": markdown("a", "disable-model-invocation: true") };
  expect(said(await installing(sandbox(), skill, "claude,copilot"))).toBe("");
});

it("updates a script whose line ends alone changed upstream", async () => {
  const box = sandbox();
  const remote = gitRemote(box, { "SKILL.md": markdown("a"), "run.sh": { executable: "#!/bin/sh\r\n" } });
  await install({ ...box.context, source: remote.url, hosts: ["claude"] });
  remote.commit({ "run.sh": { executable: "#!/bin/sh\n" } });
  expect(statuses(await update(box.context))).toEqual(["updated"]);
  expect(box.read(".claude/skills/a/run.sh")).toBe("#!/bin/sh\n");
});

describe("a name that is taken under another path", () => {
  it.each([
    ["claude", ".claude/agents/team/mine.md", "agents/rev.md"],
    ["gemini", ".gemini/skills/rev/SKILL.md", "skills/rev/SKILL.md"],
  ])("is refused on %s, naming the other", async (host, own, theirs) => {
    const box = sandbox();
    box.write({ [own]: markdown("rev", "", "Mine.\n") });
    const [{ status, reason }] = (await installing(box, { [theirs]: markdown("rev") }, host, { hosts: [] })).results;
    expect([status, reason]).toEqual(["refused", expect.stringContaining(own)]);
  });

  it("goes to the skill, with a warning, when a command has it too", async () => {
    const box = sandbox();
    const report = await installing(
      box,
      { "skills/x/SKILL.md": markdown("x"), "commands/x.md": "Do it.\n" },
      "copilot",
    );
    expect([box.read(".github/skills/x/SKILL.md"), said(report)]).toEqual([
      markdown("x"),
      expect.stringContaining("hides it"),
    ]);
  });
});

it("prints each different loss, though they concern the same field", () => {
  const box = sandbox();
  const source = box.pack({ "memory/AGENTS.md": "See @types/node\n", "commands/c.md": "Use $0\n" });
  const { stdout } = box.run(["install", source, "--all", "-a", "gemini", "--dry-run"]);
  expect(stdout).toMatch(/^(?=.*for imports)(?=.*no positional arguments)/s);
});

it("removes a block from under text that was appended to its last line", async () => {
  const box = sandbox();
  box.write({ "CLAUDE.md": "top" });
  await installing(box, MEMORY, "claude");
  appendFileSync(join(box.project, "CLAUDE.md"), "more\n");
  await remove({ ...box.context, all: true });
  expect(box.read("CLAUDE.md")).toBe("top\nmore\n");
});

it.runIf(process.getuid?.() === 0)("keeps the owner of a file that it edits as root", async () => {
  const box = sandbox();
  const file = join(box.write({ "CLAUDE.md": "Mine.\n" }), "CLAUDE.md");
  chownSync(file, 1234, 1234);
  await installing(box, MEMORY, "claude");
  expect([statSync(file).uid, box.read(file)]).toEqual([1234, expect.stringContaining("Use tabs.")]);
});
