import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { install } from "../../src/index.js";
import { markdown, sandbox } from "../support/sandbox.js";

const namesOf = ({ results }) => [...new Set(results.map(({ name }) => name))];

it("takes a skill's folder for that one skill, and a collection with a skill at its root for several", async () => {
  const box = sandbox();
  const options = { ...box.context, dryRun: true, hosts: ["claude"] };
  const source = box.pack({ "SKILL.md": markdown("outer"), "parts/inner/SKILL.md": markdown("inner") });
  expect(namesOf(await install({ ...options, source }))).toEqual(["outer"]);
  box.pack({ "skills/b/SKILL.md": markdown("b") });
  await expect(install({ ...options, source })).rejects.toThrow(/3 resources/);
});

it("takes --only with a path as a message prints it", () => {
  const box = sandbox();
  box.write({ "pack/skills/a/SKILL.md": markdown("a"), "pack/skills/b/SKILL.md": markdown("b") });
  for (const path of ["pack/skills/a", "pack/skills/a/SKILL.md", "skills/a/"]) {
    expect(namesOf(box.run(["install", "pack", "--only", path, "--dry-run", "--json"]).json)).toEqual(["a"]);
  }
});

it("says that --kind is why nothing was found", async () => {
  const box = sandbox();
  const source = box.pack({ "SKILL.md": markdown("a") });
  await expect(install({ ...box.context, source, kinds: ["agent"] })).rejects.toThrow(/No agent was found/);
});

it("keeps a default host that an earlier install served only through a shared folder", async () => {
  const box = sandbox();
  const source = box.pack({ "skills/a/SKILL.md": markdown("a"), "skills/b/SKILL.md": markdown("b") });
  await install({ ...box.context, source, only: ["a"] });
  box.write({ ".gemini": null });
  const { results } = await install({ ...box.context, source, only: ["b"] });
  expect(results.map(({ host }) => host)).toEqual(["claude-code", "gemini-cli", "codex"]);
});

it("gives hints that act on the scope in use", () => {
  const box = sandbox();
  box.run(["install", box.pack({ "SKILL.md": markdown("a") }), "-g", "-a", "claude"]);
  rmSync(join(box.home, ".claude/skills/a/SKILL.md"));
  for (const command of ["check", "doctor", "update"]) {
    expect(box.run([command, "-g"]).stdout).toContain("dotpack install -g restores");
  }
});

it("says that a file stays when it was there before the install", () => {
  const box = sandbox();
  box.write({ ".claude/skills/a/SKILL.md": markdown("a") });
  box.run(["install", box.pack({ "a/SKILL.md": markdown("a") })]);
  expect(box.run(["remove", "a"]).stdout).toContain("were there before the install, so they stay");
  expect(box.read(".claude/skills/a/SKILL.md")).toBe(markdown("a"));
});
