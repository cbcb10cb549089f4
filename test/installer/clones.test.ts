import { describe, expect, it } from "vitest";
import { markdown } from "../support/sandbox.js";
import { CONFIG, IGNORING, LINES, PACK, server, skill, team } from "../support/team.js";

const A = ".claude/skills/a/SKILL.md";
const LAYOUTS = [
  ["committed", { "dotpack.yaml": CONFIG }],
  ["ignored", IGNORING],
];

describe.each(LAYOUTS)("with outputs %s", (layout, own) => {
  it("a teammate gets an upgrade and a removal, and is told of no edit", async () => {
    const { lead, remote, clone } = team(PACK, own);
    await lead.add("a,b");
    const mate = clone();
    await mate.install({ frozen: true });
    remote.commit(skill("a", "Newer.\n"), ["skills/a/notes.md"]);
    await lead.update();
    await lead.remove({ names: "b" });
    lead.commit();
    mate.git("pull");
    expect(await mate.errors()).toEqual(layout === "ignored" ? ["stale", "stale"] : []);
    expect([(await mate.install()).ok, await mate.errors(), mate.git("status", "--porcelain")]).toEqual([true, [], ""]);
    expect(mate.snapshot()).toEqual(lead.snapshot());
    mate.git("checkout", "HEAD~");
    await mate.install();
    expect([mate.skills(), mate.read(A), await mate.errors()]).toEqual([
      ["a", "b"],
      expect.stringContaining(LINES),
      [],
    ]);
  });

  it("a revert of the first install takes everything away", async () => {
    const { lead } = team(PACK, { ...own, "dotpack.yaml": "" });
    lead.commit();
    const before = lead.snapshot();
    await lead.add("a");
    lead.commit();
    lead.git("revert", "--no-edit", "HEAD");
    expect([(await lead.install()).ok, lead.snapshot()]).toEqual([true, before]);
  });

  it.each(["merge", "diff3"])("two branches that each add are joined, with markers of the style %s", async (style) => {
    const files = {
      ...PACK,
      ...server("x"),
      ...server("y"),
      "m/CLAUDE.md": "Use tabs.\n",
      "n/CLAUDE.md": "Be brief.\n",
    };
    const { lead } = team(files, { ...own, "AGENTS.md": "Ours.\n" });
    lead.git("config", "merge.conflictStyle", style);
    await lead.add("a");
    const add = (names: string, comment: string) => async () => {
      await lead.add(names, { allowExec: true });
      lead.edit("dotpack.yaml", /only: .*/, `$& # ${comment}`);
    };
    const conflicted = await lead.diverge(add("b,x,m", "For us"), add("c,y,n", "For them"));
    expect(conflicted).toEqual(expect.arrayContaining([".mcp.json", "AGENTS.md", "dotpack.lock", "dotpack.yaml"]));
    expect(await lead.errors()).toEqual(expect.arrayContaining(["config", "lock"]));
    await expect(lead.install({ frozen: true })).rejects.toThrow(/merge conflict/);
    expect([(await lead.install({ allowExec: true })).ok, lead.skills(), await lead.errors()]).toEqual([
      true,
      ["a", "b", "c"],
      [],
    ]);
    expect(JSON.stringify(lead.snapshot())).not.toContain("<<<<<<<");
    expect(Object.keys(JSON.parse(lead.read(".mcp.json")).mcpServers)).toEqual(["x", "y"]);
    expect([lead.read("dotpack.yaml"), lead.read("AGENTS.md")]).toEqual([
      expect.stringMatching(/For them[\s\S]*For us/),
      expect.stringMatching(/tabs[\s\S]*brief/),
    ]);
  });

  it("two branches that each update one skill are joined", async () => {
    const { lead, remote } = team(PACK, own);
    await lead.add("a");
    const update = (text: string) => () => remote.commit(skill("a", text)) && lead.update();
    expect(await lead.diverge(update("Third.\n"), update("Second.\n"))).toContain("dotpack.lock");
    expect([(await lead.install()).ok, lead.read(A), await lead.errors()]).toEqual([
      true,
      expect.stringMatching(/---\nThird.\n$/),
      [],
    ]);
  });

  it("a skill that one branch adds follows the commit that the other moves", async () => {
    const { lead, remote, clone } = team({ ...PACK, ...skill("aa") }, own);
    await lead.add("b,c,d");
    const update = () =>
      remote.commit({ ...skill("aa", "Newer.\n"), ...skill("d", "Newer.\n", "kit/skills") }) && lead.update();
    expect(await lead.diverge(update, () => lead.add("aa"))).toEqual([]);
    expect(await lead.errors()).toContain("lock");
    expect([(await lead.install()).ok, await lead.errors()]).toEqual([true, []]);
    const mate = clone();
    expect([(await mate.install({ frozen: true })).ok, mate.read(".claude/skills/aa/SKILL.md")]).toEqual([
      true,
      expect.stringContaining("Newer"),
    ]);
  });
});

