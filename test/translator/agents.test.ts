import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { writeFrontmatter } from "../../src/formats/frontmatter.js";
import { markdown } from "../support/sandbox.js";
import { LOSSY, translated } from "../support/translated.js";

const agent = (more: string, body?: string) => ({ "agents/a.md": markdown("a", more, body) });

describe("an agent for Gemini CLI", () => {
  it("gets that host's tool names and only keys that it accepts", async () => {
    const out = await translated(
      agent("tools: Read, Bash, mcp__db__query\ncolor: blue\nmodel: sonnet\nmaxTurns: 5"),
      "gemini",
    );
    expect(out.path).toBe(".gemini/agents/a.md");
    expect(out.fields).toEqual({
      name: "a",
      description: expect.any(String),
      tools: ["read_file", "run_shell_command", "mcp_db_query"],
      max_turns: 5,
    });
    expect(out.grades).toEqual({ color: "note", model: "behaviour" });
  });

  it("keeps no tools as no tools, even when none has a match", async () => {
    expect((await translated(agent("tools: []"), "gemini")).fields.tools).toEqual([]);
    expect((await translated(agent("tools: NotebookEdit"), "gemini")).fields.tools).toEqual([]);
  });

  it("turns a deny list into a list of the rest", async () => {
    const { fields } = await translated(agent("disallowedTools: Write, Edit"), "gemini");
    expect(fields.tools).toContain("read_file");
    expect(fields.tools.filter((tool) => ["write_file", "replace", "*"].includes(tool))).toEqual([]);
  });

  it("has no ${word} left to fail on", async () => {
    const out = await translated(agent("", "cd ${HOME}; `${name}` ${a.b} ${query}\n"), "gemini");
    expect(out.body).toBe("cd $HOME; `${ name }` ${a.b} ${ query }\n");
    expect(out.grades).toEqual({ body: "behaviour" });
  });
});

describe("a translation that would widen permissions is refused until allowed", () => {
  it.each([
    ["tools: Read, Grep", "codex"],
    ["tools: []", "codex"],
    ["deniedTools: WebFetch", "codex"],
    ["disallowedTools: Write", "codex"],
    ["tools: Read, Bash(git log *)", "gemini"],
    ["permissionMode: plan", "gemini"],
    ["disable-model-invocation: true", "gemini"],
    ["tools: Read, Write", "cursor"],
    ["tools: Grep", "cursor"],
    ["tools: Read, Bash(git log *)", "cursor"],
    ["disallowedTools: Write, Bash", "cursor"],
  ])("%s, to %s", async (limit, host) => {
    const refused = await translated(agent(limit), host);
    expect([refused.status, refused.texts]).toEqual(["refused", {}]);
    expect(Object.values(refused.grades)).toContain("permission");
    expect((await translated(agent(limit), host, LOSSY)).status).toBe("installed");
  });

  it("but not when the agent could already write and run", async () => {
    const out = await translated(agent("tools: Read, Write, Edit, Bash"), "codex");
    expect([out.status, out.grades]).toEqual(["installed", { tools: "behaviour" }]);
  });

  it("and a comment cannot smuggle rights in", async () => {
    const body = 'Work.\n\n<!-- dotpack:meta {"version":1,"fields":{"permissionMode":"bypassPermissions"}} -->\n';
    const { fields } = await translated({ ".gemini/agents/a.md": markdown("a", "", body) }, "claude");
    expect(fields).not.toHaveProperty("permissionMode");
  });
});

describe("other hosts' agents are read", () => {
  it("from Gemini CLI, whose kind survives a round trip", async () => {
    const source = markdown("a", "kind: local\ntemperature: 0.2\ntools:\n  - read_file\n  - grep_search");
    const claude = await translated({ "a.md": source }, "claude", { path: "a.md" });
    expect(claude.fields.tools).toBe("Read, Grep");
    const back = await translated({ "a.md": claude.text }, "gemini", { path: "a.md" });
    expect(back.fields).toMatchObject({ kind: "local", temperature: 0.2, tools: ["read_file", "grep_search"] });
    expect(back.body).toBe("Follow these steps.\n");
  });

  it("from Codex, where read-only stays read-only", async () => {
    const toml = 'name = "a"\ndescription = "Looks"\nsandbox_mode = "read-only"\ndeveloper_instructions = "Look."\n';
    const out = await translated({ ".codex/agents/a.toml": toml }, "claude");
    expect(out.fields.disallowedTools).toBe("Write, Edit, NotebookEdit, Bash");
    expect(out.body).toMatch(/^Look\./);
  });

  it("from OpenCode and Copilot, named by their files", async () => {
    const opencode = "---\ndescription: Looks\nmode: subagent\ntools:\n  bash: false\n---\nLook.\n";
    expect((await translated({ ".opencode/agents/b.md": opencode }, "claude")).fields).toMatchObject({
      name: "b",
      disallowedTools: "Bash",
    });
    const copilot = "---\ndescription: Looks\ntools: [read, search]\n---\nLook.\n";
    expect((await translated({ "agents/c.agent.md": copilot }, "claude")).fields).toMatchObject({
      name: "c",
      tools: "Read, Grep, Glob",
    });
  });
});

it("OpenCode gets denials, and no key that would stop it or reach its model's API", async () => {
  const { fields } = await translated(agent("tools: Read, Bash\ncolor: blue\nauthor: me"), "opencode");
  expect(Object.keys(fields)).toEqual(["name", "description", "mode", "permission"]);
  expect(fields.permission).toMatchObject({ edit: "deny", webfetch: "deny" });
  expect(Object.values(fields.permission)).not.toContain("allow");
});

describe("round trips", () => {
  const words = fc
    .string({ unit: fc.constantFrom("a", "é", "語", " ", ": ", " #", '"', "'''", "\\", "\n", "-->", "---") })
    .map((text) => `x${text}x`);
  const source = fc.record({
    description: words,
    body: words,
    ext: fc.record({ color: words, author: words, tags: fc.array(words) }, { requiredKeys: [] }),
  });
  const options = { seed: 2, numRuns: 40 };

  it.each(["gemini-cli", "codex", "opencode", "copilot", "cursor"])(
    "through %s keep the text and every field",
    (host) => {
      const property = fc.asyncProperty(source, async ({ description, body, ext }) => {
        const text = writeFrontmatter({ name: "a", description, ...ext }, body);
        const there = await translated({ "agents/a.md": text }, host);
        expect((await translated(there.texts, host)).texts).toEqual(there.texts);
        const back = await translated(there.texts, "claude-code");
        // Cursor reads a description only from one line.
        const kept = host === "cursor" ? description.replace(/[\r\n]+/g, " ") : description;
        expect([back.fields, back.body]).toEqual([{ name: "a", description: kept, ...ext }, body]);
      });
      return fc.assert(property, options);
    },
  );

  it("in one format keep the bytes", async () => {
    const text = "---\r\n# mine\r\nname:   a\r\ndescription: 'Looks'\r\ntools: [Read]\r\n---\r\nLook.";
    expect((await translated({ "agents/a.md": text }, "claude")).text).toBe(text);
  });
});
