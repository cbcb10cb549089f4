import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor, install, list, remove, sync, update } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, ROOT, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const A = ".claude/skills/a/SKILL.md";
const forClaude = (box, more = {}) => ({ ...box.context, hosts: ["claude"], source: box.source, ...more });
const statuses = ({ results }) => results.map(({ status }) => status);

it("update shows a difference, stops at an edit and shows it, and keeps added files", async () => {
  const box = sandbox();
  const remote = gitRemote(box, { "SKILL.md": markdown("a", "", "Old.\n") });
  await install(forClaude(box, { source: remote.url }));
  expect(statuses(await update(box.context))).toEqual(["current"]);
  remote.commit({ "SKILL.md": markdown("a", "", "New.\n") });
  expect(box.run(["update", "--dry-run"]).stdout).toContain("-Old.\n+New.\n");
  const edited = snapshot(box.write({ [A]: markdown("a", "", "Mine.\n"), ".claude/skills/a/notes.md": "notes" }));
  expect(box.run(["update"])).toMatchObject({ code: 1, stdout: expect.stringContaining("-Old.\n+Mine.\n") });
  expect(snapshot(box.project)).toEqual(edited);
  await update({ ...box.context, force: true });
  expect(snapshot(join(box.project, ".claude/skills/a"))).toEqual({
    "SKILL.md": markdown("a", "", "New.\n"),
    "notes.md": "notes",
  });
});

it("remove --all leaves hand-written skills and what sync manages", async () => {
  const box = sandbox();
  box.write({
    "skills/x/SKILL.md": markdown("x"),
    ".claude/skills/y/SKILL.md": markdown("y"),
    "dotpack.yaml": "version: 2\nhosts: [claude-code]\nsync:\n  resources: skills\n",
  });
  await sync(box.context);
  const mine = snapshot(box.project);
  await install(forClaude(box, { source: box.pack({ "SKILL.md": markdown("a") }) }));
  expect((await update(box.context)).results).toMatchObject([{ name: "a" }]);
  await remove({ ...box.context, all: true });
  expect(box.exists(".claude/skills/x/SKILL.md")).toBe(true);
  expect(snapshot(box.project)).toEqual(mine);
});

describe("names", () => {
  it("a collision names both, and --as keeps both through an update", async () => {
    const box = sandbox();
    box.pack({ "one/SKILL.md": markdown("a"), "two/SKILL.md": markdown("a", "", "Two.\n") });
    expect(box.run(["install", box.source, "--all"]).stdout).toMatch(/one\/SKILL.md and .*two\/SKILL.md[\s\S]*--as/);
    await install(forClaude(box, { only: ["one"] }));
    expect((await install(forClaude(box, { only: ["two"] }))).results[0].reason).toMatch(
      /source\/one.*source\/two.*--as/,
    );
    await install(forClaude(box, { only: ["two"], as: "b" }));
    box.pack({ "two/SKILL.md": markdown("a", "", "Three.\n") });
    expect(statuses(await update(box.context))).toEqual(["current", "updated"]);
    expect(box.read(".claude/skills/b/SKILL.md")).toMatch(/name: "?b"?\n[\s\S]*Three/);
    await expect(install(forClaude(box, { only: ["two"], as: "../b" }))).rejects.toMatchObject({ code: "usage" });
  });

  it.each([
    ["ui/toolkit", "ui-toolkit"],
    ["../x", "x"],
    ["My Skill", "my-skill"],
  ])("%s becomes %s", async (name, slug) => {
    const box = sandbox();
    const { diagnostics } = await install(forClaude(box, { source: box.pack({ "SKILL.md": markdown(name) }) }));
    expect([diagnostics[0].message, box.exists(`.claude/skills/${slug}/SKILL.md`)]).toEqual([
      expect.stringContaining(slug),
      true,
    ]);
  });
});

it.each([
  ["a link that leaves it", { "a/ref.md": { link: "../../home" } }, /leaves the source/],
  ["paths that differ only in case", { "a/x.md": "1", "a/X.md": "2" }, /differ only in case/],
])("a package with %s is refused before any write", async (_, files, message) => {
  const box = sandbox();
  await expect(
    install(forClaude(box, { source: box.pack({ "a/SKILL.md": markdown("a"), ...files }) })),
  ).rejects.toThrow(message);
  expect(snapshot(box.project)).toEqual({});
});

it("the plan shows the count and size of a skill at a large repository's root", () => {
  const box = sandbox();
  const files = Object.fromEntries(Array.from({ length: 1799 }, (_, n) => [`src/${n}.txt`, "x".repeat(1024)]));
  const { stdout } = box.run([
    "install",
    box.pack({ "SKILL.md": markdown("a"), ...files }),
    "-a",
    "claude",
    "--dry-run",
  ]);
  expect(stdout).toContain("1800 files, 1.8 MiB");
});

it("a resource's own source is never changed or owned, even by force", async () => {
  const box = sandbox();
  const before = snapshot(box.write({ [A]: markdown("a"), ".claude/agents/b.md": `\uFEFF${markdown("b")}` }));
  const report = await install({
    ...box.context,
    source: ".claude",
    all: true,
    force: true,
    hosts: ["claude", "codex"],
  });
  expect(statuses(report)).toEqual(["refused", "installed", "unchanged", "installed"]);
  await remove({ ...box.context, all: true, force: true });
  expect(snapshot(box.project)).toEqual(before);
});

it("the workspace scope is the nearest parent that says so", async () => {
  const box = sandbox();
  box.write({ "dotpack.yaml": "workspace: true\n", "app/.git": null });
  await install(
    forClaude(box, {
      source: box.pack({ "SKILL.md": markdown("a") }),
      scope: "workspace",
      cwd: join(box.project, "app"),
    }),
  );
  expect([box.exists(A), box.exists("dotpack.lock"), snapshot(join(box.project, "app"))]).toEqual([true, true, {}]);
});

