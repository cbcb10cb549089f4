// What comes along with a resource: its guards, and the resources that it refers to.
import { describe, expect, it } from "vitest";
import { markdown } from "../support/sandbox.js";
import { CONFIG, IGNORING, skill, team } from "../support/team.js";

const linking = (name: string, ...others: string[]) =>
  skill(name, others.map((other) => `Read [${other}](../${other}/SKILL.md).\n`).join("") || "Alone.\n");
const CHAIN = { ...linking("a", "b"), ...linking("b", "c"), ...linking("c"), ...linking("d", "c"), ...linking("e") };
const SERVER = {
  "db/.claude-plugin/plugin.json": '{"name": "kit"}',
  "db/.mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
};
const GUARD = {
  "db/hooks/hooks.json": JSON.stringify({
    hooks: { PreToolUse: [{ matcher: "mcp__db__drop", hooks: [{ type: "command", command: "exit 2" }] }] },
  }),
};
const CLAUDE = { "dotpack.yaml": "version: 2\nhosts: [claude-code]\n" };
const warnings = ({ diagnostics }) =>
  diagnostics.filter(({ rule }) => rule === "dependency").map(({ message }) => message);
const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));

describe("a resource that another refers to", () => {
  it("comes with a reason, is locked and not declared, and is restored in a clone", async () => {
    const { lead, clone, goOffline } = team(CHAIN, IGNORING);
    const { ok, results } = await lead.add("a");
    expect(ok).toBe(true);
    expect(Object.fromEntries(results.map(({ name, cameWith }) => [name, cameWith]))).toEqual({
      a: undefined,
      b: "Needed by the skill a.",
      c: "Needed by the skill b.",
    });
    expect(lead.packages()).toEqual([{ source: "acme/pack", only: ["a"] }]);
    const [mate, narrow] = [clone(), clone("narrow")];
    expect((await mate.install({ frozen: true })).ok).toBe(true);
    await narrow.install({ only: "b" });
    expect([mate.skills(), narrow.skills()]).toEqual([
      ["a", "b", "c"],
      ["b", "c"],
    ]);
    goOffline();
    expect(await mate.errors()).toEqual([]);
    expect((await mate.install()).ok).toBe(true);
    expect(mate.git("status", "--short")).toBe("");
  });

  it("gives the same lock when the list is written by hand", async () => {
    const { lead } = team(CHAIN);
    await lead.add("a");
    const lock = JSON.parse(lead.read("dotpack.lock")).packages;
    await lead.remove({ all: true });
    lead.write({ "dotpack.yaml": `${CONFIG}packages:\n  - source: acme/pack\n    only: [a]\n` });
    await lead.install();
    expect(JSON.parse(lead.read("dotpack.lock")).packages).toEqual(lock);
  });

  it("goes with its last user, unless it was asked for too", async () => {
    const { lead } = team(CHAIN);
    await lead.add("a,d,e");
    expect(statuses(await lead.remove({ names: "a" }))).toEqual({ a: "removed", b: "removed" });
    expect(lead.skills()).toEqual(["c", "d", "e"]);
    lead.edit("dotpack.yaml", /only:.*/s, "only: [e]\n");
    await lead.install();
    expect(lead.skills()).toEqual(["e"]);
    await lead.add("a");
    await lead.add("b");
    await lead.remove({ names: "a" });
    expect([lead.skills(), await lead.errors()]).toEqual([["b", "c", "e"], []]);
  });

  it("leaves one host with its user", async () => {
    const { lead } = team(CHAIN);
    await lead.add("a,e");
    await lead.remove({ names: "a", hosts: "codex" });
    expect([lead.skills(), lead.skills(".agents/skills")]).toEqual([["a", "b", "c", "e"], ["e"]]);
    expect([lead.packages().flatMap(({ only }) => only), await lead.errors()]).toEqual([["e", "a"], []]);
  });

  it("goes to the hosts of all its users", async () => {
    const packages = "  - {source: acme/pack, only: [b], hosts: [claude-code]}\n";
    const { lead } = team(CHAIN, { "dotpack.yaml": `${CONFIG}packages:\n${packages}` });
    await lead.install();
    lead.write({ "dotpack.yaml": `${lead.read("dotpack.yaml")}  - {source: acme/pack, only: [d], hosts: [codex]}\n` });
    expect((await lead.install()).ok).toBe(true);
    expect([lead.skills(), lead.skills(".agents/skills"), await lead.errors()]).toEqual([["b", "c"], ["c", "d"], []]);
  });

  it("follows an update that changes the references, and stays while that update is refused", async () => {
    const { lead, remote } = team(CHAIN);
    await lead.add("a");
    remote.commit(linking("a", "e"), ["skills/b"]);
    lead.edit(".claude/skills/a/SKILL.md", "Read", "Skim");
    await lead.update({ names: "a" });
    expect(lead.skills()).toEqual(["a", "b", "c"]);
    const report = await lead.update({ force: true });
    expect([report.ok, statuses(report)]).toEqual([true, { a: "updated", b: "removed", c: "removed", e: "added" }]);
    expect([lead.skills(), await lead.errors()]).toEqual([["a", "e"], []]);
  });

  it("follows an install of another ref", async () => {
    const { lead, remote } = team(CHAIN);
    await lead.add("a");
    remote.commit(linking("a", "c"));
    remote.git("tag", "v2");
    expect((await lead.add("a", { source: "acme/pack#v2" })).ok).toBe(true);
    expect(lead.packages()).toEqual([{ source: "acme/pack", ref: "v2", only: ["a"] }]);
    expect([lead.skills(), await lead.errors()]).toEqual([["a", "c"], []]);
  });

  it("may be removed, which is said and holds until it is taken out of except", async () => {
    const { lead } = team(CHAIN);
    await lead.add("b");
    expect(warnings(await lead.remove({ names: "c" }))).toEqual([
      expect.stringContaining("skill:c is needed by skill:b"),
    ]);
    expect([lead.packages()[0].except, await lead.errors()]).toEqual([["c"], []]);
    expect(warnings(await lead.add("d"))).toEqual([expect.stringContaining("skill:c is needed by skill:d")]);
    await lead.update();
    expect(lead.skills()).toEqual(["b", "d"]);
    lead.edit("dotpack.yaml", / +except:.*/s, "");
    expect(await lead.errors()).toEqual(["lock"]);
    await lead.install();
    expect([lead.skills(), await lead.errors()]).toEqual([["b", "c", "d"], []]);
  });

  it("is off while all its users are, and disabling it is said", async () => {
    const { lead } = team(CHAIN);
    await lead.add("a,d");
    await lead.disable({ names: "a" });
    expect([lead.skills(), await lead.errors()]).toEqual([["c", "d"], []]);
    await lead.remove({ names: "d" });
    expect([lead.skills(), await lead.errors()]).toEqual([[], []]);
    await lead.enable({ names: "a" });
    expect([lead.skills(), await lead.errors()]).toEqual([["a", "b", "c"], []]);
    expect(warnings(await lead.disable({ names: "c" }))).toEqual([expect.stringContaining("needed by skill:b")]);
  });

  it("may refer back, also to one that is renamed", async () => {
    const { lead } = team({ ...linking("a", "b"), ...linking("b", "a") });
    expect(await lead.add("a", { as: "mine" })).toMatchObject({ ok: true, diagnostics: [] });
    expect(lead.packages()).toEqual([{ source: "acme/pack", only: ["a"], as: "mine" }]);
    expect(statuses(await lead.update())).toEqual({ b: "current", mine: "current" });
    expect([lead.skills(), await lead.errors()]).toEqual([["b", "mine"], []]);
    await lead.remove({ names: "mine" });
    expect([lead.skills(), lead.exists("dotpack.lock")]).toEqual([[], false]);
  });

  it("does not come for a user that is refused", async () => {
    const { lead } = team(CHAIN, { ...CLAUDE, ".claude/skills/a/SKILL.md": markdown("a") });
    expect(statuses(await lead.add("a"))).toEqual({ a: "refused" });
    expect([lead.skills(), lead.exists("dotpack.lock")]).toEqual([["a"], false]);
  });

  it("comes whatever --kind says, and not against the policy", async () => {
    const files = { ...skill("a", "Use [it](../../agents/r.md).\n"), "agents/r.md": markdown("r") };
    const { lead } = team(files, CLAUDE);
    expect(statuses(await lead.add("a", { kinds: "skill" }))).toEqual({ a: "installed", r: "installed" });
    expect(await lead.errors()).toEqual([]);
    await lead.remove({ all: true });
    lead.write({ "dotpack.yaml": `${CLAUDE["dotpack.yaml"]}policy: {deny: [agent]}\n` });
    const report = await lead.add("a");
    expect([report.ok, statuses(report)]).toEqual([false, { a: "installed", r: "refused" }]);
    expect(warnings(report)).toEqual([expect.stringContaining("agent:r is needed by skill:a")]);
    expect(await lead.errors()).toEqual([]);
  });

  it("needs consent of its own, and comes when the install is repeated with it", async () => {
    const { lead } = team({ ...linking("a", "b"), "skills/b/SKILL.md": markdown("b", "allowed-tools: Bash") }, CLAUDE);
    expect([(await lead.add("a")).ok, lead.skills()]).toEqual([false, ["a"]]);
    expect([(await lead.add("a", { allowExec: true })).ok, lead.skills()]).toEqual([true, ["a", "b"]]);
    expect(lead.packages()).toEqual([{ source: "acme/pack", only: ["a"] }]);
  });
});

describe("a server's guard", () => {
  it("comes with the update that adds it, and goes with the server", async () => {
    const { lead, remote } = team({ ...SERVER, ...skill("a") }, CLAUDE);
    await lead.add("mcp-server:db", { kinds: "mcp-server", allowExec: true });
    remote.commit(GUARD);
    const { results } = await lead.update({ names: "db", allowExec: true });
    expect(results).toContainEqual(
      expect.objectContaining({ kind: "hook", status: "added", cameWith: "Needed to guard the server db." }),
    );
    expect([lead.packages()[0].only, await lead.errors()]).toEqual([["db"], []]);
    await lead.remove({ names: "mcp-server:db" });
    expect([lead.exists(".claude/settings.json"), lead.exists("dotpack.lock")]).toEqual([false, false]);
  });
});
