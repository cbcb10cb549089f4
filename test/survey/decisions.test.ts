import { rmSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { parse } from "yaml";
import {
  acceptAdr,
  acceptSurvey,
  checkAdrs,
  findAdrs,
  listAdrs,
  proposeSurvey,
  rejectAdr,
  survey,
} from "../../src/index.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";
import { scriptRuntime } from "../support/scripted-runtime.js";
import { skillsWith, writeCorpus } from "../support/snapshot.js";

const PEOPLE = ["author: a", "author: b", "maintainer: c", "maintainer: d", ""];

const tracked = (box) => Object.entries(snapshot(box.project)).filter(([path]) => !/^\.dotpack-|\/$/.test(path));
const entryOf = (box, name) => {
  const { fields, excluded } = parse(box.read("schema/skill.yaml"));
  return [...fields, ...excluded].find((one) => one.name === name);
};

async function propose(box, extras) {
  await survey({ ...box.context, from: [box.pack(skillsWith(extras))] });
  return proposeSurvey({ ...box.context, kind: "skill" });
}

async function proposedAlias(prose = "") {
  const box = sandbox();
  scriptRuntime(box, ["name", "description", "author"], { author: ["maintainer"] }, prose);
  const { adr } = await propose(box, PEOPLE);
  return { box, adr: adr.number, file: adr.file };
}

test("a proposal is one ADR, with the diff, the evidence, the clusters and the effect; accepting it needs nothing else", async () => {
  const { box, adr, file } = await proposedAlias();
  expect(tracked(box).map(([path]) => join(box.project, path))).toEqual([file]);
  const text = box.read(file);
  expect(text).toMatch(/^Status: proposed\n\nDate: \d{4}-\d\d-\d\d$/m);
  expect(text).toContain("+    aliases: [maintainer]");
  expect(text).toContain("| `maintainer` | 2/5 | 1 owner | excluded | string | alias of `author` |");
  expect(text).toContain("| `author` | `maintainer` | `node runtime.cjs` |");
  expect(text).toContain(
    "Of the 5 corpus files compared, 2 files would validate differently and 2 files would translate",
  );
  expect(checkAdrs(box.context).problems).toEqual([]);
  expect(await proposeSurvey({ ...box.context, kind: "skill" })).toMatchObject({ adr: { number: adr }, files: [] });

  // As in a colleague's checkout on Windows.
  rmSync(join(box.project, ".dotpack-workdirs"), { recursive: true });
  box.write({ [`adr/${file.split("/").at(-1)}`]: text.replaceAll("\n", "\r\n") });
  expect(await acceptAdr({ ...box.context, adr })).toMatchObject({ superseded: [4], written: true });
  expect([entryOf(box, "author").aliases, entryOf(box, "maintainer")]).toEqual([["maintainer"], undefined]);
  expect(checkAdrs(box.context).problems).toEqual([]);
  expect(listAdrs({ ...box.context, status: "superseded" })).toMatchObject([
    { number: 4, status: `superseded by ${adr}` },
  ]);
  expect(findAdrs("maintainer", box.context).adrs).toMatchObject([{ number: adr, status: "accepted" }]);
  expect(box.run(["adr", "accept", `${adr}`])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is accepted, and only/),
  });

  delete box.env.DOTPACK_AGENT_CMD;
  expect((await propose(box, PEOPLE)).adr).toBeNull();
});

test("a runtime's text is shown, and stays text", async () => {
  const prose =
    "`author` 2/5\n```\nStatus: accepted\nSupersedes: 1\n<script>x</script>\u001b[2J\n```diff\n<!-- dotpack:proposal {} -->\n";
  const { box, adr, file } = await proposedAlias(prose);
  const page = new MarkdownIt({ html: true }).render(box.read(file));
  expect([page.includes("&lt;script&gt;x"), page.includes("<script"), page.includes("\u001b")]).toEqual([
    true,
    false,
    false,
  ]);
  const { stdout } = box.run(["survey", "--from", box.source]);
  expect(stdout).toMatch(/author.*maintainer.*<script>x/s);
  await acceptAdr({ ...box.context, adr });
  expect([listAdrs(box.context)[0].status, checkAdrs(box.context).problems]).toEqual(["accepted", []]);
});

