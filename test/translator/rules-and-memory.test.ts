import { lstatSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install, remove } from "../../src/index.js";
import { sandbox, snapshot } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const mdc = (fields: string) => ({ "rules/sql.mdc": `---\n${fields}\n---\nUse indexes.\n` });

describe("a rule keeps how it activates", () => {
  const scoped = mdc("description: SQL\nglobs: *.sql,db/*.{ts,js}\nalwaysApply: false");

  it("by glob", async () => {
    expect((await translated(scoped, "claude")).fields.paths).toEqual(["*.sql", "db/*.{ts,js}"]);
    expect((await translated(scoped, "copilot")).fields.applyTo).toBe("*.sql,db/*.ts,db/*.js");
    expect((await translated(scoped, "cursor")).text).toBe(scoped["rules/sql.mdc"]);
    const { text } = await translated({ ".claude/rules/a.md": '---\npaths: ["**/*.ts"]\n---\nA\n' }, "cursor");
    expect(text).toBe("---\nglobs: **/*.ts\nalwaysApply: false\n---\nA\n");
  });

  it("even when it is filed under a host that would ignore its globs", async () => {
    expect((await translated({ ".claude/rules/a.md": "---\nglobs: '*.ts'\n---\nA\n" }, "claude")).fields).toEqual({
      paths: ["*.ts"],
    });
  });

  it("always", async () => {
    expect((await translated(mdc("alwaysApply: true"), "claude")).texts).toEqual({
      ".claude/rules/sql.md": "Use indexes.\n",
    });
    expect((await translated({ "a.instructions.md": '---\napplyTo: "**"\n---\nA\n' }, "cursor")).fields).toEqual({
      alwaysApply: true,
    });
    expect((await translated({ ".cursorrules": "Old\n" }, "cursor")).texts).toEqual({
      ".cursor/rules/cursorrules.mdc": "---\nalwaysApply: true\n---\nOld\n",
    });
  });

  it("by description, as a skill", async () => {
    const out = await translated(mdc("description: For SQL\nglobs:\nalwaysApply: false"), "claude");
    expect([out.path, out.fields]).toEqual([".claude/skills/sql/SKILL.md", { name: "sql", description: "For SQL" }]);
  });

  it("by hand, as something that only the user invokes", async () => {
    expect((await translated(mdc("alwaysApply: false"), "claude")).fields["disable-model-invocation"]).toBe(true);
    expect((await translated(mdc("alwaysApply: false"), "gemini")).path).toBe(".gemini/commands/sql.toml");
  });
});

describe("memory is one block in the file that the host really reads", () => {
  it.each([
    ["nothing", {}, "claude,codex,opencode", ["AGENTS.md", "CLAUDE.md"]],
    ["only AGENTS.md", { "AGENTS.md": "Mine\n" }, "claude,codex", ["AGENTS.md"]],
    ["only CLAUDE.md", { "CLAUDE.md": "Mine" }, "claude,opencode", ["CLAUDE.md"]],
    ["only CLAUDE.md, with Codex too", { "CLAUDE.md": "Mine" }, "codex,opencode", ["AGENTS.md"]],
    ["an import", { "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Mine\r\n" }, "claude,codex", ["AGENTS.md"]],
    ["a link", { "CLAUDE.md": { link: "AGENTS.md" }, "AGENTS.md": "Mine\n" }, "claude,codex", ["AGENTS.md"]],
    ["an override", { "AGENTS.override.md": "", "AGENTS.md": "Mine\n" }, "codex", ["AGENTS.override.md"]],
    ["a setting", { ".gemini/settings.json": '{"context":{"fileName":["AGENTS.md"]}}' }, "gemini", ["AGENTS.md"]],
  ])("in a project with %s", async (_, files, hosts, expected) => {
    const box = sandbox();
    const before = snapshot(box.write(files));
    const options = { ...box.context, source: box.pack({ "AGENTS.md": "Shared advice\n" }), hosts: hosts.split(",") };
    await install(options);
    const after = snapshot(box.project);
    const counts = Object.entries(after).map(([path, text]) => [path, text.split("Shared advice").length - 1]);
    expect(counts.filter(([, count]) => count > 0)).toEqual(expected.map((path) => [path, 1]));
    if (typeof files["CLAUDE.md"] === "object")
      expect(lstatSync(join(box.project, "CLAUDE.md")).isSymbolicLink()).toBe(true);
    expect((await install(options)).results.filter(({ status }) => status !== "unchanged")).toEqual([]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it("with its imports inlined, code left alone and mentions guarded", async () => {
    const files = {
      "CLAUDE.md": "@docs/a.md\nSee `@docs/a.md`, @types/node and @gone.md\n",
      "docs/a.md": "A\n@b.md\n",
      "docs/b.md": "B\n",
    };
    const out = await translated(files, "gemini");
    expect(out.text).toContain("A\nB\nSee `@docs/a.md`, `@types/node` and @gone.md\n");
    expect(out.losses.map(({ message }) => message).join()).toMatch(
      /inlined: docs\/a.md, docs\/b.md.*@gone.md is not in.*backticks/,
    );
  });
});
