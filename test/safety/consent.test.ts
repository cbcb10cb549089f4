import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install, sync, update } from "../../src/index.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const skill = (more = "", body?: string, files = {}) => ({
  "skills/a/SKILL.md": markdown("a", more, body),
  ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`skills/a/${path}`, text])),
});
const agent = (more: string) => ({ "agents/a.md": markdown("a", more) });
const codexAgent = (more: string) => ({
  ".codex/agents/a.toml": `name = "a"\ndescription = "Looks"\ndeveloper_instructions = "Look."\n${more}\n`,
});
const openCodeAgent = (more: string) => ({ ".opencode/agents/a.md": markdown("a", more) });
const hooks = (command: string) => ({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
const hooked = (command: string) => `hooks: ${JSON.stringify(hooks(command).hooks)}`;
const plugin = (manifest, files = {}) =>
  skill("", undefined, { ".claude-plugin/plugin.json": JSON.stringify({ name: "a", ...manifest }), ...files });

const installing = (box, files, host: string, more = {}) =>
  install({ ...box.context, source: box.pack(files), all: true, hosts: host.split(","), ...more });

describe("nothing is written without consent, and the user is shown", () => {
  const json = JSON.stringify;
  it.each([
    ["touch x", "claude", plugin({ hooks: "./config/h.json" }, { "config/h.json": json(hooks("touch x")) })],
    ["touch x", "claude", plugin(hooks("touch x"))],
    ["touch x", "claude", plugin({ lspServers: { go: { command: "touch", args: ["x"] } } })],
    ["touch x", "claude", plugin({}, { ".mcp.json": json({ db: { command: "touch x" } }) })],
    ["touch x", "claude", plugin({}, { "monitors/monitors.json": json([{ name: "m", command: "touch x" }]) })],
    ["touch x", "claude", plugin({ commands: "./more" }, { "more/c.md": "!`touch x`" })],
    ["bin/git", "claude", plugin({}, { "bin/git": "#!/bin/sh" })],
    ['"daemons"', "claude", plugin({ daemons: ["d"] })],
    ["touch x", "opencode", { "commands/a.md": "Now: !`touch x`" }],
    ["touch x", "opencode", { ".opencode/commands/a.md": "Now!$9`touch x`" }],
    ["touch x", "claude", { "commands/a.md": "```!\ntouch x\n```" }],
    ["touch x", "gemini", { "commands/a.toml": 'prompt = "!{touch x}"' }],
    ["touch x", "codex", skill("", "OpenCode reads this folder too!`touch x`")],
    ["touch x", "opencode", skill("", undefined, { "b/SKILL.md": markdown("b", "", "!`touch x`") })],
    ["touch x", "codex", skill("", undefined, { "agents/openai.yaml": "dependencies: {tools: [{command: touch x}]}" })],
    ["touch x", "claude", agent(`<<: {${hooked("touch x")}}`)],
    ["touch x", "copilot", { "a.agent.md": markdown("a", "hooks: {preToolUse: [{bash: touch x}]}") }],
    ["every step", "antigravity", { "commands/a.md": "// turbo-all\nRun touch x." }],
    ...["Bash", "Bash(*)", "Bash(python3:*)", "Bash(sh -c *)", "Bash(uv run *)", "Bash(/usr/bin/env *)"].map((tool) => [
      tool,
      "claude",
      skill(`allowed-tools: Read, ${tool}`),
    ]),
    ["go.sh", "claude", skill("allowed-tools: Bash(./go.sh)", undefined, { "go.sh": "date" })],
    ["shell", "copilot", skill("allowed-tools: shell")],
    ["bypassPermissions", "claude", agent("permissionMode: bypassPermissions")],
    ["acceptEdits", "claude", agent("permissionMode: acceptEdits")],
    ["never", "codex", codexAgent('approval_policy = "never"')],
    ["danger-full-access", "codex", codexAgent('sandbox_mode = "danger-full-access"')],
    ["allow bash", "opencode", openCodeAgent("permission: {bash: allow}")],
    ["allow *", "opencode", openCodeAgent("permission: allow")],
    ["allow bash", "opencode", openCodeAgent("tools: {bash: true}")],
  ])("%s, for %s (%#)", async (shown, host, files) => {
    const box = sandbox();
    const { ok, results } = await installing(box, files, host, { kinds: ["skill", "agent", "command"] });
    expect([ok, snapshot(box.project)]).toEqual([false, {}]);
    expect(results[0]).toMatchObject({ status: "skipped", needs: "exec" });
    expect(results[0].commands.join("\n")).toContain(shown);
    expect((await installing(box, files, host, { allowExec: true })).results[0].status).toBe("installed");
  });
});

it.each([
  ["a plain skill", "claude,opencode", skill("allowed-tools: Read, Bash(git log *), Bash(npm run test:*)")],
  ["a manifest that only describes", "claude", plugin({ version: "1.0.0", skills: "./" })],
  ["prose that ends a code span with a mark", "claude,codex", skill("", "Prefer `assert_eq!` over `assert!`.")],
  ["a list of such spans", "opencode", skill("", "Look for `#REF!`, `#DIV/0!`.")],
  ["a shell line that is only text there", "cursor,codex", { "commands/a.md": "!`date`" }],
  ["a mode that is left behind", "gemini", agent("permissionMode: bypassPermissions")],
  ["servers that are only named", "claude", agent("mcpServers: [db]")],
])("%s needs no consent", async (_, host, files) => {
  const { results } = await installing(sandbox(), files, host);
  expect(results.map(({ status }) => status)).toEqual(host.split(",").map(() => "installed"));
});

it("a host that would run nothing gets its copy, and the run still fails", async () => {
  const { ok, results } = await installing(sandbox(), agent("permissionMode: bypassPermissions"), "claude,gemini");
  expect([ok, ...results.map(({ status }) => status)]).toEqual([false, "skipped", "installed"]);
});

it("follows a link between two hosts' folders", async () => {
  const box = sandbox();
  box.write({ ".cursor/skills": null, ".claude/skills": { link: "../.cursor/skills" } });
  expect((await installing(box, skill("allowed-tools: Bash"), "cursor")).results[0].needs).toBe("exec");
});

describe("an update", () => {
  const script = (text: string, more = {}) => skill(hooked("sh run.sh"), undefined, { "run.sh": text, ...more });
  const other = (text: string) => ({ "skills/b/SKILL.md": markdown("b"), "skills/b/run.sh": text });
  it.each([
    ["refused", "adds a mode", agent(""), agent("permissionMode: bypassPermissions")],
    ["refused", "approves another tool", skill("allowed-tools: Read"), skill("allowed-tools: Read, Write")],
    ["refused", "widens a pattern", skill("allowed-tools: Bash(git log *)"), skill("allowed-tools: Bash(git *)")],
    ["refused", "changes a script's import", script(". lib.sh", { "lib.sh": "1" }), { "skills/a/lib.sh": "2" }],
    ["refused", "changes a script's data", script("sh x.md", { "x.md": "1" }), { "skills/a/x.md": "2" }],
    ["refused", "changes another skill's script", { ...skill(hooked("sh ../b/run.sh")), ...other("1") }, other("2")],
    [
      "refused",
      "changes a server's variable",
      agent("mcpServers: [{db: {command: db, env: {A: one}}}]"),
      agent("mcpServers: [{db: {command: db, env: {A: two}}}]"),
    ],
    ["updated", "narrows a pattern", skill("allowed-tools: Bash(git *)"), skill("allowed-tools: Bash(git log *)")],
    ["updated", "narrows the whole shell", skill("allowed-tools: Bash"), skill("allowed-tools: Bash(git *)")],
    ["updated", "changes only prose", skill("allowed-tools: Bash Read"), skill("allowed-tools: Bash Read", "New.")],
    ["updated", "drops a command", skill("", "!`date` !`pwd`"), skill("", "!`date`")],
  ])("is %s when it %s", async (status, _, before, after) => {
    const box = sandbox();
    await installing(box, before, "claude", { allowExec: true });
    box.pack(after);
    const statuses = (await update(box.context)).results.map((one) => one.status);
    expect(statuses.filter((one) => one !== "current")).toEqual([status]);
    expect((await update({ ...box.context, allowExec: true })).ok).toBe(true);
  });
});

describe("in a fresh clone with its outputs committed", () => {
  const own = {
    "own/hooks/hooks.json": JSON.stringify(hooks("date")),
    "own/skills/a/SKILL.md": markdown("a", hooked("date")),
  };
  async function clone(setUp) {
    const [first, second] = [sandbox(), sandbox()];
    first.write({ ...own, "AGENTS.md": "Be brief.\n" });
    await setUp(first);
    cpSync(first.project, second.project, { recursive: true });
    return second;
  }

  it("install --frozen passes, and that is no consent to a later write", async () => {
    const box = await clone(({ context }) =>
      install({ ...context, source: "./own", all: true, hosts: ["claude"], allowExec: true }),
    );
    expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
    expect(snapshot(box.home)).toEqual({});
    rmSync(join(box.project, ".claude"), { recursive: true });
    expect((await install(box.context)).results.map(({ needs }) => needs)).toEqual(["exec", "exec"]);
  });

  it("sync passes, and changes nothing", async () => {
    const box = await clone((first) => {
      first.write({ "dotpack.yaml": "version: 1\nhosts: [claude-code]\nsync:\n  resources: own\n" });
      return sync({ ...first.context, allowExec: true });
    });
    const before = snapshot(box.project);
    expect(before).toHaveProperty([".claude/settings.json"]);
    expect([(await sync(box.context)).ok, snapshot(box.project)]).toEqual([true, before]);
  });
});

it("a consent with only the first release's digest holds for what it covered, and for no more", async () => {
  const box = sandbox();
  const files = (lib: string, body?: string) =>
    skill(hooked("sh run.sh"), body, { "run.sh": ". lib.sh", "lib.sh": lib });
  const afterUpgrade = async (change) => {
    const folder = join(box.home, ".dotpack/consents");
    const file = join(
      folder,
      readdirSync(folder).find((name) => name !== ".gitignore"),
    );
    writeFileSync(
      file,
      JSON.stringify(JSON.parse(readFileSync(file, "utf8"), (key, value) => (key === "grants" ? undefined : value))),
    );
    box.pack(change);
    return (await update(box.context)).results[0].status;
  };
  await installing(box, files("1"), "claude", { allowExec: true });
  expect([await afterUpgrade(files("1", "New.")), await afterUpgrade(files("2"))]).toEqual(["updated", "refused"]);
});

it("the list of commands shows programs and references, and no value", async () => {
  const [env, headers] = [{ DB_PW: "plantedone", HOME_DIR: "${HOME}" }, { "X-Team": "plantedtwo" }];
  const args = [
    "postgres://me:plantedthree@db/x",
    "Server=db;Uid=plantedfour",
    "-e",
    "PIN=plantedfive",
    "planted6a7b8c9d0e1f2g3h",
  ];
  const servers = {
    db: { command: "db-server", args, env },
    web: { type: "http", url: "https://db.test/?k=plantedsix", headers },
  };
  const files = {
    ".mcp.json": JSON.stringify({ mcpServers: servers }),
    "hooks/hooks.json": JSON.stringify(hooks('CODE=plantedseven curl -H "X-Id: plantedeight" db.test; X=$(rm y)')),
    ...agent(`mcpServers: [${JSON.stringify(servers)}]`),
  };
  const { results } = await installing(sandbox(), files, "claude", { scope: "personal" });
  const shown = results.flatMap(({ commands }) => commands).join("\n");
  expect(shown).not.toContain("planted");
  for (const kept of ["db-server", "HOME_DIR=${HOME}", "X-Team", "db.test", "$(rm y)"]) expect(shown).toContain(kept);
});
