import { describe, expect, it } from "vitest";
import { markdown, snapshot } from "../support/sandbox.js";
import { CONFIG, LINES, PACK, server, skill, team } from "../support/team.js";

const source = "acme/pack";
const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));

describe("install and remove edit packages", () => {
  it.each([
    ["no file", undefined],
    ["a file of version 1", "# Ours\nversion: 1 # old\nhosts: [claude-code]\n\n# Last\n"],
    ["no version and no final line end", "hosts:\n- claude-code"],
    ["a BOM and CRLF", "\uFEFFversion: 2\r\nhosts: [claude-code]\r\n"],
    ["only comments", "# Nothing yet\n"],
    ["an empty list", "version: 2\npackages: [] # none yet\nhosts: [claude-code]\n"],
    [
      "four spaces",
      "version: 2\npackages:\n    # First\n    -   source: ./own # ours\n        only:\n            - x # why\n\n# Hosts\nhosts: [claude-code]\n",
    ],
    ["a list in brackets", "version: 2\npackages: [{source: ./own}]\n"],
    ["a bare source", "version: 2\npackages:\n- ./own\n"],
  ])("and leave %s as it was", async (_, text) => {
    const { lead } = team(PACK, { ...skill("x", LINES, "own"), ...(text && { "dotpack.yaml": text }) });
    if (text?.includes("own")) await lead.install();
    const before = lead.snapshot();
    for (const name of ["b", "a"]) await lead.add(name);
    expect([lead.packages().at(-1), await lead.errors()]).toEqual([{ source, only: ["a", "b"] }, []]);
    for (const comment of text?.match(/#.*/g) ?? []) expect(lead.read("dotpack.yaml")).toContain(comment);
    await lead.remove({ names: ["a", "b"] });
    expect(lead.snapshot()).toEqual(before);
  });

  it("in a list with comments, which stay", async () => {
    const text = (more: string) =>
      `${CONFIG}packages:\n  - source: acme/pack # upstream\n    only:\n      # For reviews\n      - a # keep\n${more}`;
    const { lead } = team(PACK, { "dotpack.yaml": text("      - b\n") });
    await lead.install();
    await lead.add("c");
    await lead.remove({ names: ["b"] });
    expect(lead.read("dotpack.yaml")).toBe(text("      - c\n"));
  });

  it("so that each resource keeps its own hosts, ref and name", async () => {
    const { lead, remote, clone } = team(PACK, { "dotpack.yaml": CONFIG, ".gitignore": ".claude/\n.agents/\n" });
    remote.git("tag", "1.10");
    remote.commit(skill("a", "Newer.\n"));
    await lead.install({ source, all: true });
    await lead.remove({ names: ["b"], host: "codex" });
    await lead.install({ source: `${source}#1.10`, only: "a" });
    await lead.add("d", { as: "e" });
    await lead.remove({ names: ["c"] });
    expect(lead.packages()).toEqual([
      { source, except: ["b", "a", "c"] },
      { source, only: ["b"], hosts: ["claude-code"] },
      { source, ref: "1.10", only: ["a"] },
      { source, only: ["d"], as: "e" },
    ]);
    const other = clone();
    other.delete("dotpack.lock");
    other.edit("dotpack.yaml", '"1.10"', "1.10");
    await other.install();
    expect([other.skills(), other.skills(".agents/skills")]).toEqual([
      ["a", "b", "d", "e"],
      ["a", "d", "e"],
    ]);
    expect(other.read(".claude/skills/a/SKILL.md")).toContain(LINES);
    expect(await lead.errors()).toEqual([]);
  });

  it("and declare nothing that was refused", async () => {
    const { lead } = team(
      { ...PACK, ...server("db") },
      { "dotpack.yaml": CONFIG, ".claude/skills/b/SKILL.md": markdown("b", "", "Mine.\n") },
    );
    expect((await lead.install({ source, all: true })).ok).toBe(false);
    expect([(await lead.install()).ok, await lead.errors()]).toEqual([true, []]);
    await lead.install({ source, all: true, allowExec: true, force: true });
    expect([lead.packages()[0], await lead.errors()]).toEqual([{ source }, []]);
  });
});

describe("a plain install follows the file", () => {
  it.each([
    ["a name is added", "only: [a]", "only: [a, b]", ["a", "b"]],
    ["a name is replaced", "only: [a]", "only: b", ["b"]],
    ["a plugin is added", "only: [a]", "only: [a, plugin:kit]", ["a", "c", "d"]],
    ["only is taken out", "only: [a]", "except: [d]", ["a", "b", "c"]],
    ["it is renamed", "only: [a]", "only: [a]\n    as: z", ["z"]],
    ["it is disabled", "only: [a]", "only: [a]\n    disabled: [a]", []],
    ["its kinds change", "only: [a]", "kinds: [skill]\n    only: [b]", ["b"]],
    ["its folder is named", /pack\n.*/, "pack/skills/b", ["b"]],
    ["its host is taken out", "claude-code, ", "", []],
    ["the list is emptied", /packages:[\s\S]*/, "packages:\n", []],
  ])("when %s, at the locked commit, and check fails until it has", async (name, from, to, expected) => {
    const { lead, remote } = team();
    await lead.add("a");
    if (!name.includes("folder")) remote.commit(skill("b", "Newer.\n"));
    lead.edit("dotpack.yaml", from, to);
    const before = lead.snapshot();
    expect(await lead.errors()).toContain("lock");
    await expect(lead.install({ frozen: true })).rejects.toThrow(/--frozen/);
    expect(lead.snapshot()).toEqual(before);
    expect([(await lead.install()).ok, lead.skills(), await lead.errors()]).toEqual([true, expected, []]);
    expect([lead.read("dotpack.yaml"), JSON.stringify(lead.snapshot())]).toEqual([
      before["dotpack.yaml"],
      expect.not.stringContaining("Newer"),
    ]);
  });

  it.each([{ "dotpack.yaml": CONFIG }, {}])("to a host that is added to %j", async (own) => {
    const { lead } = team(PACK, own);
    await lead.add("a");
    lead.write({
      "dotpack.yaml": `hosts: [claude-code, windsurf]\n${lead.read("dotpack.yaml").replace(/hosts: .*\n/, "")}`,
    });
    await lead.install();
    expect([lead.skills(".windsurf/skills"), lead.skills(".agents/skills"), await lead.errors()]).toEqual([
      ["a"],
      [],
      [],
    ]);
  });

  it("when an exception is taken back", async () => {
    const { lead } = team();
    await lead.install({ source, all: true });
    await lead.remove({ names: ["b"] });
    lead.edit("dotpack.yaml", /.*except.*\n/, "");
    expect([await lead.errors(), (await lead.install()).ok, lead.skills()]).toEqual([
      ["lock"],
      true,
      ["a", "b", "c", "d"],
    ]);
  });

  it("and fails, as check does, for as long as something lacks consent", async () => {
    const { lead } = team({ ...PACK, ...server("db") }, { "dotpack.yaml": `${CONFIG}packages:\n  - acme/pack\n` });
    for (const _ of [1, 2]) expect([(await lead.install()).ok, await lead.errors()]).toEqual([false, ["lock"]]);
    expect([(await lead.install({ allowExec: true })).ok, await lead.errors()]).toEqual([true, []]);
  });

  it.each([
    ["a source", "acme/pack", "acme/pakc", /pakc/],
    ["a ref", "only:", "ref: v9\n    only:", /v9/],
    ["a name", "[a]", "[aa]", /aa/],
  ])("and removes nothing over a slip in %s", async (_, from, to, said) => {
    const { lead } = team();
    await lead.add("a");
    lead.edit("dotpack.yaml", from, to);
    const report = await lead.install();
    expect([report.ok, JSON.stringify(report), lead.skills()]).toEqual([false, expect.stringMatching(said), ["a"]]);
  });

  it("and stops at a host that it does not know", async () => {
    const { lead } = team();
    await lead.add("a");
    lead.edit("dotpack.yaml", "claude-code", "claud");
    await expect(lead.install()).rejects.toThrow(/claud/);
    expect(lead.skills()).toEqual(["a"]);
  });

  it("and names two packages that want one name", async () => {
    const { lead } = team(PACK, {
      ...skill("a", "Other.\n", "own"),
      "dotpack.yaml": `${CONFIG}packages:\n  - acme/pack\n  - ./own\n`,
    });
    const { ok, results } = await lead.install();
    expect([ok, results.find(({ reason }) => reason).reason]).toEqual([
      false,
      expect.stringMatching(/both acme.* and own/),
    ]);
    expect([lead.read(".claude/skills/a/SKILL.md"), await lead.errors()]).toEqual([
      expect.stringContaining(LINES),
      ["lock"],
    ]);
  });

  it("and renders what sync keeps", async () => {
    const own = {
      "AGENTS.md": "Be brief.\n",
      ...skill("x", LINES, "ai"),
      "dotpack.yaml": "hosts: [claude-code, gemini-cli]\nsync:\n  resources: ai\n",
    };
    const { lead } = team(PACK, own);
    expect(await lead.errors()).toContain("sync");
    expect([(await lead.install()).ok, lead.skills(), lead.exists("GEMINI.md"), await lead.errors()]).toEqual([
      true,
      ["x"],
      true,
      [],
    ]);
  });
});

describe("versions", () => {
  function tagged() {
    const all = team();
    const release = (tag: string) => all.remote.git("tag", tag, all.remote.commit(skill("a", `${tag}\n`)));
    for (const tag of ["v1.2.0", "v1.10.0", "v2.0.0-beta.1", "nightly"]) release(tag);
    return { ...all, release, version: () => all.lead.read(".claude/skills/a/SKILL.md").trim().split("\n").at(-1) };
  }

  it.each([
    ["^1.2.0", "v1.10.0"],
    ["~1.2", "v1.2.0"],
    ["1.x", "v1.10.0"],
    [">=1 <1.5", "v1.2.0"],
    ["*", "v1.10.0"],
  ])("%s is %s", async (range, tag) => {
    const { lead, version } = tagged();
    await lead.install({ source: `${source}#${range}`, only: "a" });
    expect([version(), lead.packages()[0].ref, await lead.errors()]).toEqual([tag, range, []]);
  });

  it("move by update within the range, and past it by --to", async () => {
    const { lead, release, version } = tagged();
    await lead.install({ source: `${source}#^1.2.0`, only: "a,b" });
    expect(await lead.outdated()).toMatchObject({ ok: true, packages: [] });
    for (const tag of ["v1.11.0", "v2.0.0"]) release(tag);
    expect(await lead.outdated()).toMatchObject({
      ok: false,
      packages: [{ source, current: "v1.10.0", wanted: "v1.11.0", latest: "v2.0.0" }],
    });
    lead.edit("dotpack.yaml", "^1.2.0", "^1.0.0");
    expect([(await lead.install()).ok, version()]).toEqual([true, "v1.10.0"]);
    expect([statuses(await lead.update()), version()]).toEqual([{ a: "updated", b: "current" }, "v1.11.0"]);
    expect([(await lead.update({ to: "^3" })).ok, lead.packages()[0].ref]).toEqual([false, "^1.0.0"]);
    await lead.update({ names: "a", to: "^2" });
    expect([version(), lead.packages(), await lead.errors()]).toEqual([
      "v2.0.0",
      [{ source, ref: "^2", only: ["a", "b"] }],
      [],
    ]);
    expect((await lead.outdated()).ok).toBe(true);
    lead.edit("dotpack.yaml", "^2", "v1.2.0");
    expect([(await lead.install()).ok, version()]).toEqual([true, "v1.2.0"]);
  });

  it("of a branch are commits, and one that cannot be reached is never current", async () => {
    const { lead, remote, goOffline } = team();
    await lead.add("a");
    const next = remote.commit({});
    expect((await lead.outdated()).packages).toMatchObject([{ current: remote.first, wanted: next, latest: next }]);
    await lead.update();
    goOffline();
    expect(await lead.outdated()).toMatchObject({ ok: false, packages: [], diagnostics: [{ severity: "error" }] });
  });

  it("of a folder are told by list and outdated, which names the other scope too", async () => {
    const { lead } = team(PACK, skill("x", LINES, "own"));
    await lead.install({ source: "./own" });
    await lead.add("a", { global: true });
    lead.write(skill("x", "Changed.\n", "own"));
    expect(await lead.list()).toMatchObject({
      resources: [{ state: "ok", hasSourceChanged: true }],
      otherScopes: [{ scope: "personal", count: 1 }],
    });
    expect((await lead.outdated()).packages).toMatchObject([{ source: "./own", names: ["x"] }]);
  });
});

describe("a plugin", () => {
  it("gains and loses members by update, and goes as one", async () => {
    const { lead, remote } = team();
    await lead.add("kit,a");
    expect(lead.packages()).toEqual([{ source, only: ["a", "plugin:kit"] }]);
    await lead.remove({ names: "c" });
    remote.commit(
      { ...skill("e", LINES, "kit/skills"), ...skill("f"), "kit/.mcp.json": server("db")["db/.mcp.json"] },
      ["kit/skills/d"],
    );
    expect(statuses(await lead.update())).toEqual({ a: "current", d: "removed", e: "added", db: "refused" });
    expect([lead.skills(), await lead.errors()]).toEqual([["a", "e"], []]);
    expect(statuses(await lead.update({ names: "plugin:kit", allowExec: true }))).toEqual({
      e: "current",
      db: "added",
    });
    await lead.remove({ names: "plugin:kit" });
    expect([lead.skills(), lead.exists(".mcp.json"), lead.packages(), await lead.errors()]).toEqual([
      ["a"],
      false,
      [{ source, only: ["a"] }],
      [],
    ]);
  });

  it("leaves a member that is asked for by name too, and can be taken from a whole package", async () => {
    const { lead } = team();
    await lead.add("plugin:kit,c");
    await lead.remove({ names: "plugin:kit" });
    expect(lead.skills()).toEqual(["c"]);
    await lead.install({ source, all: true });
    await lead.remove({ names: "plugin:kit" });
    await lead.install();
    expect(lead.skills()).toEqual(["a", "b"]);
    await lead.remove({ names: source });
    expect([lead.skills(), lead.read("dotpack.yaml")]).toEqual([[], CONFIG]);
  });
});

describe.each([false, true])("disable, with -g %s,", (global) => {
  it("keeps the version and the consent, through an install of everything", async () => {
    const { box, lead, remote } = team({ ...PACK, ...server("db") }, {});
    const root = global ? box.home : box.project;
    const copies = () => Object.entries(snapshot(root)).filter(([path]) => !path.includes("dotpack"));
    await lead.install({ source, all: true, allowExec: true, global });
    const before = copies();
    await lead.disable({ names: "db,plugin:kit", global });
    await lead.install({ source, all: true, global });
    expect(JSON.stringify(copies())).not.toMatch(/skills\/[cd]|db/);
    expect((await lead.list({ global })).resources.filter(({ state }) => state === "disabled")).toHaveLength(3);
    expect((await lead.check({ global })).ok).toBe(true);
    remote.commit(skill("c", "Newer.\n", "kit/skills"));
    await lead.enable({ names: "c", global });
    await lead.enable({ names: "d,db", global });
    expect(copies()).toEqual(before);
  });
});

it("disable stops at an edit", async () => {
  const { lead } = team();
  await lead.add("a");
  lead.edit(".claude/skills/a/SKILL.md", "one", "mine");
  const before = lead.snapshot();
  await expect(lead.disable({ names: "a" })).rejects.toThrow(/edited/);
  expect(lead.snapshot()).toEqual(before);
});