it("manifests find and group resources, and their text cannot drive the terminal", async () => {
  const box = sandbox();
  const plugins = [
    { name: "docs\u001b[2J", source: "./", skills: ["./skills/a"] },
    { name: "kit", source: "./kit" },
    { name: "far", source: { source: "github", repo: "acme/far" } },
  ];
  box.pack({
    ".claude-plugin/marketplace.json": JSON.stringify({ plugins }),
    "kit/.claude-plugin/plugin.json": JSON.stringify({ name: "kit", commands: ["./extra", "../../up"] }),
    "kit/extra/go.md": "Go.\n",
    "skills/a/SKILL.md": markdown("a"),
  });
  expect(await install({ ...box.context, source: box.source, list: true })).toMatchObject({
    resources: [
      { name: "go", kind: "command", plugins: ["kit"] },
      { name: "a", plugins: [plugins[0].name] },
    ],
    elsewhere: [{ name: "far", source: "acme/far" }],
    diagnostics: [{ message: expect.stringContaining("leaves the source") }],
  });
  expect(box.run(["install", box.source, "--list"]).stdout).toContain("plugin:docs\\u001b[2J");
  expect((await install(forClaude(box, { only: ["kit"] }))).results).toMatchObject([
    { name: "go", status: "installed" },
  ]);
});

describe("doctor", () => {
  it("--fix restores what is missing, and leaves the edit and the lock", async () => {
    const box = sandbox();
    await install(forClaude(box, { source: box.pack({ "SKILL.md": markdown("a"), "refs/x.md": "x" }) }));
    const edited = snapshot(box.write({ [A]: "mine" }));
    rmSync(join(box.project, ".claude/skills/a/refs/x.md"));
    expect((await doctor(box.context)).findings.map(({ check }) => check)).toEqual(["modified", "missing"]);
    expect(await doctor({ ...box.context, fix: true })).toMatchObject({ ok: false, findings: [{ check: "modified" }] });
    expect(snapshot(box.project)).toEqual(edited);
  });

  it("shows shadowed names, closed gates and the cost of the listing", async () => {
    const box = sandbox();
    const names = Array.from({ length: 100 }, (_, n) => `s${n + 100}`);
    box.pack(
      Object.fromEntries(
        names.map((name) => [`${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${"d".repeat(300)}\n---\nGo.\n`]),
      ),
    );
    const options = { ...box.context, source: box.source, all: true };
    expect((await install({ ...options, hosts: ["gemini"] })).approvals).toHaveLength(1);
    expect(await doctor(box.context)).toMatchObject({
      findings: [{ check: "gate" }],
      listings: ["gemini-cli", "codex"].map((host) => ({ host, skills: 100, characters: 30_400 })),
    });
    writeTree(box.home, {
      ".gemini/skills/s100/SKILL.md": markdown("s100"),
      ".gemini/trustedFolders.json": JSON.stringify({ [box.project]: "TRUST_FOLDER" }),
    });
    expect((await doctor(box.context)).findings).toMatchObject([{ check: "shadowed", names: ["s100"] }]);
    rmSync(join(box.project, ".agents"), { recursive: true });
    expect(await install(box.context)).toMatchObject({ written: { files: 100 }, approvals: [] });
  });

  it("tells what a host gets twice, and goes on past a broken config", async () => {
    const box = sandbox();
    const source = join(ROOT, "examples/release-kit");
    await install({
      ...box.context,
      source,
      all: true,
      allowExec: true,
      allowLossy: true,
      hosts: ["claude", "gemini", "copilot"],
    });
    box.write({ ".gemini/settings.json": "{" });
    const { findings } = await doctor(box.context);
    const twice = findings
      .filter(({ check }) => check === "read-twice")
      .map(({ message }) => message)
      .join("\n");
    expect(twice).toMatch(/^Copilot reads the text of \S+ more than once, in [^\n]+$/);
    expect(findings.map(({ check }) => check)).toContain("unreadable");
  });
});

describe("taking over skills-lock.json", () => {
  // As skills 1.7.4 left it, with the hash that it computed.
  const SKILL = { "SKILL.md": "---\nname: My Skill\ndescription: d\n---\nBody\n" };
  const entry = {
    source: "../source",
    sourceType: "local",
    computedHash: "6708dffbd8fb1a87f8aa1b766c2778b29729da7ed6a15bc9b4bf8b7b155b7095",
  };
  const leftBySkills = (text: string) => {
    const box = sandbox();
    box.pack(SKILL);
    box.write({
      "skills-lock.json": JSON.stringify({ version: 1, skills: { "My Skill": entry } }),
      ".agents/skills/my-skill/SKILL.md": text,
      ".claude/skills/my-skill": { link: "../../.agents/skills/my-skill" },
    });
    return box;
  };

  it("owns the copies, and replaces the link with one", async () => {
    const box = leftBySkills(SKILL["SKILL.md"]);
    expect(statuses(await install(box.context))).toEqual(Array(3).fill("installed"));
    expect(snapshot(box.project)[".claude/skills/my-skill/SKILL.md"]).toContain("my-skill");
    expect((await list(box.context)).resources).toMatchObject([{ name: "my-skill", state: "ok" }]);
    await remove({ ...box.context, all: true });
    expect(Object.keys(snapshot(box.project))).toEqual(["skills-lock.json"]);
  });

  it("leaves an edited copy alone", async () => {
    const box = leftBySkills("edited");
    const before = snapshot(box.project);
    expect([(await install({ ...box.context, fromSkillsLock: true })).ok, snapshot(box.project)]).toEqual([
      false,
      before,
    ]);
  });
});
