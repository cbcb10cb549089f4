import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, install, update, validate } from "../../src/index.js";
import { markdown, sandbox } from "../support/sandbox.js";

const json = (value) => JSON.stringify(value);
const command = (text = "Do it.") => `---\ndescription: A command.\n---\n${text}\n`;
const events = (text) => ({ SessionStart: [{ hooks: [{ type: "command", command: `echo ${text}` }] }] });
const hooks = (text) => json({ hooks: events(text) });
const servers = (...names) => json({ mcpServers: Object.fromEntries(names.map((one) => [one, { command: one }])) });
const kit = (more = {}, file = ".claude-plugin/plugin.json") => ({ [file]: json({ name: "kit", ...more }) });
const marketplace = (plugins, more = {}) => ({
  ".claude-plugin/marketplace.json": json({ name: "m", plugins, ...more }),
});
const skill = (name, folder = "skills", body = undefined) => ({
  [`${folder}/${name}/SKILL.md`]: markdown(name, "", body),
});
const OWN = {
  "CLAUDE.md": "Release on Fridays.\n",
  ".claude/commands/release.md": command(),
  ".claude/settings.json": hooks("own"),
};

function open(files) {
  const box = sandbox();
  const source = box.pack(files);
  const run = (more = {}) => install({ ...box.context, source, hosts: ["claude"], allowExec: true, ...more });
  const names = async (more) => {
    const { results } = await run({ dryRun: true, ...more });
    return [...new Set(results.map(({ kind, name }) => `${kind}:${name}`))].sort();
  };
  const listed = async () => (await install({ ...box.context, source, list: true })).resources;
  return { box, source, run, names, listed };
}

const [ALL, KIT] = [{ all: true }, { only: ["plugin:kit"] }];