describe.each(LAYOUTS)("with outputs %s, an upgrade merges with a branch that", (_, own) => {
  const hooks = (version: string) =>
    JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: `echo ${version}` }] }] } });
  const release = (version: string) => ({
    ...skill("a", `${LINES}${version}\n`),
    "agents/r.md": markdown("r", "", `${LINES}${version}\n`),
    ...server("x", { args: [version] }),
    ...server("y", { args: [version] }),
    "m/CLAUDE.md": `${version}\n`,
    "h/hooks/hooks.json": hooks(version),
  });
  const allowed = { allowExec: true };

  it.each([
    ["patches", (lead) => lead.edit(A, "one", "mine") && lead.update({ ...allowed, merge: true }), /mine/],
    [
      "adds a host",
      (lead) => lead.edit("dotpack.yaml", "codex]", "codex, cursor]") && lead.install(allowed),
      /\.cursor.agents.r/,
    ],
    ["disables", (lead) => lead.disable({ names: "x,a" }), /^(?!.*(skills.a|servers\.x))/],
    ["adds a server", (lead) => lead.install({ ...allowed, source: `${lead.url}#v1`, only: "y" }), /servers\.y/],
    ["upgrades too", (lead) => lead.update({ ...allowed, names: "a", to: "v3" }), /VERSION2/],
  ])("%s", async (name, change, expected) => {
    const { lead, remote } = team(release("VERSION1"), { ...own, "AGENTS.md": "Ours.\n" });
    remote.git("tag", "v1");
    for (const at of [2, 3]) remote.git("tag", `v${at}`, remote.commit(release(`VERSION${at}`)));
    await lead.install({ ...allowed, source: "acme/pack#v1", only: "a,r,x,m,h" });
    const conflicted = await lead.diverge(
      () => change({ ...lead, url: remote.url }),
      () => lead.update({ ...allowed, to: "v2" }),
    );
    if (name === "upgrades too") lead.git("checkout", "--theirs", "dotpack.yaml");
    else if (conflicted.includes("dotpack.yaml")) lead.edit("dotpack.yaml", /^[<=>]{7}.*\n/gm, "");
    expect([await lead.install(allowed), await lead.errors()]).toMatchObject([{ ok: true }, []]);
    const copies = JSON.stringify(Object.entries(lead.snapshot()).filter(([path]) => !path.includes("dotpack")));
    expect(copies).toMatch(expected);
    expect(copies).not.toMatch(name === "adds a server" ? /<<<<<<</ : /VERSION[13]|<<<<<<</);
  });
});

it.each([
  ["a removal", (lead) => lead.remove({ names: "b" }), /one side changed or removed/],
  ["another ref", (lead) => lead.update({ to: "main" }), /one side changed or removed/],
  ["another key", (lead) => lead.edit("dotpack.yaml", /$/, "workspace: true\n"), /differ in "workspace"/],
])("a conflict with %s is named, and nothing is written", async (_, change, cause) => {
  const { lead } = team();
  await lead.add("a,b");
  expect(
    await lead.diverge(
      () => lead.add("c"),
      () => change(lead),
    ),
  ).toContain("dotpack.yaml");
  const before = lead.snapshot();
  await expect(lead.install()).rejects.toThrow(cause);
  expect([await lead.errors(), lead.snapshot()]).toEqual([["config"], before]);
});

it("a conflict in a shared file in which the user changed both sides is named", async () => {
  const { lead } = team({ ...PACK, ...server("x") });
  await lead.add("a");
  await lead.diverge(
    () => lead.add("x", { allowExec: true }).then(() => lead.edit(".mcp.json", "{", '{"ours": 1,')),
    () => lead.write({ ".mcp.json": '{"mcpServers": {"mine": {"command": "m"}}}\n' }),
  );
  const before = lead.snapshot();
  await expect(lead.install()).rejects.toThrow(/\.mcp\.json:1: .*merge conflict/);
  expect(lead.snapshot()).toEqual(before);
});

it("a pull that removes an edited skill leaves the edit, and the lock as it came", async () => {
  const { lead, clone } = team(PACK, IGNORING);
  await lead.add("a,b");
  const mate = clone();
  await mate.install();
  mate.edit(A, "one", "mine");
  await lead.remove({ names: "a" });
  lead.commit();
  mate.git("pull");
  expect([(await mate.install()).ok, mate.read(A), mate.git("status", "--porcelain")]).toEqual([
    false,
    expect.stringContaining("mine"),
    "",
  ]);
  expect([await mate.errors(), (await mate.install({ force: true })).ok, mate.skills()]).toEqual([
    ["modified"],
    true,
    ["b"],
  ]);
});

