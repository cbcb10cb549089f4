import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { acceptSurvey, checkAdrs, listAdrs, survey } from "../../src/index.js";
import { markdown, ROOT, sandbox, snapshot } from "../support/sandbox.js";
import { findingsOf, gitHubWith, NEW, OLD, skillsWith, writeCorpus } from "../support/snapshot.js";

const BEFORE = skillsWith(["license: a\nkeywords: [k]\nlevel: 1", "license: b", "license: c"]);
const AFTER = skillsWith(["tags: [t]\nlevel: high", "tags: [u]", "license: c"]);

/** A project whose own corpus, pinned at OLD, has been surveyed and accepted. */
async function reviewed(after = AFTER, flags = []) {
  const box = sandbox();
  writeCorpus(box, { kinds: { skill: Object.keys(BEFORE).map((path) => ({ repo: "ann/pack", commit: OLD, path })) } });
  await gitHubWith(box, { "ann/pack": { [OLD]: BEFORE, [NEW]: after } });
  await survey(box.context);
  await acceptSurvey({ ...box.context, kind: "skill" });
  if (flags.length > 0) await gitHubWith(box, { "ann/renamed": { [OLD]: BEFORE, [NEW]: after } }, flags);
  return box;
}

const outsideWorkdirs = (box) =>
  Object.entries(snapshot(box.base)).filter(([path]) => !path.includes(".dotpack-workdirs"));

const driftOf = async (box) => findingsOf((await survey({ ...box.context, update: true })).kinds[0].drift);

test("--update --check reports drift with exit 1, and writes nothing but the workdir", async () => {
  const box = await reviewed();
  const before = outsideWorkdirs(box);
  expect((await box.start(["survey", "--check"])).code).toBe(0);
  const { code, json } = await box.start(["survey", "--update", "--check", "--json"]);
  expect(code).toBe(1);
  expect(findingsOf(json.kinds[0].drift).sort()).toEqual([
    "keywords: Lost: went from 1/3 to 0/3. In ann/pack (-1).",
    "level: Its type went from number to string. In ann/pack.",
    "license: The schema has it required; 1/3 makes it excluded. In ann/pack.",
    "license: Went from 3/3 to 1/3. In ann/pack (-2).",
    "tags: Gained: went from 0/3 to 2/3. In ann/pack (+2).",
    "tags: The schema has it excluded; 2/3 makes it optional. In ann/pack (+2).",
  ]);
  expect(outsideWorkdirs(box)).toEqual(before);
});

test("--update moves only the pins, and changed text is no drift", async () => {
  const box = await reviewed({ ...BEFORE, "skills/s1/SKILL.md": markdown("s1", "license: b", "Other words.\n") });
  const corpus = box.read("schema-corpus.yaml");
  expect(await driftOf(box)).toEqual([]);
  expect(box.read("schema-corpus.yaml")).toBe(corpus.replaceAll(OLD, NEW));
});

test("a moved file is followed, and a vanished one keeps its pin and its place in the total", async () => {
  const [s0, s1] = Object.values(BEFORE);
  const box = await reviewed({ "skills/s0/SKILL.md": s0, "kit/s1/SKILL.md": s1 });
  expect(await driftOf(box)).toEqual([
    expect.stringMatching(/skills\/s1\/SKILL.md.* moved to .*kit\/s1/),
    expect.stringMatching(/s2\/SKILL.md.* vanished/),
  ]);
  expect(parse(box.read("schema-corpus.yaml")).kinds.skill.slice(1)).toEqual([
    { repo: "ann/pack", commit: NEW, path: "kit/s1/SKILL.md" },
    { repo: "ann/pack", commit: OLD, path: "skills/s2/SKILL.md" },
  ]);
});

test("a renamed repository gets its new name", async () => {
  const box = await reviewed(BEFORE, ["--rename", "ann/pack=ann/renamed"]);
  expect(await driftOf(box)).toEqual(Array(3).fill(expect.stringMatching(/moved to ann\/renamed/)));
  expect(box.read("schema-corpus.yaml")).not.toContain("ann/pack");
});

test("a deleted repository is drift, even with an empty cache", async () => {
  const box = await reviewed();
  await gitHubWith({ ...box, base: box.source }, {});
  box.env.DOTPACK_HOME = join(box.base, "empty");
  expect(await driftOf(box)).toEqual(Array(3).fill(expect.stringMatching(/vanished: the repository is deleted/)));
});

