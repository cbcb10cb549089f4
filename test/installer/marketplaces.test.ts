// Plugins that depend on others, and plugins that a marketplace only points to.
import { describe, expect, it } from "vitest";
import { gitRemote } from "../support/git-remote.js";
import { CONFIG, IGNORING, skill, team } from "../support/team.js";

const market = (...plugins: object[]) => ({
  ".claude-plugin/marketplace.json": JSON.stringify({ name: "shop", plugins }),
});
const plugin = (name: string, fields = {}, body?: string) => ({
  [`plugins/${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name, ...fields }),
  ...skill(`${name}1`, body, `plugins/${name}/skills`),
});
const listed = (...names: string[]) => names.map((name) => ({ name, source: `./plugins/${name}` }));
const shop = (plugins: Record<string, object>, ...more: object[]) =>
  Object.assign(
    market(...listed(...Object.keys(plugins)), ...more),
    ...Object.entries(plugins).map(([name, fields]) => plugin(name, fields)),
  );
const far = (more = {}) => ({ name: "far", source: { source: "github", repo: "acme/far", ...more } });
const FAR = { ".claude-plugin/plugin.json": '{"name": "far"}', ...skill("x"), ...skill("y") };
const said = ({ diagnostics }) =>
  diagnostics.flatMap(({ severity, message }) => (severity === "info" ? [] : message)).join("\n");
const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));

function withFar(files: object, own?: object) {
  const all = team(files, own);
  return { ...all, away: gitRemote(all.box, FAR, { name: "far" }) };
}

describe("a plugin's dependencies", () => {
  it("come in each spelling, are not declared, and go with their last user", async () => {
    const dependencies = ["q", "r@shop", { name: "s", version: "^1.0.0" }];
    const { lead, clone } = team(
      shop({ p: { dependencies }, q: {}, r: {}, s: { version: "1.2.0" }, t: { dependencies: ["q"] } }),
      IGNORING,
    );
    const { ok, results } = await lead.add("plugin:p,t");
    expect([ok, lead.packages()[0].only]).toEqual([true, ["plugin:p", "plugin:t"]]);
    expect(results.find(({ name }) => name === "r1").cameWith).toBe("The plugin p depends on the plugin r.");
    const mate = clone();
    await mate.install({ frozen: true });
    expect([mate.skills(), await mate.errors()]).toEqual([["p1", "q1", "r1", "s1", "t1"], []]);
    await lead.disable({ names: "plugin:p" });
    expect([lead.skills(), await lead.errors()]).toEqual([["q1", "t1"], []]);
    await lead.enable({ names: "plugin:p" });
    await lead.remove({ names: "plugin:p" });
    expect([lead.skills(), await lead.errors()]).toEqual([["q1", "t1"], []]);
    expect(said(await lead.remove({ names: "plugin:q" }))).toContain("skill:q1 is needed by plugin:t");
    expect([lead.skills(), await lead.errors()]).toEqual([["t1"], []]);
  });

  it("follow an update, also those of a plugin that holds nothing itself", async () => {
    const bundle = (...dependencies: string[]) => ({
      "plugins/all/.claude-plugin/plugin.json": JSON.stringify({ name: "all", dependencies }),
    });
    const { lead, remote } = team({ ...shop({ q: {}, r: {} }, ...listed("all")), ...bundle("q") });
    await lead.add("all");
    remote.commit(bundle("r"));
    expect(statuses(await lead.update())).toEqual({ q1: "removed", r1: "added" });
    expect([lead.packages()[0].only, await lead.errors()]).toEqual([["plugin:all"], []]);
    await lead.remove({ names: "plugin:all" });
    expect(lead.exists("dotpack.lock")).toBe(false);
  });

  it("go with the plugin that still depends on them, once another has ceased to", async () => {
    const { lead, remote } = team(shop({ p: { dependencies: ["q"] }, q: {}, t: { dependencies: ["q"] } }));
    await lead.add("p,t");
    remote.commit(plugin("p"));
    await lead.update();
    await lead.remove({ names: "plugin:t" });
    expect([lead.skills(), await lead.errors()]).toEqual([["p1"], []]);
  });

  it("name a cycle, and are installed once", async () => {
    const { lead } = team(shop({ p: { dependencies: ["q"] }, q: { dependencies: ["p"] } }));
    const report = await lead.add("plugin:p");
    expect([report.ok, lead.skills()]).toEqual([true, ["p1", "q1"]]);
    expect(said(report)).toContain("cycle: p → q → p");
  });

  it("fail the run and the check while one is missing, until it is installed from elsewhere", async () => {
    const { lead } = withFar(shop({ p: { dependencies: ["far@other"] } }));
    lead.write({ "dotpack.yaml": `${CONFIG}packages:\n  - {source: acme/pack, only: [plugin:p]}\n` });
    const report = await lead.install();
    expect([report.ok, await lead.errors()]).toEqual([false, ["lock"]]);
    expect(said(report)).toBe("The plugin p depends on the plugin far. It is in another marketplace, other.");
    await lead.install({ source: "acme/far", all: true });
    expect([(await lead.install()).ok, await lead.errors()]).toEqual([true, []]);
  });

  it("take the tag that is in range, and name a conflict", async () => {
    const needing = (version: string) => ({ dependencies: [{ name: "q", version }] });
    const { lead, remote, clone } = team(
      shop({ p: needing("~1.0.0"), q: { version: "1.0.0" }, t: needing("^2") }),
      IGNORING,
    );
    remote.git("tag", "q--v1.0.0");
    remote.commit(plugin("q", { version: "2.0.0" }, "Second.\n"));
    expect((await lead.add("plugin:p")).ok).toBe(true);
    expect(statuses(await lead.update({ names: "q1" }))).toEqual({ q1: "current" });
    const mate = clone();
    expect((await mate.install({ frozen: true })).ok).toBe(true);
    const report = await lead.add("plugin:t");
    expect(report.ok).toBe(false);
    expect(said(report)).toMatch(/t asks for \^2, p asks for ~1.0.0, and the source has 2.0.0/);
    for (const one of [lead, mate]) expect(one.read(".claude/skills/q1/SKILL.md")).not.toContain("Second.");
  });

  it("are fetched for an apm package, at any depth", async () => {
    const apm = (name: string, ...needs: string[]) => ({
      "apm.yml": `name: ${name}\nversion: 1.0.0\ndependencies:\n  apm: [${needs}]\n`,
    });
    const { lead, box, clone } = withFar(
      { ...apm("top", "acme/mid"), ...skill("a", undefined, ".apm/skills") },
      IGNORING,
    );
    gitRemote(box, { ...apm("mid", "acme/far/skills/x"), ...skill("m", undefined, ".apm/skills") }, { name: "mid" });
    expect((await lead.install({ source: "acme/pack", all: true })).ok).toBe(true);
    const mate = clone();
    await mate.install({ frozen: true });
    expect([mate.skills(), mate.packages(), await mate.errors()]).toEqual([
      ["a", "m", "x"],
      [{ source: "acme/pack" }],
      [],
    ]);
    expect(statuses(await mate.update())).toEqual({ a: "current", m: "current", x: "current" });
  });
});

describe("a plugin in another repository", () => {
  it("is pinned, restored, shown as outdated, updated and removed", async () => {
    const { lead, away, clone, goOffline } = withFar(market(far()), IGNORING);
    expect((await lead.add("far")).ok).toBe(true);
    expect(lead.packages()).toEqual([{ source: "acme/pack", only: ["plugin:far"] }]);
    expect((await lead.outdated()).packages).toEqual([]);
    const next = away.commit({ ...skill("x", "New.\n"), ...skill("z") }, ["skills/y"]);
    const mate = clone();
    expect((await mate.install({ frozen: true })).ok).toBe(true);
    expect(mate.skills()).toEqual(["x", "y"]);
    expect((await lead.outdated()).packages).toMatchObject([
      { source: "acme/pack plugin:far", current: away.first, wanted: next },
    ]);
    expect(statuses(await lead.update())).toEqual({ x: "updated", y: "removed", z: "added" });
    goOffline();
    expect([await lead.errors(), (await lead.install()).ok]).toEqual([[], true]);
    await lead.remove({ names: "plugin:far" });
    expect([lead.skills(), lead.exists("dotpack.lock")]).toEqual([[], false]);
  });

  it("follows its entry's commit and folder, in a list that is written by hand", async () => {
    const { lead, away, remote } = withFar(skill("a"));
    const entry = (sha: string) =>
      market({
        name: "far",
        source: { source: "git-subdir", url: "https://github.com/acme/far.git", path: "skills/x", sha },
      });
    const next = away.commit(skill("x", "New.\n"));
    remote.commit(entry(away.first));
    lead.write({ "dotpack.yaml": `${CONFIG}packages:\n  - {source: acme/pack, only: [plugin:far, a]}\n` });
    expect([(await lead.install()).ok, lead.skills(), await lead.errors()]).toEqual([true, ["a", "x"], []]);
    expect((await lead.outdated()).ok).toBe(true);
    remote.commit(entry(next));
    expect(statuses(await lead.update({ names: "x" }))).toEqual({ x: "updated" });
    expect(lead.read(".claude/skills/x/SKILL.md")).toContain("New.");
  });

  it("is left out by --all, and comes by name, as a dependency or from the picker", async () => {
    const { lead } = withFar(shop({ p: {} }, far()));
    await lead.install({ source: "acme/pack", all: true });
    expect(lead.skills()).toEqual(["p1"]);
    const dialog = {
      pickResources: async (_, plugins) => plugins.map(({ name }) => `plugin:${name}`),
      pickHosts: async (_, inUse) => inUse,
      confirm: async () => true,
    };
    await lead.install({ source: "acme/pack", dialog });
    expect(lead.packages()).toEqual([{ source: "acme/pack" }, { source: "acme/pack", only: ["plugin:far"] }]);
    expect([statuses(await lead.update()), await lead.errors()]).toEqual([
      { p1: "current", x: "current", y: "current" },
      [],
    ]);
    const other = withFar(shop({ p: { dependencies: ["far"] } }, far())).lead;
    await other.add("plugin:p");
    expect([other.skills(), await other.errors()]).toEqual([["p1", "x", "y"], []]);
  });

  it("is listed by a folder too, and keeps an edit", async () => {
    const { lead, away, clone } = withFar({ "README.md": "" }, IGNORING);
    lead.write({
      "shop/.claude-plugin/marketplace.json": JSON.stringify({
        plugins: [{ name: "far", source: { source: "url", url: away.url } }],
      }),
    });
    await lead.add("plugin:far", { source: "./shop" });
    lead.edit(".claude/skills/x/SKILL.md", "one", "mine");
    away.commit(skill("x", "one\ntwo\nthree\nfour\ntheirs\n"));
    expect((await lead.update({ merge: true })).ok).toBe(true);
    const mate = clone();
    expect((await mate.install({ frozen: true })).ok).toBe(true);
    expect(mate.read(".claude/skills/x/SKILL.md")).toMatch(/mine.*theirs/s);
  });

  it("moves into its marketplace and out again", async () => {
    const { lead, remote } = withFar(market(far()));
    await lead.add("far");
    remote.commit({ ...market(...listed("far")), ...skill("x", "Inside.\n", "plugins/far/skills") });
    expect(statuses(await lead.update())).toEqual({ x: "updated", y: "removed" });
    remote.commit(market(far()), ["plugins"]);
    expect([statuses(await lead.update()), await lead.errors()]).toEqual([{ x: "updated", y: "added" }, []]);
  });

  it("is what its entry lists, where it has no manifest of its own", async () => {
    const { lead, box, clone } = team(market({ ...far(), strict: false, skills: ["./skills/x"] }), IGNORING);
    gitRemote(box, { ...skill("x"), ...skill("y"), "CLAUDE.md": "For contributors.\n" }, { name: "far" });
    await lead.add("far");
    const mate = clone();
    expect([(await mate.install({ frozen: true })).ok, mate.skills(), mate.exists("CLAUDE.md")]).toEqual([
      true,
      ["x"],
      false,
    ]);
  });

  it("stays while it cannot be reached", async () => {
    const { lead, remote } = withFar(market(far()));
    await lead.add("far");
    remote.commit(market(far({ repo: "acme/gone" })));
    expect(statuses(await lead.update())).toEqual({ x: "could-not-check", y: "could-not-check" });
    expect(lead.skills()).toEqual(["x", "y"]);
  });

  it("is held to the policy, at install and by check", async () => {
    const { lead, remote } = withFar(market(far()));
    remote.git("tag", "v1.0.0");
    const source = "acme/pack#v1.0.0";
    for (const [policy, reason] of [
      ["sources: [acme/pack]", /policy.sources/],
      ["pinned: true", /"far" follows the default branch/],
    ]) {
      lead.write({ "dotpack.yaml": `${CONFIG}policy: {${policy}}\n` });
      await expect(lead.add("far", { source })).rejects.toThrow(reason);
      lead.write({ "dotpack.yaml": CONFIG });
      await lead.add("far", { source });
      lead.write({ "dotpack.yaml": `${lead.read("dotpack.yaml")}policy: {${policy}}\n` });
      expect([await lead.errors(), (await lead.install()).ok]).toEqual([["policy"], false]);
      await lead.remove({ all: true });
    }
  });

  it("is not read from this machine, from npm, or from where only the lock says", async () => {
    const { lead, away, remote, box, clone } = withFar(skill("a"), IGNORING);
    const sources = [
      [{ source: "url", url: away.url }, /file: address/],
      [{ source: "url", url: away.folder }, /is not a source/],
      [{ source: "git-subdir", url: "acme/far", path: "../pack" }, /leaves the repository/],
      [{ source: "npm", package: "@acme/far" }, /npm package @acme\/far/],
    ];
    for (const [source, reason] of sources) {
      remote.commit(market({ name: "far", source }));
      await expect(lead.add("far")).rejects.toThrow(reason);
    }
    remote.commit(market(far()));
    await lead.add("far");
    gitRemote(box, FAR, { name: "other" });
    lead.edit("dotpack.lock", '"acme/far"', '"acme/other"');
    const { results } = await clone().install({ frozen: true });
    expect(results[0]).toMatchObject({
      status: "refused",
      reason: expect.stringContaining("it is listed at acme/far"),
    });
  });
});
