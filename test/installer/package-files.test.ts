// The files of a package that several resources own together, in the lock and through updates.
import { expect, it } from "vitest";
import { IGNORING, LINES, skill, team } from "../support/team.js";

const reading = (name: string, ...files: string[]) =>
  skill(name, files.map((file) => `Read [it](../../shared/${file}).\n`).join(""));
const PACK = {
  ".claude-plugin/plugin.json": '{"name": "kit"}',
  "shared/one.md": "One.\n",
  "shared/two.md": "Two.\n",
  ...reading("a", "one.md"),
  ...reading("b", "one.md", "two.md"),
  ...reading("c", "two.md"),
};
const ONE = ".agents/dotpack/packages/kit/shared/one.md";
const statuses = ({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status]));

it("update takes along what shares a changed file, and nothing else", async () => {
  const { lead, remote } = team(PACK);
  await lead.add("a,b,c");
  remote.commit({ "shared/one.md": "New.\n" });
  expect(statuses(await lead.update({ names: "a" }))).toEqual({ a: "updated", b: "updated" });
  expect([lead.read(ONE), await lead.errors()]).toEqual(["New.\n", []]);
  remote.commit({ "shared/one.md": "Newer.\n", "shared/two.md": "Newer.\n" });
  expect(statuses(await lead.update({ names: "a" }))).toEqual({ a: "updated", b: "updated", c: "updated" });
});

it("so does an install of a newer commit, on the hosts that each has", async () => {
  const { lead, remote } = team(PACK);
  await lead.add("a", { hosts: "codex" });
  remote.commit({ "shared/one.md": "New.\n" });
  expect((await lead.add("b")).ok).toBe(true);
  expect([lead.read(ONE), lead.skills(), await lead.errors()]).toEqual(["New.\n", ["b"], []]);
});

it("--force does not discard the edit of a resource that was not named", async () => {
  const { lead, remote } = team(PACK);
  await lead.add("a,b");
  lead.edit(".claude/skills/b/SKILL.md", "Read", "Skim");
  remote.commit({ "shared/one.md": "New.\n" });
  expect(statuses(await lead.update({ names: "a", force: true }))).toEqual({ a: "refused" });
  expect([lead.read(ONE), lead.read(".claude/skills/b/SKILL.md")]).toEqual(["One.\n", expect.stringContaining("Skim")]);
});

it("the lock lists each file once, and a clone checks them without its source", async () => {
  const scripts = Array.from({ length: 40 }, (_, at) => [`shared/lib/s${at}.py`, `print(${at})\n`]);
  const users = Array.from({ length: 10 }, (_, at) => reading(`u${at}`, "lib/s0.py", "one.md"));
  const { lead, clone, goOffline } = team(Object.assign({ ...PACK }, Object.fromEntries(scripts), ...users));
  await lead.add("plugin:kit");
  const lock = lead.read("dotpack.lock");
  expect(lock.match(/s39\.py/g)).toHaveLength(1);
  expect(lock.split("\n").length).toBeLessThan(42 + 13 * 6 + 20);
  const mate = clone();
  goOffline();
  expect([await mate.errors(), (await mate.install()).ok, mate.git("status", "--short")]).toEqual([[], true, ""]);
  mate.write({ ".agents/dotpack/packages/kit/shared/lib/s39.py": "edited\n" });
  expect(await mate.errors()).toContain("modified");
});

it.each([["committed"], ["ignored", IGNORING]])("a merge converges where the files are %s", async (_, own) => {
  const { lead } = team(PACK, own);
  await lead.add("a,c");
  await lead.diverge(
    () => lead.remove({ names: "a" }),
    async () => {
      await lead.add("b");
    },
  );
  lead.write({ "dotpack.yaml": `${IGNORING["dotpack.yaml"]}packages:\n  - {source: acme/pack, only: [b, c]}\n` });
  expect((await lead.install()).ok).toBe(true);
  expect([lead.skills(), lead.read(ONE), await lead.errors()]).toEqual([["b", "c"], "One.\n", []]);
});

it("an edit of a shared file is merged once, and stays while one of its owners does", async () => {
  const { lead, remote, clone } = team({ ...PACK, "shared/one.md": LINES }, IGNORING);
  await lead.add("a,b");
  lead.edit(ONE, "five\n", "five\nmine\n");
  remote.commit({ "shared/one.md": LINES.replace("one", "theirs") });
  expect(statuses(await lead.update({ names: "a", merge: true }))).toEqual({ a: "updated", b: "updated" });
  const merged = `${LINES.replace("one", "theirs")}mine\n`;
  expect([lead.read(ONE), await lead.errors()]).toEqual([merged, []]);
  expect(statuses(await lead.update())).toEqual({ a: "current", b: "current" });
  await lead.remove({ names: "a" });
  const mate = clone();
  expect([(await mate.install({ frozen: true })).ok, mate.read(ONE)]).toEqual([true, merged]);
});
