import { describe, expect, it } from "vitest";
import { markdown } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const skill = (text: string, more = {}) => ({ "skills/a/SKILL.md": text, ...more });

it("copies a skill that loads byte for byte, unknown keys and line ends included", async () => {
  const text = markdown("a", "version: 1.10\n# why\nx-team: [b]").replaceAll("\n", "\r\n");
  for (const host of ["claude", "gemini", "codex"]) expect((await translated(skill(text), host)).text).toBe(text);
});

describe("a repair changes only what it must, and is reported", () => {
  const clean = "---\nname: a\ndescription: Does it\n---\nBody.\n";
  it.each([
    ["a BOM", `\uFEFF${clean}`, clean],
    ["a blank first line", `\n${clean}`, clean],
    ["no name", clean.replace("name: a\n", ""), clean],
    ["a colon", clean.replace("Does it", "Use when: x"), clean.replace("Does it", '"Use when: x"')],
    [
      "no description",
      "---\nname: a\n---\n# T\n\nDoes it\n",
      "---\nname: a\ndescription: Does it\n---\n# T\n\nDoes it\n",
    ],
    [
      "metadata under headings",
      "# SKILL: b\n\n## Description\nDoes it\n\n## Steps\n",
      "---\nname: b\ndescription: Does it\n---\n# SKILL: b\n\n## Description\nDoes it\n\n## Steps\n",
    ],
    ["a repeated key", clean.replace("name: a", "name: z\nname: a"), clean.replace("name: a", "# name: z\nname: a")],
  ])("%s", async (_, text, expected) => {
    const out = await translated(skill(text), "codex");
    expect(out.text).toBe(expected);
    expect(out.report.diagnostics.map(({ rule }) => rule)).toContain("repair");
  });

  it.each([
    ["ui/toolkit", "ui-toolkit"],
    ["../x", "x"],
    ["My Skill", "my-skill"],
    ["..", "a"],
    ["CON", "con-1"],
    ["x".repeat(80), "x".repeat(64)],
  ])("the name %s becomes %s", async (name, slug) => {
    const out = await translated(skill(markdown(name)), "claude");
    expect([out.path, out.fields.name]).toEqual([`.claude/skills/${slug}/SKILL.md`, slug]);
  });

  it("skill.md gets its capitals", async () => {
    expect((await translated({ "a/skill.md": clean }, "claude")).texts).toEqual({ ".claude/skills/a/SKILL.md": clean });
  });
});

describe("an explicit-only skill", () => {
  const explicit = markdown("a", "disable-model-invocation: true");

  it("gets Codex's sidecar, merged with its own, outside the shared folder", async () => {
    const own = "# mine\ninterface:\n  display_name: A\n";
    const { texts } = await translated(skill(explicit, { "skills/a/agents/openai.yaml": own }), "codex");
    expect(texts).toEqual({
      ".codex/skills/a/SKILL.md": explicit,
      ".codex/skills/a/agents/openai.yaml": `${own}policy:\n  allow_implicit_invocation: false\n`,
    });
  });

  it("is recognised by that sidecar alone", async () => {
    const files = skill(markdown("a"), {
      "skills/a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
    });
    expect((await translated(files, "claude", { file: "SKILL.md" })).fields["disable-model-invocation"]).toBe(true);
  });

  it("becomes a command for Gemini CLI", async () => {
    expect((await translated(skill(explicit), "gemini")).path).toBe(".gemini/commands/a.toml");
  });

  it("has its files beside that command, in a folder that the host does not load", async () => {
    const files = skill(explicit, { "skills/a/notes.md": "" });
    const { texts, fields } = await translated(files, "gemini", { file: ".toml" });
    expect(Object.keys(texts)).toEqual([".gemini/commands/a.toml", ".gemini/dotpack/skills/a/notes.md"]);
    expect(fields.prompt).toContain("`.gemini/dotpack/skills/a`");
  });
});

it("keeps allowed-tools in the file, and says that the host will ask as usual", async () => {
  const out = await translated(skill(markdown("a", "allowed-tools: Bash(git *) Read")), "gemini");
  expect([out.fields["allowed-tools"], out.resource.allowedTools]).toEqual(["Bash(git *) Read", "Bash(git *) Read"]);
  expect(out.grades).toEqual({ "allowed-tools": "behaviour" });
});

it("refuses a name that the host would not load, and says how to rename it", async () => {
  const out = await translated({ "café/SKILL.md": markdown("café") }, "copilot");
  expect([out.status, out.reason]).toEqual(["refused", expect.stringContaining("--as")]);
});

it("says where a body's shell commands would run unasked", async () => {
  const out = await translated({ "a/SKILL.md": markdown("a", "", "Now: !`date`\n") }, "opencode");
  expect(out.losses.map(({ message }) => message).join()).toContain("without asking");
});
