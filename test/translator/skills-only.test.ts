import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { allowPlugins, doctor, hosts, install, list, remove, translate, update, validate } from "../../src/index.js";
import { markdown, ROOT, sandbox, snapshot } from "../support/sandbox.js";

const skill = (more = "", body?: string) => ({ "skills/a/SKILL.md": markdown("a", more, body) });
const ids = (all: readonly { id: string }[]) => all.map(({ id }) => id);
const hostsOf = ({ results }) => results.map(({ host, status }) => `${host} ${status}`);

it.each(["project", "personal"] as const)(
  "every host gets a skill in its %s folder, and loses it again",
  async (scope) => {
    const box = sandbox();
    const all = (await hosts({ ...box.context, all: true })).hosts;
    const rows = all.filter(({ skillsOnly, kinds }) => skillsOnly && kinds.skill.paths[scope].length > 0);
    const [context, root] = [{ ...box.context, scope }, scope === "project" ? box.project : box.home];
    const places = rows.map(({ kinds }) => join(root, kinds.skill.paths[scope][0].replace("~/", ""), "a/SKILL.md"));
    expect(rows.length).toBeGreaterThan(60);
    expect((await install({ ...context, source: box.pack(skill()), hosts: ids(rows) })).ok).toBe(true);
    box.pack(skill("", "Newer.\n"));
    await update(context);
    expect(places.filter((place) => !box.read(place).includes("Newer"))).toEqual([]);
    rmSync(places[0]);
    expect((await doctor(context)).ok).toBe(false);
    await install(context);
    expect((await list(context)).resources).toMatchObject([{ name: "a", state: "ok" }]);
    await remove({ ...context, all: true });
    expect(places.filter(box.exists)).toEqual([]);
  },
);

it("they are in no table, verdict or default until they are named", async () => {
  const box = sandbox();
  box.write({ ".windsurf/skills": null, ".claude": null });
  const paths = [box.pack(skill())];
  const usual = await hosts(box.context);
  const all = await hosts({ ...box.context, all: true });
  expect([usual.hosts.length, usual.hosts.length + usual.more]).toEqual([7, all.hosts.length]);
  expect(Object.keys((await validate({ ...box.context, paths })).resources[0].loads)).toEqual(ids(usual.hosts));
  expect((await validate({ ...box.context, paths, hosts: "roo" })).resources[0].loads.roo).toBe(true);
  expect(hostsOf(await install({ ...box.context, source: box.source }))).toEqual(["claude-code installed"]);
  expect((await hosts({ ...box.context, hosts: "qwen-code" })).hosts).toMatchObject([{ verified: false }]);
});

it("an unknown host gets a near name or a short list", async () => {
  const { context } = sandbox();
  await expect(hosts({ ...context, hosts: "windsruf" })).rejects.toMatchObject({ hint: "Did you mean windsurf?" });
  await expect(hosts({ ...context, hosts: "nothing-like-it" })).rejects.toMatchObject({
    hint: expect.stringMatching(/antigravity, agents-cli\. dotpack hosts --all/),
  });
});

it("another kind is skipped for a host of dotpack.yaml, and refused for a named one", async () => {
  const box = sandbox();
  box.write({ "dotpack.yaml": "version: 2\nhosts: [claude-code, windsurf]\n" });
  const source = box.pack({ "agents/b.md": markdown("b") });
  expect(hostsOf(await install({ ...box.context, source }))).toEqual(["claude-code installed", "windsurf skipped"]);
  expect(hostsOf(await translate({ ...box.context, path: source, to: "windsurf" }))).toEqual(["windsurf refused"]);
});

it.each([
  ["disable-model-invocation: true", "lossy"],
  ["disallowed-tools: Write", "lossy"],
  ["allowed-tools: Bash", "exec"],
])("a skill with %s needs consent", async (key, needs) => {
  const box = sandbox();
  const { results } = await install({ ...box.context, source: box.pack(skill(key)), hosts: "windsurf" });
  expect([results[0].needs, box.exists(".windsurf")]).toEqual([needs, false]);
});

it("a source in one of their folders is read as any other", async () => {
  const box = sandbox();
  const folders = ["skills/a", ".agents/skills/b", ".roo/skills/c", "data/skills/d"];
  const source = box.pack(Object.fromEntries(folders.map((one) => [`${one}/SKILL.md`, markdown(one.slice(-1))])));
  const { resources } = await validate({ ...box.context, paths: [source] });
  const usual = ids((await hosts(box.context)).hosts);
  expect(resources.map(({ name }) => name).sort()).toEqual(["a", "b", "c", "d"]);
  expect(resources.filter(({ dialect }) => !usual.includes(dialect))).toEqual([]);
});

it("a link from a host's folder to the project's own skills is never written through", async () => {
  const box = sandbox();
  box.write({ ...skill("", "Mine.\n"), ".claude/skills/a": { link: "../../skills/a" } });
  const before = snapshot(join(box.project, "skills"));
  const report = await install({ ...box.context, source: box.pack(skill()), hosts: "claude-code", force: true });
  expect([hostsOf(report), snapshot(join(box.project, "skills"))]).toEqual([["claude-code refused"], before]);
});

it("a plugin's host takes the place of one of the same id", async () => {
  const box = sandbox();
  const plugin = readFileSync(join(ROOT, "examples/plugins/acme-host.mjs"), "utf8");
  box.write({ "dotpack.yaml": "plugins: [p.mjs]\n", "p.mjs": plugin.replace('id: "acme"', 'id: "windsurf"') });
  await allowPlugins(box.context);
  const report = await install({
    ...box.context,
    source: box.pack({ "agents/b.md": markdown("b") }),
    hosts: "windsurf",
  });
  expect([hostsOf(report), report.diagnostics]).toEqual([["windsurf installed"], []]);
});