it("another command after a pull leaves what was pulled in the lock", async () => {
  const { lead, remote, clone } = team(PACK, IGNORING);
  await lead.add("a,b");
  const mate = clone();
  await mate.install();
  remote.commit(skill("a", "Newer.\n"));
  await lead.update();
  await lead.remove({ names: "b" });
  lead.commit();
  mate.git("pull");
  for (const one of [mate, lead]) await one.add("c");
  expect(mate.read("dotpack.lock")).toBe(lead.read("dotpack.lock"));
  await mate.install();
  expect(mate.snapshot()).toEqual(lead.snapshot());
});

describe("a fresh clone with its outputs committed", () => {
  async function cloned(hosts = "claude-code") {
    const all = team(
      { ...PACK, ...server("db"), "skills/a/run.sh": { executable: "#!/bin/sh\n" } },
      { "dotpack.yaml": `hosts: [${hosts}]\n`, ".gitignore": "*.pyc\n" },
    );
    await all.lead.add("a,db", { allowExec: true });
    return { ...all, mate: all.clone() };
  }

  it("passes check and --frozen with no network and no consent, and stores nothing", async () => {
    const { mate, goOffline } = await cloned();
    goOffline();
    mate.write({ ".claude/skills/a/cache.pyc": "" });
    mate.edit(A, /\n/g, "\r\n");
    mate.edit(".claude/skills/a/notes.md", "Notes.", "\nNotes.\n");
    const before = mate.snapshot();
    expect([await mate.errors(), (await mate.install({ frozen: true })).ok, mate.snapshot()]).toEqual([
      [],
      true,
      before,
    ]);
    expect([(await mate.install()).ok, await mate.errors(), mate.git("diff", "--name-only", "dotpack.lock")]).toEqual([
      true,
      [],
      "",
    ]);
  });

  it.each([
    ["an added file", (mate) => mate.write({ ".claude/skills/a/more.md": "" }), "added", ".claude/skills/a/more.md"],
    ["an edit", (mate) => mate.edit(A, "one", "mine"), "modified", A],
    ["a deleted file", (mate) => mate.delete(".claude/skills/a/notes.md"), "missing", ".claude/skills/a/notes.md"],
    [
      "a lost executable bit",
      (mate) => mate.delete(".claude/skills/a/run.sh") ?? mate.write({ ".claude/skills/a/run.sh": "#!/bin/sh\n" }),
      "modified",
      ".claude/skills/a/run.sh",
    ],
    [
      "an edited server",
      (mate) => mate.edit(".mcp.json", '"command": "db"', '"command": "x"'),
      "modified",
      ".mcp.json",
    ],
    ["a deleted lock", (mate) => mate.delete("dotpack.lock"), "lock", "dotpack.lock"],
    ["a broken lock", (mate) => mate.write({ "dotpack.lock": "{" }), "lock", "dotpack.lock"],
  ])("fails check on %s", async (_, change, check, path) => {
    for (const hosts of ["claude-code, codex", "claude-code"]) {
      const { mate, goOffline } = await cloned(hosts);
      goOffline();
      change(mate);
      const { ok, findings } = await mate.check();
      expect([ok, findings[0]]).toMatchObject([
        false,
        hosts.includes("codex") ? { check, path } : { severity: "error" },
      ]);
    }
  });

  it("tells an edit from the rest when it removes", async () => {
    const { mate } = await cloned();
    mate.edit(A, "one", "mine");
    mate.write({ ".claude/skills/a/more.md": "Mine.\n" });
    await mate.remove({ names: "a" });
    expect(mate.skills(".claude/skills/a")).toEqual(["SKILL.md", "more.md"]);
  });

  it("lists a hand-made skill, and passes", async () => {
    const { mate } = await cloned();
    mate.write(skill("mine", LINES, ".claude/skills"));
    expect(await mate.check()).toMatchObject({
      ok: true,
      findings: [{ check: "unmanaged", severity: "info", path: ".claude/skills/mine/SKILL.md" }],
    });
  });
});

it("the lock has four lines for a skill, and an update changes only its lines and the package's", async () => {
  const names = Array.from({ length: 27 }, (_, at) => `s${at}`);
  const { lead, remote } = team(Object.assign({}, ...names.map((name) => skill(name))), {});
  await lead.install({ source: "acme/pack", all: true, hosts: "claude,gemini,codex,opencode,copilot" });
  expect(lead.read("dotpack.lock").split("\n").length).toBeLessThan(27 * 4 + 16);
  lead.commit();
  remote.commit(skill("s3", "Newer.\n"));
  await lead.update();
  expect(lead.git("diff", "--numstat", "dotpack.lock")).toBe("5\t4\tdotpack.lock");
});
