import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readFrontmatter, writeFrontmatter } from "../../src/formats/frontmatter.js";
import { convert } from "../../src/index.js";
import { markdown, openSandbox, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const CLAUDE = {
  "CLAUDE.md": "See .claude/rules/db/sql.md, .claude/skills/a/notes.md and .claude/skills/ab.\n",
  "apps/web/CLAUDE.md": "Web only.\n",
  ".claude/rules/db/sql.md": "Use indexes.\n",
  ".claude/commands/git/fix.md": "Fix $ARGUMENTS\n",
  ".claude/skills/a/SKILL.md": markdown(
    "a",
    "license: MIT\ncompatibility: git\nmetadata:\n  by: us\nallowed-tools: Read",
  ),
  ".claude/skills/a/notes.md": "Notes\n",
  ".claude/agents/b.md": markdown("b"),
  ".claude/hooks/check.sh": { executable: "#!/bin/sh\n" },
  ".claude/settings.json":
    '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"\\"$CLAUDE_PROJECT_DIR\\"/.claude/hooks/check.sh"}]}]}}',
  ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
};

const added = (before, after) => Object.keys(after).filter((path) => !(path in before) && !path.endsWith("/"));

it("takes every kind, keeps subfolders, leaves the source alone and updates mentions", async () => {
  const box = sandbox();
  const before = snapshot(box.write(CLAUDE));
  const options = { ...box.context, from: "claude", to: "gemini", allowExec: true };
  expect((await convert(options)).ok).toBe(true);
  const after = snapshot(box.project);
  expect(after).toMatchObject(before);
  expect(added(before, after)).toEqual([
    ".agents/skills/a/SKILL.md",
    ".agents/skills/a/notes.md",
    ".gemini/agents/b.md",
    ".gemini/commands/git/fix.toml",
    ".gemini/dotpack/hooks/project/.claude/hooks/check.sh",
    ".gemini/dotpack/hooks/project/.gitattributes",
    expect.stringMatching(/project\/\w+-\w+\.settings$/),
    ".gemini/dotpack/hooks/project/dotpack-hook.cjs",
    ".gemini/settings.json",
    "GEMINI.md",
    "apps/web/GEMINI.md",
  ]);
  expect(after[".agents/skills/a/SKILL.md"]).toBe(CLAUDE[".claude/skills/a/SKILL.md"]);
  expect(after["GEMINI.md"]).toContain("See GEMINI.md, .agents/skills/a/notes.md and .claude/skills/ab.");
  expect((await convert(options)).results.filter(({ status }) => status !== "unchanged")).toEqual([]);
});

it("keeps how each Cursor rule activates, and migrates .cursorrules", async () => {
  const box = sandbox();
  const rule = (fields) => `---\n${fields}\n---\nText\n`;
  const before = snapshot(
    box.write({
      ".cursorrules": "Old\n",
      ".cursor/rules/always.mdc": rule("alwaysApply: true"),
      ".cursor/rules/scoped.mdc": rule("globs: *.ts"),
      ".cursor/rules/asked.mdc": rule("description: When asked"),
      ".cursor/rules/manual.mdc": rule("alwaysApply: false"),
    }),
  );
  await convert({ ...box.context, from: "cursor", to: "claude" });
  const written = added(before, snapshot(box.project)).map((path) => [path, readFrontmatter(box.read(path)).fields]);
  expect(Object.fromEntries(written)).toEqual({
    ".claude/rules/always.md": {},
    ".claude/rules/cursorrules.md": {},
    ".claude/rules/scoped.md": { paths: ["*.ts"] },
    ".claude/skills/asked/SKILL.md": { name: "asked", description: "When asked" },
    ".claude/skills/manual/SKILL.md": expect.objectContaining({ "disable-model-invocation": true }),
  });
});

it("converts the home with -g, and takes a skill without its hooks as an install does", () => {
  const box = sandbox();
  const hooks = "hooks:\n  Stop:\n    - hooks:\n        - { type: command, command: 'true' }";
  writeTree(box.home, {
    ".claude/CLAUDE.md": "Mine\n",
    ".claude/skills/h/SKILL.md": markdown("h", hooks),
    ".claude.json": CLAUDE[".mcp.json"],
  });
  const { results } = box.run(["convert", "--from", "claude", "--to", "codex", "-g", "--allow-exec", "--json"]).json;
  expect(Object.fromEntries(results.map(({ kind, status }) => [kind, status]))).toEqual({
    memory: "installed",
    skill: "installed",
    "mcp-server": "installed",
  });
  expect(results.find(({ kind }) => kind === "skill").losses).toMatchObject([{ field: "hooks", grade: "behaviour" }]);
  expect([box.read(join(box.home, ".codex/AGENTS.md")), snapshot(box.project)]).toEqual([
    expect.stringContaining("Mine"),
    {},
  ]);
});

describe("the neutral file", () => {
  async function exported(change = (_json) => {}) {
    const [from, to] = [sandbox(), sandbox()];
    await convert({ ...from.context, cwd: from.write(CLAUDE), from: "claude", to: "ir" });
    const json = JSON.parse(from.read("dotpack.ir.json"));
    change(json);
    to.write({ "dotpack.ir.json": JSON.stringify(json) });
    return { to, result: to.run(["convert", "--from", "ir", "--to", "claude", "--allow-exec"]) };
  }
  const skillIn = (json) => json.resources.find(({ kind }) => kind === "skill");

  it("gives back each file's bytes", async () => {
    const { to, result } = await exported();
    expect(result.code).toBe(0);
    for (const path of Object.keys(CLAUDE).filter((one) => /^\.claude\/.*\.md$/.test(one)))
      expect(to.read(path)).toBe(CLAUDE[path]);
    expect(to.read("apps/web/CLAUDE.md")).toContain("Web only.");
  });

  it("follows an edit of its fields", async () => {
    const { to } = await exported((json) => Object.assign(skillIn(json), { content: "Edited\n" }));
    expect(to.read(".claude/skills/a/SKILL.md")).toMatch(/license: MIT[\s\S]*Edited\n$/);
  });

  it.each([
    [(json) => Object.assign(json, { version: 2 }), /format version 2.*\n.*Upgrade/],
    [(json) => Object.assign(skillIn(json).files[0], { path: "../../x" }), /plain relative path/],
    [(json) => Object.assign(json.resources[0].source, { path: "a/../../x/CLAUDE.md" }), /plain relative path/],
  ])("is refused with the cause: %#", async (change, message) => {
    const { to, result } = await exported(change);
    expect([result.code, result.stderr, Object.keys(snapshot(to.project))]).toEqual([
      2,
      expect.stringMatching(message),
      ["dotpack.ir.json"],
    ]);
  });
});

it("from A to B and back keeps every field, or reports its loss", () => {
  const optional = (fields) => fc.record(fields, { requiredKeys: [] });
  const of = fc.constantFrom;
  const resource = fc.oneof(
    fc.tuple(
      of(".claude/agents/a.md"),
      optional({
        tools: of("Read, Bash", "Read, Write, Edit"),
        model: of("opus"),
        color: of("red"),
        maxTurns: of(3),
        effort: of("low"),
      }),
    ),
    fc.tuple(
      of(".claude/skills/a/SKILL.md"),
      optional({
        license: of("MIT"),
        "allowed-tools": of("Read"),
        metadata: of({ a: "b" }),
        "disable-model-invocation": of(true),
      }),
    ),
    fc.tuple(
      of(".claude/commands/a.md"),
      optional({ "argument-hint": of("[x]"), model: of("opus"), "allowed-tools": of("Read"), team: of("core") }),
    ),
    fc.tuple(of(".claude/rules/a.md"), optional({ paths: of(["*.ts"], ["a/**", "b/**"]), team: of("core") })),
  );
  const host = of("gemini-cli", "codex", "opencode", "copilot", "cursor", "antigravity");
  const property = fc.asyncProperty(resource, host, async ([path, own], to) => {
    const box = openSandbox();
    const fields = { ...(/agents|skills/.test(path) && { name: "a" }), description: "Does it", ...own };
    const options = { ...box.context, allowLossy: true };
    box.write({ [path]: writeFrontmatter(fields, "Body\n") });
    const there = await convert({ ...options, from: "claude", to });
    rmSync(join(box.project, ".claude"), { recursive: true });
    const back = await convert({ ...options, from: to, to: "claude" });
    const lost = [...there.results, ...back.results].flatMap(({ losses }) => losses.map(({ field }) => field));
    const returned =
      Object.entries(snapshot(box.project)).find(([one]) => /^\.claude\/.*\.md$/.test(one))?.[1] ??
      box.read(box.exists("CLAUDE.md") ? "CLAUDE.md" : "AGENTS.md");
    expect(returned).toContain("Body");
    const changed = Object.keys(fields).filter(
      (key) => JSON.stringify(readFrontmatter(returned).fields[key]) !== JSON.stringify(fields[key]),
    );
    expect(
      changed.filter((key) => !lost.includes(key === "paths" ? "globs" : key) && !(key === "name" && lost.length > 0)),
    ).toEqual([]);
    box.dispose();
  });
  return fc.assert(property, { seed: 8, numRuns: 120 });
});

it("keeps a subproject's rules to that folder, agents in their subfolders, and servers switched off", async () => {
  const box = sandbox();
  box.write({
    "apps/web/.claude/rules/style.md": "Use tabs.\n",
    ".claude/agents/qa/b.md": markdown("b"),
    ".claude/skills/a/SKILL.md": markdown("a"),
    ".claude/skills/a/notes.md": "Ask .claude/agents/qa/b.md\n",
    ".claude/settings.json": '{"disabledMcpjsonServers":["db"]}',
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
  });
  const options = { ...box.context, from: "claude", allowExec: true };
  await convert({ ...options, to: "cursor", kinds: ["rule"] });
  expect(box.read(".cursor/rules/apps/web/style.mdc")).toMatch(/globs: apps\/web\/\*\*\nalwaysApply: false/);
  await convert({ ...options, to: "codex", kinds: ["agent", "skill", "mcp-server"] });
  expect(box.read(".agents/skills/a/notes.md")).toBe("Ask .codex/agents/qa/b.toml\n");
  expect(box.read(".codex/config.toml")).toContain("enabled = false");
});

describe("a set-up", () => {
  const converted = async (files, from, to) => {
    const box = sandbox();
    box.write(files);
    const { results, settings, diagnostics } = await convert({ ...box.context, from, to, allowExec: true });
    const statuses = Object.fromEntries(results.map(({ name, status }) => [name, status]));
    return {
      box,
      results,
      settings,
      statuses,
      said: diagnostics.map(({ file, message }) => `${file}: ${message}`).join("\n"),
    };
  };

  it("heeds private settings, and says what they hold", async () => {
    const local = JSON.stringify({ disabledMcpjsonServers: ["db"], hooks: {}, permissions: { allow: [] } });
    const files = { ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}', ".claude/settings.local.json": local };
    const { statuses, said } = await converted(files, "claude", "gemini");
    expect([statuses, said]).toEqual([{ db: "refused" }, expect.stringMatching(/local.json: .*hooks, permissions/)]);
  });

  it("turns on nothing that is off, and reads a memory file of another name", async () => {
    const settings = JSON.stringify({
      mcpServers: { a: { command: "a" }, b: { command: "b" } },
      ...{ mcp: { allowed: ["a"] }, skills: { disabled: ["s"] }, tools: { exclude: ["x"] } },
      context: { fileName: "CONTEXT.md" },
    });
    const files = {
      ".gemini/settings.json": settings,
      ".gemini/skills/s/SKILL.md": markdown("s"),
      "CONTEXT.md": "Hi.\n",
    };
    const { box, statuses, settings: limits } = await converted(files, "gemini", "claude");
    expect(statuses).toEqual({ context: "installed", a: "installed", b: "installed", s: "installed" });
    expect(JSON.parse(box.read(".claude/settings.json"))).toEqual({
      disabledMcpjsonServers: ["b"],
      skillOverrides: { s: "off" },
    });
    expect(limits.filter(({ status }) => status === "refused")).toMatchObject([{ name: "tools.exclude: x" }]);
  });

  it("names what it does not carry", async () => {
    const files = { "AGENTS.md": "Hi.\n", "opencode.json": '{"agent":{}}', ".opencode/plugins/a.js": "" };
    expect((await converted(files, "opencode", "gemini")).said).toMatch(/under agent is not.*plugins: /s);
  });

  it("says when the second host loads the original too", async () => {
    const { results } = await converted({ "CLAUDE.md": "Hi.\n", ".claude/rules/a.md": "Tabs.\n" }, "claude", "copilot");
    expect(results.map(({ losses }) => losses.map(({ field }) => field))).toEqual([["borrowed"], ["borrowed"]]);
  });

  it("takes no agent's own folder for a subfolder", async () => {
    const files = { ".agents/agents/a.md": markdown("a"), ".agents/agents/b/agent.md": markdown("b") };
    const { box } = await converted(files, "antigravity", "claude");
    expect(Object.keys(snapshot(join(box.project, ".claude/agents")))).toEqual(["a.md", "b.md"]);
  });

  it("keeps relative links pointing at the same files", async () => {
    const files = {
      ".github/copilot-instructions.md": "[a](../docs/a.md#top) [d](instructions/d.instructions.md) [n](none.md)\n",
      ".github/instructions/d.instructions.md": "[a](../../docs/a.md)\n",
      "docs/a.md": "",
    };
    const { box } = await converted(files, "copilot", "claude");
    expect(box.read("CLAUDE.md")).toContain("[a](docs/a.md#top) [d](.claude/rules/d.md) [n](none.md)");
    expect(box.read(".claude/rules/d.md")).toBe("[a](../../docs/a.md)\n");
  });
});