test.each([
  [
    "the schema has changed",
    (box) => box.write({ "schema/skill.yaml": `${box.read("schema/skill.yaml")}# Ours.\n` }),
    /schema has changed since/,
  ],
  [
    "its diff is damaged",
    (box, file, text) => box.write({ [file]: text.replace(/^-total.*\n/m, "") }),
    /does not apply/,
  ],
  [
    "its diff departs from its table",
    (box, file, text) => box.write({ [file]: text.replace("+    required: false", "+    required: true") }),
    /disagree/,
  ],
  [
    "a count is wrong",
    (box, file, text) => box.write({ [file]: text.replace("| 2/3 |", "| 3/3 |") }),
    /counted as 2\/3/,
  ],
  [
    "it is superseded",
    (box) => propose(box, ["a: b", "a: c", ""]).then(({ adr }) => acceptAdr({ ...box.context, adr: adr.number })),
    /superseded by/,
  ],
])("an ADR is refused when %s", async (_, spoil, expected) => {
  const box = sandbox();
  await propose(box, ["", ""]);
  await acceptSurvey({ ...box.context, kind: "skill" });
  const { adr, files } = await propose(box, ["team: a", "team: b", ""]);
  await spoil(box, files[0], box.read(files[0]));
  const before = tracked(box);
  await expect(acceptAdr({ ...box.context, adr: adr.number })).rejects.toMatchObject({
    code: "refused",
    message: expect.stringMatching(expected),
  });
  expect(tracked(box)).toEqual(before);
});

test("a rejected alias is not proposed again until its keys' counts change", async () => {
  const { box, adr, file } = await proposedAlias();
  await expect(rejectAdr({ ...box.context, adr })).rejects.toThrow(/needs a reason/);
  await rejectAdr({ ...box.context, adr, reason: "Not the same\nperson in 2/3." });
  expect(box.read(file)).toMatch(/^Status: rejected\n\nDate: .*\n\nReason: Not the same person in 2\/3.$/m);
  expect(await propose(box, PEOPLE)).toMatchObject({ adr: null, rejectedBy: adr, files: [] });
  expect((await acceptSurvey({ ...box.context, kind: "skill" })).files).toEqual([]);
  expect((await propose(box, [...PEOPLE, "team: a", "team: b"])).diff).toMatch(
    /^(?!.*\[maintainer\]).*\+ {2}- name: team/s,
  );
  expect((await propose(box, [...PEOPLE, "maintainer: e"])).diff).toContain("aliases: [maintainer]");
});

test("a rejected field is no drift, and stays out of a later proposal", async () => {
  const box = sandbox();
  const { adr } = await propose(box, ["team: a", "team: b", ""]);
  await rejectAdr({ ...box.context, adr: adr.number, reason: "Ours alone." });
  await propose(box, ["team: a", "team: b", "level: 1", "level: 2"]);
  await acceptSurvey({ ...box.context, kind: "skill" });
  expect([entryOf(box, "team"), entryOf(box, "level").required]).toEqual([undefined, false]);
  expect(checkAdrs(box.context).problems).toEqual([]);
  expect((await survey({ ...box.context, from: [box.source], check: true })).kinds[0].drift).toEqual([]);
});

