import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { install, remove } from "../../src/index.js";
import { markdown, openSandbox, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const PACK = {
  "skills/a/SKILL.md": markdown("a"),
  "skills/a/run.sh": { executable: "#!/bin/sh\n" },
  "skills/a/logo.png": Buffer.from([0x89, 0x50, 0, 0xff, 13, 10]),
  "agents/b.md": markdown("b"),
  "agents/README.md": "# Our agents\n",
};

const filesIn = (folder: string) => Object.keys(snapshot(folder)).filter((path) => !path.endsWith("/"));

describe("install", () => {
  it("puts every byte and executable bit where each default host looks", () => {
    const box = sandbox();
    const { code, json } = box.run(["install", box.pack(PACK), "--all", "--json"]);
    expect([code, json.ok, json.results.length]).toEqual([0, true, 6]);
    for (const folder of [".claude/skills/a", ".agents/skills/a"]) {
      expect(snapshot(join(box.project, folder))).toEqual(snapshot(join(box.source, "skills/a")));
    }
    expect(filesIn(box.project).filter((path) => !path.includes("skills"))).toEqual([
      ".claude/agents/b.md",
      ".codex/agents/b.toml",
      ".dotpack/record/.gitignore",
      ".dotpack/record/project.json",
      ".gemini/agents/b.md",
      "dotpack.lock",
      "dotpack.yaml",
    ]);
    expect(box.run(["list", "--json"]).json.resources).toMatchObject([
      { name: "b", state: "ok", source: "../source/agents/b.md" },
      { name: "a", hosts: ["claude-code", "codex", "gemini-cli"] },
    ]);
  });

  it("writes nothing in a dry run", () => {
    const box = sandbox();
    const { json } = box.run(["install", box.pack(PACK), "--all", "--dry-run", "--json"]);
    expect(json.results.map(({ status }) => status)).toEqual(Array(6).fill("installed"));
    expect([snapshot(box.project), snapshot(box.home)]).toEqual([{}, {}]);
  });

  it("follows the hosts' home overrides, and records no absolute path", () => {
    const box = sandbox();
    const env = Object.fromEntries(
      ["CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME"].map((v) => [v, join(box.base, v)]),
    );
    box.run(["install", box.pack(PACK), "--all", "-g", "-a", "claude,agents-cli"], { env });
    expect(filesIn(box.base).filter((path) => /^(?!source).*\.(md|toml)$/.test(path))).toEqual([
      "CLAUDE_CONFIG_DIR/agents/b.md",
      "CLAUDE_CONFIG_DIR/skills/a/SKILL.md",
      "CODEX_HOME/agents/b.toml",
      "GEMINI_CLI_HOME/.agents/skills/a/SKILL.md",
      "GEMINI_CLI_HOME/.gemini/agents/b.md",
      "home/.agents/skills/a/SKILL.md",
    ]);
    expect(box.read(join(box.home, ".dotpack/dotpack.lock"))).not.toContain(box.base);
  });

  it("never overwrites the user's own file without --force, and still serves the other hosts", () => {
    const box = sandbox();
    box.write({ ".claude/agents/b.md": "mine" });
    const args = ["install", box.pack(PACK), "--only", "b", "-a", "claude,codex", "--json"];
    const { code, json } = box.run(args);
    expect([code, json.results.map(({ status }) => status)]).toEqual([1, ["refused", "installed"]]);
    expect(box.read(".claude/agents/b.md")).toBe("mine");
    box.run([...args, "--force"]);
    expect(box.read(".claude/agents/b.md")).toBe(markdown("b"));
  });

  it("skips what a host that the user did not name cannot take", () => {
    const box = sandbox();
    const source = box.pack({ "agents/b.md": markdown("b", "tools: Read") });
    const unnamed = box.run(["install", source, "--json"]);
    expect([unnamed.code, unnamed.json.results.at(-1).status]).toEqual([0, "skipped"]);
    const named = box.run(["install", source, "-a", "codex", "-y", "--json"]);
    expect([named.code, named.json.results.at(-1).status]).toEqual([1, "refused"]);
  });

  it("holds back a skill that declares hooks until --allow-exec", () => {
    const box = sandbox();
    const hooks = "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: echo done";
    const args = ["install", box.pack({ "SKILL.md": markdown("a", hooks) }), "-a", "claude", "-y"];
    expect(box.run(args).stdout).toMatch(/echo done[\s\S]*--allow-exec/);
    expect(snapshot(box.project)).toEqual({});
    expect(box.run([...args, "--allow-exec"]).code).toBe(0);
  });
});

describe("one bad file gives one diagnostic, and the others go on", () => {
  it.each([
    ["unreadable frontmatter", "---\nname: [x\n---\nBody\n", /not valid YAML/],
    ["unclosed frontmatter", "---\nname: x\nBody\n", /never closed/],
    ["an empty body", markdown("x", "", "\n"), /no body/],
    ["an empty file", "", /no body/],
    ["a binary file", Buffer.from([0, 1, 2, 0xff]), /not UTF-8/],
    ["a list for a description", "---\nname: x\ndescription: [a, b]\n---\nBody\n", /must be text/],
  ])("%s", (_, content, message) => {
    const box = sandbox();
    const { code, json } = box.run(["install", box.pack({ ...PACK, "skills/x/SKILL.md": content }), "--all", "--json"]);
    expect(code).toBe(1);
    expect(json.diagnostics).toMatchObject([
      { message: expect.stringMatching(message), hint: expect.stringMatching(/\w/) },
    ]);
    expect([box.exists(".claude/skills/a"), box.exists(".claude/skills/x")]).toEqual([true, false]);
  });

  it("a missing path cannot run", () => {
    const { code, stderr } = sandbox().run(["install", "./nowhere"]);
    expect([code, stderr]).toEqual([2, "error: ./nowhere does not exist.\n  Check the path.\n"]);
  });

  it("the library throws when nothing passes the gate", async () => {
    const box = sandbox();
    const source = box.pack({ "SKILL.md": markdown("a", "license: [x]") });
    await expect(install({ ...box.context, source })).rejects.toMatchObject({
      name: "DotpackError",
      errors: [{ path: "license", message: expect.any(String) }],
    });
  });
});

it("a second install changes nothing, and a removal restores the tree", () => {
  const theirs = [".claude", ".claude/skills", ".agents/skills", ".gemini/agents", ".codex"].map((path) => [
    path,
    null,
  ]);
  const before = fc.subarray([
    ...theirs,
    [".claude/skills/own/SKILL.md", "mine"],
    [".claude/agents/b.md", markdown("b")],
  ]);
  const hosts = fc.subarray(["claude-code", "gemini-cli", "codex", "opencode", "copilot", "cursor"], { minLength: 1 });
  const property = fc.asyncProperty(before, hosts, fc.boolean(), async (files, hosts, isPersonal) => {
    const box = openSandbox();
    try {
      writeTree(isPersonal ? box.home : box.project, Object.fromEntries(files));
      const options = { ...box.context, scope: isPersonal ? "personal" : "project", source: box.pack(PACK), all: true };
      const original = snapshot(box.base);
      expect((await install({ ...options, hosts })).ok).toBe(true);
      const installed = snapshot(box.base);
      expect(installed).not.toEqual(original);
      expect((await install({ ...options, hosts })).results.filter(({ status }) => status !== "unchanged")).toEqual([]);
      expect(snapshot(box.base)).toEqual(installed);
      await remove({ ...box.context, scope: options.scope, all: true });
      expect(snapshot(box.base)).toEqual(original);
    } finally {
      box.dispose();
    }
  });
  return fc.assert(property, { seed: 3, numRuns: 60 });
});