test("accept shows the difference, keeps comments and overrides, and leaves the ADRs true", async () => {
  const box = await reviewed();
  const override = "    override: { decision: required, reason: Hosts need it., source: a manual }\n";
  const commented = box.read("schema/skill.yaml").replace("  - name: license", "  # Ours.\n$&");
  box.write({ "schema/skill.yaml": commented.replace("  - name: name\n", `$&${override}`) });
  await survey({ ...box.context, update: true });
  const before = outsideWorkdirs(box);
  expect(box.run(["survey", "accept", "skill", "--dry-run"]).stdout).toMatch(/^\+ +- name: tags$/m);
  expect(outsideWorkdirs(box)).toEqual(before);

  expect(box.run(["survey", "accept", "skill"]).stdout).toMatch(/name: The override is no longer needed/);
  const text = box.read("schema/skill.yaml");
  expect(text).toContain(override);
  expect(text).toMatch(/excluded:[\s\S]*# Ours.\n {2}- name: license/);
  expect(parse(text).fields.map(({ name }) => name)).toEqual(["name", "description", "tags"]);
  expect(JSON.parse(box.read("schema/json/skill.json")).properties.tags.type).toBe("array");
  expect(box.read("schema/evidence/skill.json")).not.toMatch(/Follow these steps|Use when/);
  const [earlier, drafted] = listAdrs(box.context).slice(-2);
  expect([earlier.status, drafted.status]).toEqual([`superseded by ${drafted.number}`, "accepted"]);
  expect(checkAdrs(box.context).problems).toEqual([]);
  expect((await survey({ ...box.context, offline: true, check: true })).ok).toBe(true);
  expect((await acceptSurvey({ ...box.context, kind: "skill" })).files).toEqual([]);
});

test("a census records its counts and proposes, and changes no schema", async () => {
  const box = sandbox();
  writeCorpus(box, { census: "mine", sources: [{ folder: box.pack(AFTER) }] });
  const [live] = (await survey(box.context)).kinds;
  expect([live.drift, live.proposals.map(({ field }) => field)]).toEqual([[], ["tags", "license"]]);
  const { files } = await acceptSurvey({ ...box.context, kind: "skill" });
  expect(files).toEqual([
    "schema/evidence/mine/skill.json",
    expect.stringMatching(/^adr\/00[1-9]\d-mine-skill-census.md$/),
  ]);
  expect((await survey({ ...box.context, offline: true })).kinds[0].fields).toEqual(live.fields);
});

test("accept needs a survey, and spares a file that is not dotpack's", () => {
  const box = sandbox();
  box.write({ "schema/skill.yaml": "openapi: 3\n" });
  expect(box.run(["survey", "accept", "skill"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/survey skill/),
  });
  box.run(["survey", "skill", "--offline"]);
  expect([box.run(["survey", "accept", "skill"]).code, box.read("schema/skill.yaml")]).toEqual([2, "openapi: 3\n"]);
});

test("an installed package is never written to", () => {
  const box = sandbox();
  const installed = join(box.project, "node_modules/dotpack");
  for (const part of ["dist", "schema", "adr", "package.json", "schema-corpus.yaml"]) {
    cpSync(join(ROOT, part), join(installed, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(installed, "node_modules"));
  const before = snapshot(installed);
  const run = (cwd, ...args) =>
    spawnSync(process.execPath, [join(installed, "dist/bin.cjs"), ...args], { cwd, env: box.env }).status;
  const corpus = ["--corpus", join(installed, "schema-corpus.yaml")];
  expect([
    run(box.project, "survey", "skill", "--offline", ...corpus),
    run(box.project, "survey", "accept", "skill"),
    run(box.project, "adr", "check"),
    run(installed, "survey", "--offline"),
  ]).toEqual([0, 0, 0, 2]);
  expect(snapshot(installed)).toEqual(before);
  expect(box.read("schema/skill.yaml")).toBe(readFileSync(join(ROOT, "schema/skill.yaml"), "utf8"));
  expect(readdirSync(join(box.project, "adr"))).toEqual([expect.stringMatching(/^\d{4}-skill-schema.md$/)]);
});

test("a project's drafts follow the shipped decisions, and an adr/ about other things hides none", async () => {
  const other = sandbox();
  other.write({ "adr/0001-use-postgres.md": "# Use Postgres\n" });
  const shipped = listAdrs(other.context).map(({ title }) => title);
  expect(shipped).toHaveLength(readdirSync(join(ROOT, "adr")).length);
  const titles = listAdrs((await reviewed()).context).map(({ title }) => title);
  expect(titles).toEqual([...shipped, "The skill schema"]);
});

test("decisions about other things neither fail the check nor displace a shipped one, beside a project's own schema", async () => {
  const box = await reviewed();
  const before = listAdrs(box.context);
  box.write({
    "adr/0001-record-decisions.md": "# Record decisions\n\n## Status\n\nAccepted\n",
    "adr/0005-use-postgres.md": "# 5. Use Postgres\n\nStatus: accepted\n",
  });
  expect(listAdrs(box.context)).toEqual(before);
  box.write({ "adr/0900-use-sqlite.md": "# ADR 900: Use SQLite\n\nSupersedes: 5\n" });
  expect(listAdrs(box.context).find(({ number }) => number === 5)).toMatchObject({
    title: "The agent schema",
    status: "accepted",
  });
  expect(checkAdrs(box.context).problems).toEqual([]);
});

test("a check that ran ahead of the pins cannot be accepted", async () => {
  const box = await reviewed();
  await survey({ ...box.context, update: true, check: true });
  await expect(acceptSurvey({ ...box.context, kind: "skill" })).rejects.toThrow(/does not pin/);
});

test("a project's first draft says how it differs from the shipped counts", async () => {
  expect(listAdrs((await reviewed()).context).at(-1).text).toContain("metadata: Lost: went from 1/10 to 0/3.");
});