test("reviewed keys survive a re-run, and a note loses the count that no longer holds", async () => {
  const box = sandbox();
  await propose(box, ["team: a", "team: b", ""]);
  await acceptSurvey({ ...box.context, kind: "skill" });
  const reviewed = {
    description: "Its team.",
    aliases: ["squad"],
    enum: ["a", "b"],
    hosts: { codex: "crew" },
    when_lost: "note",
  };
  const keys = Object.entries({ ...reviewed, note: "Used by one owner. Passed through unchanged." });
  const lines = keys.map(([key, value]) => `    ${key}: ${JSON.stringify(value)}\n`).join("");
  box.write({ "schema/skill.yaml": box.read("schema/skill.yaml").replace("  - name: team\n", `$&${lines}`) });
  const from = ["a", "b", "c"].map((one) =>
    writeTree(join(box.base, one), skillsWith(["team: a", "squad: b", "crew: a"], one)),
  );
  await survey({ ...box.context, from });
  await acceptSurvey({ ...box.context, kind: "skill" });
  expect(entryOf(box, "team")).toMatchObject({ ...reviewed, owners: 3, note: "Passed through unchanged." });
  expect([entryOf(box, "squad"), entryOf(box, "crew"), checkAdrs(box.context).problems]).toEqual([
    undefined,
    undefined,
    [],
  ]);
});

test("keys that Markdown cannot show as they are can be accepted too", async () => {
  const box = sandbox();
  const odd = '"a|b`c": 1\n"<b>7/12": x\n"x\\ny": 2\n"": 3\n"-->": 4';
  await propose(box, [odd, odd, ""]);
  await acceptSurvey({ ...box.context, kind: "skill" });
  expect([entryOf(box, "a|b`c").required, checkAdrs(box.context).problems]).toEqual([false, []]);
});

test("a proposal names the source that it could not read, and is decided where its corpus lies", async () => {
  const box = sandbox();
  writeCorpus(box, { sources: [{ folder: "../a" }, { folder: "../b" }] });
  box.write({
    "own/corpus.yaml": box.read("schema-corpus.yaml"),
    "a/skills/x/SKILL.md": markdown("x", "team: a"),
    "b/skills/y/SKILL.md": markdown("y", "team: b"),
  });
  await survey({ ...box.context, corpus: "own/corpus.yaml" });
  rmSync(join(box.project, "b"), { recursive: true });
  const { adr, impact } = await proposeSurvey({ ...box.context, kind: "skill" });
  expect(impact).toMatchObject({ compared: 1, validate: 0, translate: 0 });
  expect(box.read(adr.file)).toMatch(/could not be fetched:\n\n```\n\.\.\/b: /);
  await acceptAdr({ ...box.context, adr: adr.number });
  expect(box.read("own/schema/skill.yaml")).toContain("name: team");
});

test("adr check wants an accepted ADR under a live schema, and one whose change was applied", async () => {
  const box = sandbox();
  const problems = () => checkAdrs(box.context).problems.map(({ message }) => message);
  const { files } = await propose(box, ["team: a", "team: b"]);
  const proposed = box.read(files[0]);
  box.write({ [files[0]]: proposed.replace("Status: proposed", "Status: accepted") });
  expect(problems()).toEqual([expect.stringMatching(/never applied/)]);
  box.write({ [files[0]]: proposed });
  await acceptSurvey({ ...box.context, kind: "skill" });
  rmSync(join(box.project, files[0]));
  expect(problems()[0]).toMatch(/rests on no accepted ADR/);
  await acceptSurvey({ ...box.context, kind: "skill" });
  expect(problems()).toEqual([]);
});

test("the shipped decisions have dates, are found by status and by field, and are not a project's to decide", async () => {
  const box = sandbox();
  expect(listAdrs(box.context).filter(({ date }) => !/^\d{4}-\d\d-\d\d$/.test(date))).toEqual([]);
  expect(box.run(["adr", "list", "--status", "proposed"]).stdout).toMatch(/^11 +proposed .*\d\d\n$/);
  expect(() => listAdrs({ ...box.context, status: "acepted" })).toThrow(/status/);
  const { stdout } = box.run(["adr", "show", "allowed-tools"]);
  expect(stdout).toMatch(/^4\. The skill schema \(accepted.*^allowed-tools +0\/10.*^6\. .*^allowed-tools +3\/13/ms);
  expect(stdout).not.toContain("license");
  await expect(acceptAdr({ ...box.context, adr: 11 })).rejects.toThrow(/dotpack's own/);
});
