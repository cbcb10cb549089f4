import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { acceptSurvey, addSources, survey } from "../../src/index.js";
import { appendSources } from "../../src/survey/corpus/add-sources.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox } from "../support/sandbox.js";
import { gitHubWith, OLD, skillsWith, tableOf, writeCorpus } from "../support/snapshot.js";

test("a link is no example, by git, by GitHub or in a folder", async () => {
  const box = sandbox();
  const files = {
    ...skillsWith(["", "", ""]),
    "AGENTS.md": "Be brief.\n",
    "CLAUDE.md": { link: "AGENTS.md" },
    ".claude/skills": { link: "../skills" },
    "skills/alias/SKILL.md": { link: "../s0/SKILL.md" },
  };
  const { url, first, folder } = gitRemote(box, files);
  await gitHubWith(box, { "ann/pack": { [OLD]: files } });
  for (const source of [{ git: url, commit: first }, { repo: "ann/pack", commit: OLD }, { folder }]) {
    writeCorpus(box, { sources: [source] });
    const { kinds, passedOver } = await survey(box.context);
    expect(kinds.map(({ kind, total }) => `${kind} ${total}`)).toEqual(["skill 3", "memory 1"]);
    expect(passedOver.map(({ reason, files }) => [reason, files.map(({ path }) => path)])).toEqual([
      ["link", [".claude/skills", "CLAUDE.md", "skills/alias/SKILL.md"]],
    ]);
  }
});

test("survey add starts a corpus that extends the shipped one, and the survey names who changed it", async () => {
  const box = sandbox();
  const one = gitRemote(box, skillsWith(["level: 1", "level: 2"]), { name: "one" });
  const two = gitRemote(box, skillsWith(["level: 3"], "t"), { name: "two" });
  expect(box.run(["survey", "add", one.url, two.url]).code).toBe(0);
  expect(parse(box.read("schema-corpus.yaml"))).toEqual({
    version: 1,
    extends: "shipped",
    sources: [one, two].map(({ url, first }) => ({ git: url, commit: first })),
  });
  // GitHub cannot be reached: the shipped files count from their evidence.
  const [result] = (await survey({ ...box.context, kinds: ["skill"] })).kinds;
  expect([result.total, result.baseline]).toEqual([13, { total: 10 }]);
  expect(result.drift.find(({ field }) => field === "level")).toMatchObject({
    message: `Gained: went from 0/10 to 3/13. In ${one.url} (+2), ${two.url} (+1).`,
    sources: [one.url, two.url],
  });

  const newer = one.commit(skillsWith(["", ""]));
  const add = async (...sources) => (await addSources({ ...box.context, sources })).sources[0];
  expect(await add(one.url)).toMatchObject({ status: "unchanged", commit: one.first });
  expect(await add(`${one.url}#main`)).toMatchObject({ status: "moved", commit: newer });
  const before = box.read("schema-corpus.yaml");
  await expect(add(box.source, `${one.url}-gone`)).rejects.toThrow("Could not fetch 1 of 2 sources");
  expect([box.read("schema-corpus.yaml"), before.includes(newer)]).toEqual([before, true]);
});

test("survey add pins owner/repo and a path through GitHub", async () => {
  const box = sandbox();
  await gitHubWith(box, { "ann/pack": { [OLD]: skillsWith([""]) } });
  await expect(addSources({ ...box.context, sources: ["ann/pack/nowhere"] })).rejects.toThrow("no such file");
  await addSources({ ...box.context, sources: ["ann/pack/skills"] });
  expect(parse(box.read("schema-corpus.yaml")).sources).toEqual([{ repo: "ann/pack", commit: OLD, path: "skills" }]);
});

test.each([
  ["version: 1 # ours", "version: 1 # ours\nsources:\n  - { folder: new }\n"],
  ["sources: # none yet\nversion: 1\n", "sources: # none yet\n  - { folder: new }\nversion: 1\n"],
  [
    "sources:\n-   folder:  a # first\n\n# Then this.\nversion: 1\n",
    "sources:\n-   folder:  a # first\n- { folder: new }\n\n# Then this.\nversion: 1\n",
  ],
  ["sources:\r\n  - {folder: a} # a\r\n", "sources:\r\n  - {folder: a} # a\r\n  - { folder: new }\r\n"],
  ["# Ours.\nsources: []\n", "# Ours.\nsources:\n  - { folder: new }\n"],
])("a source is added in place to %j", (before, after) => {
  expect(appendSources(before, [{ folder: "new", at: [] }])).toBe(after);
});

test("a corpus extends another, with its folders and its share, and counts no source twice", async () => {
  const box = sandbox();
  box.pack({ ...skillsWith(Array(24).fill("")), "skills/broken/SKILL.md": "No frontmatter.\n" });
  cpSync(box.source, join(box.project, "team/pack"), { recursive: true });
  box.write({
    "team/base.yaml": "version: 1\nrequired: 0.95\nsources: [{ folder: pack }]\n",
    "mine/skills/m/SKILL.md": markdown("m"),
  });
  for (const sources of [[{ folder: "mine" }], [{ folder: "mine" }, { folder: "./team/pack" }]]) {
    writeCorpus(box, { extends: "team/base.yaml", sources });
    const [result] = (await survey(box.context)).kinds;
    expect([result.total, tableOf(result).name]).toEqual([26, "25 required"]);
  }
  writeCorpus(box, { extends: "schema-corpus.yaml" });
  await expect(survey(box.context)).rejects.toThrow("extends itself");
});

test("with no baseline the survey does not say that there is no drift", () => {
  const box = sandbox();
  const { stdout } = box.run(["survey", "--from", box.pack(skillsWith(["license: a", "license: b", ""]))]);
  expect(stdout).toContain("There is no baseline for skill");
  expect(stdout).not.toContain("No drift");
});

test("folders that were accepted are the baseline of their next survey, and of no other folder's", async () => {
  const box = sandbox();
  const from = [box.pack(skillsWith(["license: a", "license: b", ""]))];
  await survey({ ...box.context, from });
  await acceptSurvey({ ...box.context, kind: "skill" });
  const [same] = (await survey({ ...box.context, from })).kinds;
  expect([same.baseline, same.drift]).toEqual([{ total: 3 }, []]);

  box.write({ "more/skills/new/SKILL.md": markdown("new", "license: c") });
  const [grown] = (await survey({ ...box.context, from: [...from, "more"] })).kinds;
  expect(grown.drift).toContainEqual({
    field: "license",
    message: "Went from 2/3 to 3/4. In more (+1).",
    sources: ["more"],
  });
  expect((await survey({ ...box.context, from: ["more"] })).kinds[0].baseline).toBeUndefined();
});
