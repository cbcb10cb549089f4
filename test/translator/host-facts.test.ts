import { describe, expect, it } from "vitest";
import { install, validate } from "../../src/index.js";
import { markdown, sandbox, writeTree } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const findings = async (files, options = {}) => {
  const box = sandbox();
  return (await validate({ ...box.context, paths: [box.pack(files)], ...options })).diagnostics.map(({ rule }) => rule);
};

describe("Antigravity", () => {
  it.each(["commands/ship.md", ".agents/workflows/ship.md"])("gets %s as an explicit-only skill", async (path) => {
    const out = await translated({ [path]: "---\ndescription: Ships\n---\nShip it.\n" }, "antigravity");
    expect([out.path, out.fields["disable-model-invocation"]]).toEqual([".agent/skills/ship/SKILL.md", true]);
  });

  it("gets a trigger in each rule, its web tools, and word of a body that it cuts", async () => {
    expect((await translated({ ".agents/rules/a.md": "Be brief.\n" }, "antigravity")).fields).toEqual({
      trigger: "always_on",
    });
    const agent = await translated({ "agents/a.md": markdown("a", "tools: WebFetch, WebSearch") }, "antigravity");
    expect(agent.fields.tools).toEqual(["read_url_content", "search_web"]);
    const long = { "skills/a/SKILL.md": markdown("a", "", "Step. ".repeat(4100)) };
    expect((await translated(long, "antigravity")).grades).toEqual({ body: "behaviour" });
  });

  it("gets a long rule with globs as a short one that names its text", async () => {
    const body = "Step. ".repeat(4100);
    const { texts, status } = await translated({ "rules/a.md": `---\npaths: [db/**]\n---\n${body}` }, "antigravity");
    expect([status, texts[".dotpack/rules/a.full.md"]]).toEqual(["installed", body]);
    expect(texts[".agents/rules/a.md"]).toMatch(/trigger: glob.*`\.dotpack\/rules\/a\.full\.md`/s);
  });

  it.each([
    [{ ".gemini/antigravity-ide": null, ".gemini/GEMINI.md": "" }, {}, ["antigravity"]],
    [{}, { ".agents/rules": null }, ["antigravity"]],
    [{ ".gemini/antigravity-cli": null, ".gemini/settings.json": "{}" }, {}, ["gemini-cli", "antigravity"]],
  ])("is told from Gemini CLI by %j and %j", async (home, project, expected) => {
    const box = sandbox();
    writeTree(box.home, home);
    box.write(project);
    const { results } = await install({ ...box.context, source: box.pack({ "skills/a/SKILL.md": markdown("a") }) });
    expect(results.map(({ host }) => host)).toEqual(expected);
  });
});

describe("Cursor", () => {
  it.each([".cursor/agents/a.md", ".cursor/rules/a.mdc"])(
    "gets the folded description of %s on one line",
    async (path) => {
      const { text } = await translated(
        { [path]: "---\nname: a\ndescription: |\n  For SQL\n  work\n---\nGo.\n" },
        "cursor",
      );
      expect(text).toContain("description: For SQL work\n");
    },
  );

  it("reads CLAUDE.md, so a memory for both hosts is written once", async () => {
    const box = sandbox();
    await install({ ...box.context, source: box.pack({ "AGENTS.md": "Advice\n" }), hosts: ["claude-code", "cursor"] });
    expect([box.exists("CLAUDE.md"), box.exists("AGENTS.md")]).toEqual([true, false]);
  });

  it("is told where the project is, for a personal server", async () => {
    const box = sandbox();
    const source = box.pack({ ".mcp.json": '{"mcpServers":{"files":{"command":"serve","args":[".","a.b"]}}}' });
    await install({ ...box.context, source, hosts: ["cursor"], scope: "personal", allowExec: true });
    expect(JSON.parse(box.read(`${box.home}/.cursor/mcp.json`)).mcpServers.files.args).toEqual([
      "${workspaceFolder}",
      "a.b",
    ]);
  });
});

describe("Codex", () => {
  it("takes the shell from an agent that needs none, and refuses one that would lose its way to read", async () => {
    const to = (tools: string) => translated({ "agents/a.md": markdown("a", `tools: ${tools}`) }, "codex");
    expect((await to("Write")).fields.features).toEqual({ shell_tool: false });
    expect((await to("Read, Write")).status).toBe("refused");
  });

  it("loads an agent with any key of its config", async () => {
    const text =
      'name = "a"\ndescription = "Does it"\ndeveloper_instructions = "Go."\ninclude_apps_instructions = false\n';
    expect((await translated({ ".codex/agents/a.toml": text }, "codex")).text).toBe(text);
  });
});

it("Claude Code follows four levels of imports, and Gemini CLI five", async () => {
  const chain = Object.fromEntries(
    [1, 2, 3, 4, 5].map((at) => [`${at}.md`, at < 5 ? `@${at + 1}.md\n` : "Be brief.\n"]),
  );
  expect(await findings({ ...chain, "CLAUDE.md": "@1.md\n" })).toContain("import-too-deep");
  expect(await findings({ ...chain, "GEMINI.md": "@1.md\n" })).not.toContain("import-too-deep");
});
