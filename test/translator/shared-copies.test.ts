import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor, install, list, remove, update } from "../../src/index.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const FIVE = "claude-code,gemini-cli,codex,opencode,copilot";
const skill = (more = "") => ({ "skills/a/SKILL.md": markdown("a", more), "skills/a/notes.md": "Notes.\n" });
const EXPLICIT = skill("disable-model-invocation: true");

const foldersIn = (root: string) =>
  Object.keys(snapshot(root))
    .flatMap((path) => /^(?!\.dotpack)(.*)\/a\/SKILL\.md$/.exec(path)?.[1] ?? [])
    .sort();

async function installed(files, hosts: string, options = {}, box = sandbox()) {
  const { results } = await install({ ...box.context, source: box.pack(files), all: true, hosts, ...options });
  const refused = results.filter(({ status }) => status !== "installed").map(({ host }) => host);
  return { ...box, refused, folders: () => foldersIn(options.global ? box.home : box.project) };
}

describe("a skill takes the fewest folders that reach its hosts", () => {
  it.each([
    [FIVE, [".agents/skills", ".claude/skills"]],
    [`${FIVE},cursor,antigravity,cline`, [".agents/skills", ".claude/skills"]],
    ["claude-code,opencode,copilot,cursor", [".claude/skills"]],
    ["opencode,copilot,cursor", [".agents/skills"]],
    ["warp,cursor", [".agents/skills"]],
    ["copilot,windsurf", [".github/skills", ".windsurf/skills"]],
    ["opencode", [".opencode/skills"]],
  ])("%s", async (hosts, folders) => {
    const box = await installed(skill(), hosts);
    expect([box.refused, box.folders()]).toEqual([[], folders]);
  });

  it.each([
    [FIVE, undefined, [".agents/skills", ".claude/skills"]],
    ["claude-code,opencode,copilot", undefined, [".claude/skills", ".copilot/skills"]],
    ["codex,antigravity", undefined, [".agents/skills", ".gemini/config/skills"]],
    ["codex,copilot", "COPILOT_HOME", [".agents/skills", "moved/skills"]],
    ["opencode,copilot", "COPILOT_HOME", [".config/opencode/skills", "moved/skills"]],
    ["claude-code,opencode", "CLAUDE_CONFIG_DIR", [".config/opencode/skills", "moved/skills"]],
    ["gemini-cli,opencode", "GEMINI_CLI_HOME", [".config/opencode/skills", "moved/.agents/skills"]],
    ["codex,opencode", "CODEX_HOME", [".agents/skills"]],
  ])("in the home, %s with %s", async (hosts, variable, folders) => {
    const box = sandbox();
    const env = { ...box.env, ...(variable && { [variable]: join(box.home, "moved") }) };
    expect((await installed(skill(), hosts, { global: true, env }, box)).folders()).toEqual(folders);
  });
});

it("Copilot under COPILOT_HOME gets a copy of its own, and the default profile keeps the shared one", async () => {
  const box = await installed(skill(), "copilot,opencode", { global: true });
  const env = { ...box.env, COPILOT_HOME: join(box.home, "moved") };
  await install({ ...box.context, env, global: true, source: box.source, hosts: "copilot" });
  expect(box.folders()).toEqual(expect.arrayContaining([".agents/skills", "moved/skills"]));
});

describe("no host reads a copy whose limit it would miss", () => {
  it("an explicit-only skill is shared in Claude's folder, and switched off in OpenCode", async () => {
    const box = await installed(EXPLICIT, FIVE);
    expect([box.refused, box.folders()]).toEqual([[], [".claude/skills", ".codex/skills"]]);
    expect(JSON.parse(box.read("opencode.json")).permission.skill).toEqual({ a: "deny" });
  });

  it("one stays out of the folder that other hosts read too", async () => {
    expect((await installed(EXPLICIT, "copilot,cursor")).folders()).toEqual([".cursor/skills", ".github/skills"]);
    const nested = { ...skill(), "skills/a/b/SKILL.md": markdown("b", "disable-model-invocation: true") };
    expect((await installed(nested, "copilot,cursor", { all: false, only: "a" })).folders()).not.toContain(
      ".agents/skills",
    );
  });

  it("a host that is refused lends no folder, and borrows none", async () => {
    const scoped = skill("paths: src/**");
    const cursor = await installed(scoped, "codex,cursor");
    expect([cursor.refused, cursor.folders()]).toEqual([["codex"], [".cursor/skills"]]);
    const claude = await installed(scoped, "claude-code,opencode");
    expect([claude.refused, claude.folders()]).toEqual([["claude-code", "opencode"], []]);
  });
});

it("a host that needs other bytes keeps its own copy", async () => {
  const wordy = { "skills/a/SKILL.md": `---\nname: a\ndescription: ${"word ".repeat(300)}\n---\nBody\n` };
  expect((await installed(wordy, "codex,opencode,copilot")).folders()).toEqual([".agents/skills", ".github/skills"]);
});

it("a rule is shared as a rule, and as the skill that it becomes", async () => {
  const rules = {
    ".cursor/rules/a.mdc": "---\ndescription: Use when writing SQL.\n---\nAdd an index.\n",
    ".cursor/rules/b.mdc": "---\nglobs: src/**\n---\nName things well.\n",
  };
  const box = await installed(rules, "claude-code,copilot");
  expect([box.refused, box.folders(), box.exists(".claude/rules/b.md"), box.exists(".github")]).toEqual([
    [],
    [".claude/skills"],
    true,
    false,
  ]);
  expect((await doctor(box.context)).findings.filter(({ check }) => check === "read-twice")).toEqual([]);
});

it("a shared copy goes with its last host, and an update gives that host its own folder", async () => {
  const box = await installed(skill(), "claude-code,copilot");
  await remove({ ...box.context, names: "a", hosts: "claude-code" });
  expect([box.folders(), (await doctor(box.context)).ok]).toEqual([[".claude/skills"], true]);
  await update(box.context);
  expect(box.folders()).toEqual([".github/skills"]);
  await remove({ ...box.context, all: true });
  expect(box.folders()).toEqual([]);
});

it("the order in which hosts arrive does not matter, nor which of them a restore names", async () => {
  const box = await installed(skill(), "opencode");
  await install({ ...box.context, source: box.source, hosts: "claude-code" });
  expect(box.folders()).toEqual([".claude/skills"]);
  rmSync(join(box.project, ".claude"), { recursive: true });
  await install({ ...box.context, hosts: "opencode" });
  expect([box.folders(), (await list(box.context)).resources[0].state]).toEqual([[".claude/skills"], "ok"]);
});
