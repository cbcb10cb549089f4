import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, install, remove, update } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const ROOT = "${CLAUDE_PLUGIN_ROOT}";
const hosts = ["claude-code"];
const MARKET = {
  ".claude-plugin/marketplace.json": JSON.stringify({
    name: "m",
    plugins: ["p", "q"].map((name) => ({ name, source: `./${name}` })),
  }),
  "p/.claude-plugin/plugin.json": JSON.stringify({ name: "p", dependencies: ["q"] }),
  "p/skills/a/SKILL.md": markdown("a", "", `Read ${ROOT}/shared/rules.md and [b](../b/SKILL.md).\n`),
  "p/skills/b/SKILL.md": markdown("b"),
  "p/shared/rules.md": "Rules.\n",
  "q/.claude-plugin/plugin.json": JSON.stringify({ name: "q" }),
  "q/skills/c/SKILL.md": markdown("c"),
};
const namesIn = ({ results }) => results.map(({ name }) => name).sort();

async function expectSettled(box, again) {
  const before = snapshot(box.project);
  expect([(await install(again)).ok, (await update(box.context)).ok]).toEqual([true, true]);
  rmSync(join(box.project, ".claude"), { recursive: true });
  expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
  expect([snapshot(box.project), (await check(box.context)).findings]).toEqual([before, []]);
  await remove({ ...box.context, all: true });
  expect(snapshot(box.project)).toEqual({});
}

describe("a part of a package that is named as the source", () => {
  it.each([
    ["git", "p/skills/a"],
    ["git", "p/skills/a/SKILL.md"],
    ["folder", "p/skills/a"],
  ])("brings what it refers to: %s, %s", async (type, path) => {
    const box = sandbox();
    const source = type === "git" ? `${gitRemote(box, MARKET).url}//${path}` : join(box.pack(MARKET), path);
    const options = { ...box.context, source, hosts };
    const report = await install(options);
    expect([namesIn(report), report.results.flatMap(({ losses }) => losses)]).toEqual([["a", "b"], []]);
    expect(box.read(/Read (\S+)/.exec(box.read(".claude/skills/a/SKILL.md"))[1])).toBe("Rules.\n");
    await expectSettled(box, options);
  });

  it("brings the plugins that it depends on", async () => {
    const box = sandbox();
    const options = { ...box.context, source: `${gitRemote(box, MARKET).url}//p`, all: true, hosts };
    const report = await install(options);
    expect([report.ok, namesIn(report)]).toEqual([true, ["a", "b", "c"]]);
    await expectSettled(box, options);
  });

  it("stays the source if it needs nothing, or if the policy admits no more", async () => {
    const box = sandbox();
    const folder = box.pack(MARKET);
    box.write({ "dotpack.yaml": `version: 2\npolicy:\n  sources: ["${folder}/p/skills/*"]\n` });
    const report = await install({ ...box.context, source: join(folder, "p/skills/a"), hosts });
    expect([namesIn(report), report.results[0].losses[0].field]).toEqual([["a"], "references"]);
    const other = sandbox();
    await install({ ...other.context, source: join(folder, "p/skills/b"), hosts });
    expect(other.read("dotpack.yaml")).toContain("p/skills/b");
  });
});

describe("two plugins' agents of one name", () => {
  it.each([[[["pc", "qc"]]], [[["pc"], ["qc"]]]])("each serve their own command: %j", async (runs) => {
    const box = sandbox();
    const own = (plugin: string) => ({
      [`${plugin}/agents/r.md`]: markdown("r", "", `Of ${plugin}.\n`),
      [`${plugin}/commands/${plugin}c.md`]: `---\ndescription: Does it.\n---\nUse the agent ${plugin}:r\n`,
    });
    const source = box.pack({ ...MARKET, ...own("p"), ...own("q") });
    for (const only of runs) expect((await install({ ...box.context, source, only, hosts })).ok).toBe(true);
    for (const plugin of ["p", "q"]) {
      const [, agent] = /agent (\S+)/.exec(box.read(`.claude/commands/${plugin}c.md`));
      expect(box.read(`.claude/agents/${agent}.md`)).toContain(`Of ${plugin}.`);
    }
    await expectSettled(box, { ...box.context, source, only: ["qc"], hosts });
  });
});