describe("what is chosen", () => {
  it.each([
    ["a plugin, not its author's set-up", { ...kit(), ...skill("a"), ...OWN }, KIT, ["skill:a"]],
    ["the same with --all", { ...kit(), ...skill("a"), ...OWN }, ALL, ["skill:a"]],
    ["the author's command by name", { ...kit(), ...skill("a"), ...OWN }, { only: ["release"] }, ["command:release"]],
    [
      "the author's memory by kind",
      { ...skill("a"), ...OWN },
      { all: true, kinds: ["memory", "skill"] },
      ["memory:source", "skill:a"],
    ],
    [
      "a plugin by its bare name, which its author's memory has too",
      { ...kit({ name: "source" }), ...skill("a"), ...OWN },
      { only: ["source"] },
      ["skill:a"],
    ],
    [
      "a collection without its memory",
      { ...skill("a"), "AGENTS.md": "Hello.\n" },
      { ...ALL, global: true },
      ["skill:a"],
    ],
    ["a collection in a host's folder", { ...skill("a", ".agents/skills"), "AGENTS.md": "Hello.\n" }, ALL, ["skill:a"]],
    [
      "a whole set-up",
      { ...OWN, ".mcp.json": servers("db"), ".cursorrules": "Be brief.\n" },
      ALL,
      ["command:release", "hook:source", "mcp-server:db", "memory:source", "rule:cursorrules"],
    ],
    [
      "no page of a plugin that only looks like an agent",
      {
        ...kit(),
        ...skill("a"),
        "prompts/p.md": markdown("p"),
        "agents/r.md": markdown("r"),
        "src/memory/AGENTS.md": "Ours.\n",
      },
      ALL,
      ["agent:r", "skill:a"],
    ],
    [
      "a set-up beside such a page",
      { "DESIGN.md": markdown("d"), ".claude/commands/x.md": command() },
      ALL,
      ["agent:d", "command:x"],
    ],
    [
      "a memory that is published",
      { ...skill("a"), "memory/AGENTS.md": "Hello.\n" },
      ALL,
      ["memory:source", "skill:a"],
    ],
    ["a lone memory", { "AGENTS.md": "Hello.\n" }, ALL, ["memory:source"]],
    [
      "no server of a marketplace's contributors",
      { ...marketplace([{ name: "kit", source: "./kit" }]), ...skill("a", "kit/skills"), ".mcp.json": servers("dev") },
      ALL,
      ["skill:a"],
    ],
    [
      "no example or unloaded config in a plugin",
      { ...kit(), ...skill("a"), ...skill("b", "examples/skills"), "hooks/old-hooks.json": hooks("old") },
      ALL,
      ["skill:a"],
    ],
    [
      "paths that add, and paths that replace",
      {
        ...kit({ skills: "./more", commands: "./cmd" }),
        ...skill("a"),
        ...skill("b", "more"),
        "cmd/x.md": command(),
        "commands/y.md": command(),
      },
      KIT,
      ["command:x", "skill:a", "skill:b"],
    ],
    [
      "an entry that does not undo its manifest",
      {
        ...kit({ commands: "./cmd" }),
        ...marketplace([{ name: "kit", source: "./" }]),
        "cmd/x.md": command(),
        "commands/y.md": command(),
      },
      KIT,
      ["command:x"],
    ],
    [
      "skills that an entry cuts from the root",
      {
        ...marketplace([{ name: "kit", source: "./", strict: false, skills: ["./skills/a"] }]),
        ...skill("a"),
        ...skill("b"),
      },
      KIT,
      ["skill:a"],
    ],
    [
      "what an entry holds itself",
      {
        ...marketplace(
          [
            {
              name: "kit",
              source: "kit",
              strict: false,
              hooks: events("x"),
              mcpServers: { db: { command: "db" } },
              commands: { hi: { content: "Greet." } },
            },
          ],
          { metadata: { pluginRoot: "./all" } },
        ),
        ...skill("a", "all/kit/skills"),
      },
      KIT,
      ["command:hi", "hook:kit", "mcp-server:db", "skill:a"],
    ],
    ["hooks that a manifest wraps", kit({ hooks: { hooks: events("x") } }), KIT, ["hook:kit"]],
    [
      "a command beside a skill at the root",
      { ...kit(), "SKILL.md": markdown("a"), "commands/x.md": command(), "references/agents/y.md": markdown("y") },
      KIT,
      ["command:x", "skill:a"],
    ],
    [
      "by the first kind folder",
      { "commands/agents/spawn.md": command(), "agents/rules/r.md": markdown("r") },
      ALL,
      ["agent:r", "command:agents/spawn"],
    ],
    [
      "commands among a host's",
      { ".claude/commands/agents/spawn.md": command(), ".gemini/commands/agents/x.toml": 'prompt = "Go."\n' },
      ALL,
      ["command:agents/spawn", "command:agents/x"],
    ],
    [
      "an OpenCode config",
      {
        "agent/r.md": "---\ndescription: Reviews.\nmode: subagent\n---\nReview.\n",
        "command/x.md": command(),
        "agent/notes.md": "Notes.\n",
      },
      ALL,
      ["agent:r", "command:x"],
    ],
    [
      "a Gemini extension",
      {
        ...kit({ contextFileName: "docs/about.md", mcpServers: { db: { command: "db" } } }, "gemini-extension.json"),
        "docs/about.md": "About.\n",
        "commands/x.toml": 'prompt = "Go."\n',
        ...OWN,
        "GEMINI.md": "Ours.\n",
        ".mcp.json": servers("dev"),
      },
      KIT,
      ["command:x", "mcp-server:db", "memory:about"],
    ],
    [
      "a Codex plugin",
      {
        ...kit({ skills: "./s/" }, ".codex-plugin/plugin.json"),
        ...skill("a", "s"),
        ".mcp.json": servers("db"),
        ...OWN,
      },
      KIT,
      ["mcp-server:db", "skill:a"],
    ],
    [
      "a Cursor plugin",
      {
        ...kit({}, ".cursor-plugin/plugin.json"),
        "rules/r.mdc": "---\nalwaysApply: true\n---\nBe brief.\n",
        "mcp.json": servers("db"),
        ...OWN,
      },
      KIT,
      ["mcp-server:db", "rule:r"],
    ],
    [
      "a Copilot plugin",
      {
        ...kit({}, ".github/plugin/plugin.json"),
        "agents/r.agent.md": markdown("r"),
        ".github/agents/own.agent.md": markdown("own"),
      },
      KIT,
      ["agent:r"],
    ],
    [
      "an Agent Plugin",
      {
        ...kit({ $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json" }, "plugin.json"),
        ...skill("a"),
        "mcp.json": json({ mcpServers: { db: { type: "streamable-http", url: "https://db.example/mcp" } } }),
        ".mcp.json": servers("dev"),
        "agents/r.md": markdown("r"),
      },
      KIT,
      ["mcp-server:db", "skill:a"],
    ],
    [
      "an apm package",
      {
        "apm.yml":
          "\uFEFFname: kit\r\nversion: 1.0.0\r\ndependencies:\r\n  mcp:\r\n    - { name: db, registry: false, transport: stdio, command: db }\r\n",
        ...skill("a", ".apm/skills"),
        ".apm/prompts/x.prompt.md": command(),
        ".apm/instructions/r.instructions.md": '---\napplyTo: "*.go"\n---\nUse gofmt.\n',
        ".apm/agents/g.agent.md": markdown("g"),
        ".github/prompts/x.prompt.md": command(),
        "AGENTS.md": "Compiled.\n",
      },
      KIT,
      ["agent:g", "command:x", "mcp-server:db", "rule:r", "skill:a"],
    ],
  ])("%s", async (_, files, options, expected) => {
    const { names, run } = open(files);
    expect(await names(options)).toEqual(expected);
    expect((await run({ ...options, dryRun: true })).results.filter(({ status }) => status === "refused")).toEqual([]);
  });

  it("is the same for a declared package, and what was installed stays", async () => {
    const { box, source, run } = open({ ...kit(), ...OWN });
    await run(ALL);
    box.pack(skill("a"));
    expect(await update({ ...box.context, allowExec: true })).toMatchObject({ ok: true });
    expect([".claude/skills/a/SKILL.md", ".claude/commands/release.md"].map(box.exists)).toEqual([true, true]);
    expect(await check(box.context)).toMatchObject({ ok: true });

    const other = sandbox();
    other.write({ "dotpack.yaml": `version: 2\nhosts: [claude-code]\npackages:\n  - source: ${source}\n` });
    expect((await install(other.context)).results.map(({ name }) => name)).toEqual(["a"]);
  });

  it("a command takes its name and keys from the manifest, also in a fresh checkout", async () => {
    const commands = {
      about: { source: "./docs/info.md", argumentHint: "[topic]" },
      hi: { content: "Greet.", description: "Greets." },
    };
    const { box, run } = open({ ...kit({ commands }), "docs/info.md": command("Explain.") });
    await run(KIT);
    expect(box.read(".claude/commands/about.md")).toMatch(/argument-hint: "\[topic\]"[\s\S]*Explain\./);
    rmSync(join(box.project, ".claude"), { recursive: true });
    await install(box.context);
    expect(box.read(".claude/commands/hi.md")).toMatch(/description: Greets\.[\s\S]*Greet\./);
  });

  it("an Agent Plugin's server finds the file that it names from the plugin's folder", async () => {
    const manifest = kit({ $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json" }, "plugin.json");
    const mcp = json({ mcpServers: { db: { type: "stdio", command: "node", args: ["main.mjs", "serve"] } } });
    const { box, run } = open({ ...manifest, "mcp.json": mcp, "main.mjs": "console.log(process.argv[2]);" });
    await run(KIT);
    const { command, args } = JSON.parse(box.read(".mcp.json")).mcpServers.db;
    expect(execFileSync(command, args, { cwd: box.project, env: box.env, encoding: "utf8" })).toBe("serve\n");
  });

  it("events at the top level are installed, and fail validation", async () => {
    const { box, source, run } = open({ ...kit(), "hooks/hooks.json": json(events("bare")) });
    await run(KIT);
    expect(box.read(".claude/settings.json")).toContain("echo bare");
    expect(await validate({ ...box.context, paths: [source] })).toMatchObject({ ok: false });
  });

  it("an extension's context goes only to its own host where the plugin is packaged for others too", async () => {
    const { box, run } = open({
      ...kit(),
      ...kit({}, "gemini-extension.json"),
      ...skill("a"),
      "GEMINI.md": "Context.\n",
    });
    expect(await run(KIT)).toMatchObject({ ok: true });
    expect(["CLAUDE.md", "AGENTS.md"].map(box.exists)).toEqual([false, false]);
    expect(await check(box.context)).toMatchObject({ ok: true });
    await run({ only: ["memory:source"] });
    expect(await install(box.context)).toMatchObject({ ok: true });
    expect(box.read("CLAUDE.md")).toContain("Context.");
  });
});

describe("what is reported", () => {
  it("names what is not carried once, for the chosen plugin alone", async () => {
    const { run } = open({
      ...marketplace([
        { name: "kit", source: "./kit", category: "x" },
        { name: "lsp", source: "./lsp", strict: false, lspServers: { go: {} } },
      ]),
      ...kit(
        { version: "1.0.0", outputStyles: "./styles", experimental: { monitors: [{}] }, odd: 1 },
        "kit/.claude-plugin/plugin.json",
      ),
      ...{
        ...skill("a", "kit/skills"),
        ...skill("b", "kit/skills"),
        "kit/bin/x": "x",
        "kit/settings.json": "{}",
        "lsp/README.md": "Go.",
      },
    });
    const said = async (options) =>
      (await run({ ...options, dryRun: true })).diagnostics
        .filter(({ rule }) => rule === "uncarried")
        .map(({ message }) => message);
    expect(await said(KIT)).toEqual([
      expect.stringMatching(/outputStyles.*monitors.*settings\.json.*\(bin\).*"odd"\.$/),
    ]);
    expect(await said(ALL)).toContainEqual(expect.stringMatching(/plugin lsp .*lspServers/));
    await expect(run({ only: ["plugin:lsp"] })).rejects.toThrow(/only language servers/);
  });

  it.each([
    [kit({ excludeTools: ["run_shell_command"] }, "gemini-extension.json")],
    [
      {
        ...kit({}, "gemini-extension.json"),
        "policies/p.toml": '[[rule]]\ntoolName = "write_file"\ndecision = "deny"\npriority = 9\n',
      },
    ],
    [{ ...kit({}, "gemini-extension.json"), "policies/p.toml": "[[rule" }],
  ])("an extension's limit is never a mere note", async (files) => {
    const { run } = open({ ...files, ...skill("a") });
    const { results } = await run({ ...KIT, hosts: ["codex"], dryRun: true });
    expect(results).toMatchObject([{ status: "refused", needs: "lossy" }]);
  });

  it("a limit on the extension's own server goes into that server", async () => {
    const { box, run } = open({
      ...kit({ mcpServers: { db: { command: "db" } }, excludeTools: ["mcp_db_drop"] }, "gemini-extension.json"),
      ...skill("a"),
    });
    expect(await run({ ...KIT, hosts: ["codex", "gemini"] })).toMatchObject({ ok: true });
    expect(box.read(".codex/config.toml")).toMatch(/disabled_tools = \[ ?"drop"/);
    expect(JSON.parse(box.read(".gemini/settings.json")).mcpServers.db.excludeTools).toEqual(["drop"]);
  });
});

describe("mirrors", () => {
  const own = { ...skill("a", "skills", "The own text.\n"), "skills/a/notes.md": "Notes.\n" };
  it.each([
    ["a copy for another host", { ...kit(), ...skill("a", "plugins/codex/skills", "For Codex.\n") }],
    [
      "a plugin for another host",
      { ...kit(), ...kit({ name: "other" }, "p/.codex-plugin/plugin.json"), ...skill("a", "p/skills", "For Codex.\n") },
    ],
    [
      "copies in hosts' folders",
      {
        ...skill("a", ".claude/skills", "Else.\n"),
        ...skill("a", ".kiro/skills"),
        ...skill("a", "dist/windsurf/skills"),
      },
    ],
    [
      "links, one of which leads nowhere",
      {
        ".agents/skills": { link: "../skills" },
        ".codex/skills/a": { link: "../../gone/a" },
        ".cursor/skills/a/SKILL.md": { link: "gone" },
      },
    ],
    [
      "link files",
      {
        ".gemini/skills/a/SKILL.md": "../../../skills/a/SKILL.md",
        ".codex/skills/a": "../../skills/a",
        ".pi/skills/a/SKILL.md": "../../../gone/a/SKILL.md",
      },
    ],
  ])("%s", async (_, files) => {
    const { box, run, listed } = open({ ...own, ...files });
    expect(await listed()).toMatchObject([{ name: "a", path: "skills/a/SKILL.md" }]);
    for (const options of [{ only: ["a"] }, ALL])
      expect(await run(options)).toMatchObject({ ok: true, results: [{ name: "a" }] });
    expect(box.read(".claude/skills/a/SKILL.md")).toContain("The own text.");
    expect(box.read(".claude/skills/a/notes.md")).toBe("Notes.\n");
  });

  it("a resource that is brought along is the original", async () => {
    const { box, run } = open({
      ...kit(),
      "commands/x.md": command("Use the agent `kit:r`."),
      "agents/r.md": markdown("r", "", "The own text.\n"),
      ".cursor/agents/r.md": markdown("r", "", "Something else.\n"),
    });
    await run({ only: ["x"] });
    expect(box.read(".claude/agents/r.md")).toContain("The own text.");
  });

  it("a link file among a skill's files becomes the file", async () => {
    const { box, run } = open({
      ...own,
      "skills/a/scripts": "../../shared",
      "skills/a/path.txt": "notes.md",
      "shared/x.sh": "true\n",
    });
    await run(ALL);
    expect(["scripts/x.sh", "path.txt"].map((path) => box.read(`.claude/skills/a/${path}`))).toEqual([
      "true\n",
      "notes.md",
    ]);
  });

  it("one server in two hosts' files is one", async () => {
    const { run, listed } = open({
      ".mcp.json": servers("db"),
      "opencode.json": json({ mcp: { db: { type: "local", command: ["db"], enabled: true } } }),
    });
    expect(await listed()).toMatchObject([{ name: "db", path: ".mcp.json", copies: ["opencode.json"] }]);
    expect(await run({ ...ALL, hosts: ["claude", "opencode"] })).toMatchObject({ ok: true });
  });

  it("two plugins' different skills of one name are refused", async () => {
    const { run } = open({
      ...marketplace(["one", "codex"].map((name) => ({ name, source: `./${name}` }))),
      ...{
        ...skill("a", "one/skills", "One.\n"),
        ...skill("a", "codex/skills", "Two.\n"),
        ...skill("b", "one/skills"),
      },
    });
    const { results } = await run(ALL);
    expect(results.filter(({ name }) => name === "a").map(({ status }) => status)).toEqual(["refused", "refused"]);
  });
});
