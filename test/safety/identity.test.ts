import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor, install, list, remove, sync, update } from "../../src/index.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const SETTINGS = ".claude/settings.json";
const guarding = (matcher?: string) => ({
  "hooks/hooks.json": JSON.stringify({
    hooks: { PreToolUse: [{ matcher, hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/guard.sh" }] }] },
  }),
  "guard.sh": { executable: "#!/bin/sh\nexit 2\n" },
});
const server = (more = {}) => ({
  ".mcp.json": JSON.stringify({ mcpServers: { a: { command: "a-server", ...more } } }),
});
const states = async (options) => (await list(options)).resources.map(({ name, state }) => `${name} ${state}`);

async function installed(files, hosts = ["claude"]) {
  const box = sandbox();
  const allowed = { ...box.context, allowExec: true };
  const again = (source = box.source) => install({ ...allowed, source, hosts, all: true });
  expect((await again(box.pack(files))).ok).toBe(true);
  const editJson = (path, change) => {
    const value = JSON.parse(box.read(path));
    change(value);
    box.write({ [path]: JSON.stringify(value, null, 4) });
  };
  const hooks = () => Object.values(JSON.parse(box.read(SETTINGS)).hooks).flat();
  return { box, allowed, again, editJson, hooks };
}

describe("keys that are added to an entry", () => {
  const SUBTABLE = '\n[mcp_servers.a.tools.x]\napproval_mode = "approve"\n';
  const CONFIG = ".codex/config.toml";

  it("are no edit, stay through an update, and go with the server when the host made them", async () => {
    const { box, allowed } = await installed(server(), ["codex"]);
    fs.appendFileSync(join(box.project, CONFIG), SUBTABLE);
    expect(await states(box.context)).toEqual(["a ok"]);
    box.pack(server({ args: ["--new"] }));
    expect((await update(allowed)).results).toMatchObject([{ status: "updated" }]);
    expect(box.read(CONFIG)).toBe(`[mcp_servers.a]\ncommand = "a-server"\nargs = ["--new"]\n${SUBTABLE}`);
    expect([(await remove({ ...box.context, all: true })).ok, snapshot(box.project)]).toEqual([true, {}]);
  });

  it("stop a removal, or an update that sets the same key, when they are the user's", async () => {
    const { box, allowed, editJson } = await installed(server());
    editJson(".mcp.json", ({ mcpServers }) => (mcpServers.a.env = { REGION: "mine" }));
    box.pack(server({ args: ["--new"] }));
    await update(allowed);
    expect(JSON.parse(box.read(".mcp.json")).mcpServers.a).toMatchObject({ args: ["--new"], env: { REGION: "mine" } });
    box.pack(server({ env: { REGION: "theirs" } }));
    expect((await update(allowed)).results).toMatchObject([{ status: "refused" }]);
    expect((await remove({ ...box.context, all: true })).results).toMatchObject([{ status: "kept" }]);
    expect(box.read(".mcp.json")).toContain("mine");
  });
});

describe("a hook", () => {
  it.each(["", "*"])("is the same when a host gives it the matcher %j", async (matcher) => {
    const { box, again, editJson, hooks } = await installed(guarding());
    editJson(SETTINGS, (settings) => (settings.hooks.PreToolUse[0].matcher = matcher));
    expect([(await again()).results[0].status, hooks().length]).toEqual(["unchanged", 1]);
    expect([(await remove({ ...box.context, all: true })).ok, snapshot(box.project)]).toEqual([true, {}]);
  });

  it.each([
    ["matcher", ({ hooks }) => (hooks.PreToolUse[0].matcher = "Edit")],
    ["command", ({ hooks }) => (hooks.PreToolUse[0].hooks[0].command += " --strict")],
    ["event", (settings) => (settings.hooks = { PostToolUse: settings.hooks.PreToolUse })],
  ])("whose %s the user changed keeps its script, and is never doubled", async (_, change) => {
    const { box, allowed, again, editJson, hooks } = await installed(guarding("Bash"));
    const [original] = hooks();
    editJson(SETTINGS, change);
    const edited = snapshot(box.project);
    await again();
    await doctor({ ...allowed, fix: true });
    expect([(await remove({ ...box.context, all: true })).ok, snapshot(box.project)]).toEqual([false, edited]);
    await doctor({ ...allowed, fix: true, force: true });
    expect(hooks()).toEqual([original]);
    editJson(SETTINGS, change);
    expect([(await remove({ ...box.context, all: true, force: true })).ok, snapshot(box.project)]).toEqual([true, {}]);
  });

  it("in a file of its own keeps its script when that file was edited", async () => {
    const { box } = await installed(guarding("Bash"), ["copilot"]);
    const file = Object.keys(snapshot(box.project)).find((path) => /^\.github.*json$/.test(path));
    box.write({ [file]: box.read(file).replace(/"matcher": "[^"]*"/, '"matcher": "Edit"') });
    const edited = snapshot(box.project);
    expect([(await remove({ ...box.context, all: true })).ok, snapshot(box.project)]).toEqual([false, edited]);
  });
});

describe("a package whose folder is renamed", () => {
  const FILES = { ...guarding("Bash"), ...server(), "CLAUDE.md": "Use tabs.\n", "skills/s/SKILL.md": markdown("s") };

  it("is installed again as if it had always been there", async () => {
    const { box, again } = await installed(FILES);
    const renamed = writeTree(join(box.base, "renamed"), {
      ...FILES,
      "skills/s/SKILL.md": markdown("s", "", "New.\n"),
    });
    fs.rmSync(box.source, { recursive: true });
    expect((await again(renamed)).ok).toBe(true);
    const followed = snapshot(box.project);
    await remove({ ...box.context, all: true });
    await again(renamed);
    expect(followed).toEqual(snapshot(box.project));
  });

  it("is not confused with another package", async () => {
    const { box, again, hooks } = await installed(FILES);
    fs.rmSync(box.source, { recursive: true });
    const other = { ...guarding("Edit"), "skills/s/SKILL.md": markdown("s", "", "Other.\n") };
    expect([(await again(writeTree(join(box.base, "other"), other))).ok, hooks().length]).toEqual([false, 2]);
  });
});

describe("a host's profiles", () => {
  function profiles(variable = "CLAUDE_CONFIG_DIR") {
    const box = sandbox();
    box.pack({ "skills/a/SKILL.md": markdown("a"), ...server() });
    const at = (folder?: string) => ({
      ...box.context,
      global: true,
      env: { ...box.env, ...(folder && { [variable]: join(box.home, folder) }) },
    });
    const put = (folder?: string, hosts = ["claude"]) =>
      install({ ...at(folder), source: box.source, hosts, all: true, allowExec: true });
    const copies = () => Object.keys(snapshot(box.home)).filter((path) => path.endsWith("SKILL.md"));
    return { box, at, put, copies };
  }

  it("each keep their own copy", async () => {
    const { box, at, put, copies } = profiles();
    for (const folder of [undefined, "work", "play"]) expect((await put(folder)).ok).toBe(true);
    expect(copies()).toEqual([".claude", "play", "work"].map((folder) => `${folder}/skills/a/SKILL.md`));
    for (const folder of [undefined, "work"]) expect(await states(at(folder))).toEqual(["a ok", "a ok"]);
    await remove({ ...at("work"), all: true });
    await remove({ ...at(), all: true });
    expect(copies()).toEqual(["play/skills/a/SKILL.md"]);
    expect(await states(at())).toEqual([]);
    await expect(remove({ ...at(), names: ["a"] })).rejects.toThrow("CLAUDE_CONFIG_DIR=~/play");
    await remove({ ...at("play"), all: true });
    expect(box.exists(join(box.home, ".dotpack"))).toBe(false);
  });

  it("are one when the variable names the default folder", async () => {
    const { at, put } = profiles("XDG_CONFIG_HOME");
    await put(".config", ["opencode"]);
    expect((await put(undefined, ["opencode"])).results.map(({ status }) => status)).toEqual([
      "unchanged",
      "unchanged",
    ]);
    await remove({ ...at(), all: true });
    expect(await states(at(".config"))).toEqual([]);
  });

  it("share what the variable does not move, until its last user goes", async () => {
    const { box, at, put } = profiles("GEMINI_CLI_HOME");
    await put(undefined, ["gemini", "codex"]);
    await remove({ ...at("work"), all: true });
    expect(box.exists(join(box.home, ".agents/skills/a/SKILL.md"))).toBe(true);
  });

  it("get what the lock records when they have nothing yet", async () => {
    const { at, put, copies } = profiles();
    await put("work");
    expect((await install({ ...at(), allowExec: true })).ok).toBe(true);
    expect(copies()).toEqual([".claude/skills/a/SKILL.md", "work/skills/a/SKILL.md"]);
  });
});

it("remove says that a host still sees the copy that stays for another", async () => {
  const { box } = await installed({ "SKILL.md": markdown("a") }, ["codex", "gemini", "claude"]);
  const reasonFor = async (host) => (await remove({ ...box.context, names: ["a"], host: [host] })).results[0].reason;
  expect(await reasonFor("codex")).toMatch(/^Codex.* still sees it in \.agents\/skills\/a.*gemini-cli/);
  expect([await reasonFor("gemini"), box.exists(".claude/skills/a")]).toEqual([undefined, true]);
});

describe("a formatter that goes over whole files", () => {
  const AS_WRITTEN = markdown("s", "", "* one\n* *two*\n");
  const FORMATTED = markdown("s", "", "\n- one\n- _two_\n");
  const COPY = ".claude/skills/s/SKILL.md";

  it("makes no edit of an installed copy", async () => {
    const { box, allowed, again } = await installed({
      "skills/s/SKILL.md": AS_WRITTEN,
      "skills/s/a.json": '{"a":[1]}',
    });
    const format = () => box.write({ [COPY]: FORMATTED, ".claude/skills/s/a.json": '{ "a": [1] }\n' });
    const formatted = snapshot(format());
    expect([(await again()).results[0].status, await states(box.context)]).toEqual(["unchanged", ["s ok"]]);
    expect(snapshot(box.project)).toEqual(formatted);
    box.pack({ "skills/s/SKILL.md": `${AS_WRITTEN}* three\n` });
    expect([(await update(allowed)).ok, box.read(COPY)]).toEqual([true, `${AS_WRITTEN}* three\n`]);
    format();
    expect(await states(box.context)).toEqual(["s modified"]);
    box.write({ [COPY]: `${FORMATTED}- three\n` });
    expect([(await remove({ ...box.context, all: true })).ok, snapshot(box.project)]).toEqual([true, {}]);
  });

  it.each([
    ["closes a fence that was left open", "```sh\nls\n```\n\n```\n* a\n", "```sh\nls\n```\n\n```\n* a\n```\n"],
    ["takes a fence's mark for a part of HTML", "<out>\n```\n\nList:\n* a\n", "<out>\n```\n\nList:\n\n- a\n"],
  ])("makes no edit where it %s", async (_, written, formatted) => {
    const { box } = await installed({ "skills/s/SKILL.md": markdown("s", "", written) });
    box.write({ [COPY]: markdown("s", "", formatted) });
    expect(await states(box.context)).toEqual(["s ok"]);
    box.write({ [COPY]: markdown("s", "", formatted.replace("a\n", "b\n")) });
    expect(await states(box.context)).toEqual(["s modified"]);
  });

  it("makes no edit after a very large install, in a project that has a formatter", async () => {
    const box = sandbox();
    box.write({ ".prettierrc": "{}\n" });
    const source = box.pack({ "skills/s/SKILL.md": AS_WRITTEN, "skills/s/big.json": `["${"a ".repeat(600_000)}"]` });
    await install({ ...box.context, source, hosts: ["claude"] });
    box.write({ [COPY]: FORMATTED });
    expect(await states(box.context)).toEqual(["s ok"]);
  });

  it("makes no drift of the project's own resources", async () => {
    const box = sandbox();
    const config = "hosts: [claude-code]\nsync:\n  resources: ai\n";
    box.write({ "AGENTS.md": "Use tabs.\n", "dotpack.yaml": config, "ai/skills/s/SKILL.md": AS_WRITTEN });
    await sync(box.context);
    box.write({ [COPY]: FORMATTED, "ai/skills/s/SKILL.md": FORMATTED });
    expect((await sync({ ...box.context, check: true })).ok).toBe(true);
    box.write({ "ai/skills/s/SKILL.md": `${FORMATTED}- three\n` });
    expect([(await sync(box.context)).ok, box.read(COPY)]).toEqual([true, `${FORMATTED}- three\n`]);
  });
});
