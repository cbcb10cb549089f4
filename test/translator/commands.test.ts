import { describe, expect, it } from "vitest";
import { translated } from "../support/translated.js";

const claude = (body: string, fields = "description: Does it") => ({
  "commands/git/fix.md": `---\n${fields}\n---\n${body}`,
});
const gemini = (prompt: string) => ({ "commands/git/fix.toml": `prompt = ${JSON.stringify(prompt)}\n` });

describe("placeholders take the host's spelling", () => {
  it.each([
    [
      "gemini",
      "Fix $ARGUMENTS in @src/a.ts: !`git diff $ARGUMENTS`",
      "Fix {{args}} in @{src/a.ts}: !{git diff {{args}}}",
    ],
    ["opencode", "From $0 to $1, or $ARGUMENTS[2]", "From $1 to $2, or $3\n<!-- further arguments: $4 -->\n"],
    ["gemini", "Issue $0", "Issue {{args}}"],
    ["gemini", "From $0 to $1", "From <argument 1> to <argument 2>"],
    ["gemini", "Ask @octocat or a@b.io for $1.50", "Ask @octocat or a@b.io for $1.50"],
  ])("for %s: %s", async (host, body, expected) => {
    const out = await translated(claude(body), host);
    expect(out.fields.prompt ?? out.body).toBe(expected);
    expect(out.path).toMatch(/commands\/git\/fix\.(md|toml)$/);
  });

  it("from Gemini CLI and OpenCode, as commands that the model cannot invoke", async () => {
    const out = await translated(gemini("See @{a.md} and:!{ls {a,b} {{args}}}"), "claude");
    expect([out.body, out.fields]).toEqual([
      "See @a.md and: !`ls {a,b} $ARGUMENTS`",
      { "disable-model-invocation": true },
    ]);
    expect((await translated({ ".opencode/commands/a.md": "Use $1 and $2" }, "claude")).body).toBe("Use $0 and $1");
  });

  it("OpenCode's last position takes all further arguments", async () => {
    const from = (body: string) => translated({ ".opencode/commands/a.md": body }, "claude");
    expect((await from("Find $1")).body).toBe("Find $ARGUMENTS");
    expect((await from("Move $1 to $2")).grades.arguments).toBe("behaviour");
    const back = await from((await translated(claude("Move $0 to $1\n"), "opencode")).text);
    expect([back.body, back.grades]).toEqual(["Move $0 to $1\n", {}]);
  });

  it("named arguments become positions", async () => {
    expect((await translated(claude("Greet $who at $HOME", "arguments: [who]"), "opencode")).body).toBe(
      "Greet $1 at $HOME\n<!-- further arguments: $2 -->\n",
    );
  });
});

describe("text never becomes a shell command", () => {
  it.each([
    [claude("Write !{rm x} or @{y}"), "gemini", "Write ! {rm x} or @ {y}"],
    [gemini("Write !`rm x`"), "claude", "Write ! `rm x`"],
    [claude("Mind the glued!`rm x`"), "opencode", "Mind the glued! `rm x`"],
  ])("%#", async (files, host, expected) => {
    const out = await translated(files, host);
    expect([out.fields.prompt ?? out.body, out.grades.body]).toEqual([expected, "behaviour"]);
  });
});

it("becomes an explicit-only skill where a host has no commands", async () => {
  const { texts, grades } = await translated(claude("Fix $ARGUMENTS"), "codex");
  expect(texts[".codex/skills/git-fix/agents/openai.yaml"]).toContain("allow_implicit_invocation: false");
  expect(texts[".codex/skills/git-fix/SKILL.md"]).toMatch(/^---\nname: git-fix\n[\s\S]*Fix \$ARGUMENTS\nAbove, /);
  expect(grades.body).toBe("behaviour");
});

it.each(["codex", "copilot", "cursor", "antigravity"])(
  "tells %s's model what the arguments are, and converts back",
  async (host) => {
    const body = "Move $0 to $1 for \\$5: $ARGUMENTS\n";
    const { texts } = await translated(claude(body), host);
    expect(Object.values(texts).join()).toContain(
      "Above, $ARGUMENTS stands for what the user typed with this command. $0 stands for word 1 of what",
    );
    const back = Object.values((await translated(texts, "claude")).texts).join();
    expect([back.includes(body), back.includes("Above")]).toEqual([true, false]);
    expect(JSON.stringify((await translated(texts, "gemini")).texts)).not.toContain("Above");
  },
);

it("keeps allowed-tools in the file, and drops another vendor's model", async () => {
  const out = await translated(claude("Go", "allowed-tools: Bash(git *)\nmodel: sonnet"), "gemini");
  expect(out.fields).toEqual({ "allowed-tools": "Bash(git *)", prompt: "Go" });
  expect(out.grades).toEqual({ "allowed-tools": "behaviour", model: "behaviour" });
});

it("refuses to drop a prompt file's list of tools", async () => {
  expect((await translated({ "a.prompt.md": "---\ntools: [read]\n---\nLook" }, "claude")).status).toBe("refused");
});

it.each([
  [{ ".gemini/commands/a.toml": 'prompt = "!{grep {{args}} .}"' }, "behaviour", /without quoting/],
  [{ ".opencode/commands/a.md": "---\nagent: plan\n---\nLook.\n" }, "permission", /"agent"/],
])("reports what changes meaning on the way to Claude Code: %j", async (files, grade, message) => {
  expect((await translated(files, "claude")).losses).toMatchObject([
    { grade, message: expect.stringMatching(message) },
  ]);
});
