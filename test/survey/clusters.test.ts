import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BUILT_IN_ADAPTERS } from "../../src/adapters/index.js";
import { acceptSurvey, checkAdrs, survey } from "../../src/index.js";
import { loadSchema } from "../../src/schema/schema-file.js";
import { readEvidence, toCounts } from "../../src/survey/count/evidence.js";
import { withHostKeys } from "../../src/survey/review/grounds.js";
import { audit } from "../../src/survey/runtime/audit.js";
import { checkProse } from "../../src/survey/runtime/prose.js";
import { markdown, ROOT, sandbox } from "../support/sandbox.js";
import { scriptRuntime } from "../support/scripted-runtime.js";
import { findingsOf, skillsWith, tableOf } from "../support/snapshot.js";

const surveyOf = async (box, files) => (await survey({ ...box.context, from: [box.pack(files)] })).kinds[0];

const agentsWith = (extras: string[]) =>
  Object.fromEntries(extras.map((more, n) => [`agents/a${n}.md`, markdown(`a${n}`, more)]));

test.each([
  ["skill", "user_invocable: false", "user-invocable"],
  ["skill", "UserInvocable: false", "user-invocable"],
  ["skill", "disable-model-invokation: true", "disable-model-invocation"],
  ["skill", "when-to-use: now", "when_to_use"],
  ["skill", "effort: high"],
  ["skill", "maxTurns: 3"],
  // A spelling of a setting stays out even where it cannot be read as that setting.
  ["skill", "User_Invocable: [a]"],
  ["agent", "max-turns: 3", "maxTurns"],
  ["agent", "permission_mode: plan", "permissionMode"],
  ["agent", "effort: high"],
  ["agent", "permissions: { bash: allow }"],
  ["agent", "model_reasoning_effort: high"],
  ["agent", "allowed_tools: Read"],
])("a %s's %s does not become a universal field", async (kind, line, field = undefined) => {
  const box = sandbox();
  const [key] = line.split(":");
  const result = await surveyOf(box, (kind === "skill" ? skillsWith : agentsWith)([line, line, ""]));
  expect(tableOf(result)[key]).toBe("2 excluded");
  expect(result.clusters).toEqual(field ? [{ field, aliases: [key], proposedBy: "builtin" }] : []);
  await acceptSurvey({ ...box.context, kind });
  const { fields, excluded } = parse(box.read(`schema/${kind}.yaml`));
  expect(fields.map(({ name }) => name)).not.toContain(key);
  expect(excluded.find(({ name }) => name === (field ?? key))).toMatchObject({
    reason: "adapter-layer",
    ...(field && { aliases: expect.arrayContaining([key]) }),
  });
  expect(checkAdrs(box.context).problems).toEqual([]);
});

test("the built-in runtime joins spellings, leaves different words apart, and passes the audit itself", async () => {
  const box = sandbox();
  const result = await surveyOf(
    box,
    skillsWith([
      "code-owner: a\nreview_tier1: a\nsite_url: a\nsiteUrl: b\nteam: a\npath: a",
      "codeOwner: b\nreview_tier2: a\nteams: [a]",
    ]),
  );
  expect(result.clusters).toEqual([{ field: "code-owner", aliases: ["codeOwner"], proposedBy: "builtin" }]);
  expect(tableOf(result)).toMatchObject({ "code-owner": "1 optional", codeOwner: "1 excluded" });
  const counts = toCounts(readEvidence(join(result.workdir, "evidence.json")));
  const grounds = withHostKeys(
    { counts, reviewed: loadSchema("skill"), floor: { examples: 2, owners: 1 } },
    BUILT_IN_ADAPTERS,
  );
  expect(audit(result.workdir, grounds, "builtin")).toMatchObject({ findings: [], clusters: result.clusters });
});

const PEOPLE = skillsWith([
  "author: a\nowner: a",
  "author: b\nlicense: MIT",
  "maintainer: c\nwriter: c",
  "maintainer: d\nmodel: opus",
  "people: [e]\nmaintainer-name: e",
]);

test.each([
  [["maintainer"], ["maintainer"], []],
  ["maintainer", ["maintainer"], []],
  [["owner", "maintainer"], ["maintainer"], [/owner is no alias of author: they stand side by side in 1 example/]],
  [["maintainer", "writer"], ["maintainer"], [/writer is no alias .* it and maintainer stand side by side/]],
  [["maintainer", "people"], ["maintainer"], [/people is no alias .* differ in type/]],
  [["maintainer", "creator"], ["maintainer"], [/creator is no alias .* no example has it/]],
  [["maintainer", "author", { a: 1 }], ["maintainer"], [/own name/, /no example has it/]],
  [["model"], [], [/model is no alias .* a field of its own/, /maintainer: Omitted/]],
])("the audit of the aliases %j admits %j", async (aliases, admitted, expected) => {
  const box = sandbox();
  scriptRuntime(box, ["name", "description", "author"], { author: aliases });
  const result = await surveyOf(box, PEOPLE);
  expect(findingsOf(result.audit)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(result.clusters.flatMap((cluster) => cluster.aliases)).toEqual(admitted);
  expect(tableOf(result).maintainer).toBe("2 optional");
});

const evidence = (kind) => toCounts(readEvidence(join(ROOT, `schema/evidence/${kind}.json`)));
const claimsOf = (text, kind = "skill") =>
  checkProse(text, { counts: evidence(kind), reviewed: loadSchema(kind), floor: { examples: 2, owners: 1 } });

// Of the ten skills, from four owners, all have name and description, three license, one keywords and one metadata.
test.each([
  "`license` appears in #/10 files.",
  "The license field appears in #/10 files.",
  "license is in # of 10 skills",
  "License is set in # out of the 10 examples.",
  "# of 10 files have a license.",
  "Only # of the ten files carry `license`, and all have `name`.",
  "10/10 have `name`, #/10 have `license`.",
  "`name` is in 10/10 and license in # / 10.",
  "**license** (#/10, 1 owner)",
  "`license`: `#/10`",
  "`license` is used by #0% of the files.",
  "#0 percent of skills declare a license",
  "`license` is present in # files.",
  "Unlike `name`, `license` is in #/10.",
  "`name` and `license` are in 10/10 and #/10 respectively.",
  "`license` is rare. It appears in #/10.",
  "### license\n\nSeen in #/10 files.",
  "The `license` key turns up\nin # of 10 files.",
  "| Field | Count | Owners |\n|---|---|---|\n| license | # | 1 |",
  "1. `license` — #/10",
  "In #/10 files there is a license.",
  "`license` occurs # times.",
  "10 files were surveyed, of which # have `license`.",
  "`name` 10/10\n`license` #/10",
  "## Sections\n\n`license` is a field, in #/10.",
])("a count is checked in: %s", (text) => {
  const faults = (count) =>
    claimsOf(text.replace(/#(?![# ]*(license|Sections))/, count)).filter(({ message }) => message);
  expect([faults("3"), faults("7")]).toEqual([[], [{ field: "license", message: expect.stringContaining("3/10") }]]);
});

test.each([
  "`license` 3/10 and `keywords` 1/10 go together, in #/10.",
  "`license` (3/10) + `keywords` (1/10) = #/10",
  "`license` is in 3/10 and `keywords` in 1/10. Together they cover # of 10 files.",
  "`name` 10/10\n\n- `license` 3/10\n- `keywords` 1/10\n\nCombined: #/10",
])("a cluster's sum is checked in %j", (text) => {
  const faults = (count) => claimsOf(text.replace("#", count)).filter(({ message }) => message);
  expect(faults("4")).toEqual([]);
  expect(faults("7")).toMatchObject([{ message: expect.stringContaining("cites 7") }]);
});

test.each([
  ["Every file has a `license`.", "Every file has a `name`."],
  ["license appears in every file", "description appears in every file"],
  ["All skills have name, description and license.", "All skills have name and description."],
  ["All 10 files set `keywords`.", "All 10 files set `name`."],
  ["`license` is always present.", "`license` is not in every file."],
  ["No file uses `metadata`.", "No file uses `allowed-tools`."],
  ["Most skills have a license.", "Most skills lack a license."],
  ["`license` is missing from 3/10.", "`license` is missing from 7/10."],
  ["`license` is in 3/12.", "`license` is in under half of the files."],
  ["`license` is in seven of ten files.", "`license` is in three of ten files."],
  ["`license` is used by three owners.", "`license` is used by a single owner."],
  ["`priority` 2/10", "`priority` 0/10"],
  ["The priority field appears in 10/10 files.", "The name field appears in 10/10 files."],
  ["priority: 3/10", "license: 3/10"],
  ["Many skills use the `priority` field.", "`short-description` is nested, in 1/10."],
  ["`license` and `licence_id` are spellings of one field.", "`keywords` and `tags` are synonyms."],
  ["`name` and `description` are the same field.", "`keywords` and `metadata` together are in 2/10."],
  ["Two thirds of the files have a license.", "A third of the files have a license."],
  ["`name` and `license` never appear together.", "`name` and `license` appear together."],
  ["`keywords` is a string.", "`keywords` is a list."],
  ["The license key is never used.", "`keywords` (1/10) and `metadata` never appear together."],
  ["`license` is rare: 3 files lack it.", "`license` is rare: 7 files lack it."],
  ["`license` is required.", "`license` is optional."],
  ["It is in 7/12.", "I read 10 files from 4 owners, and `name` is in all."],
  ["## Sections\n\n- When to use: 9/10", "## Sections\n\n- When to use: 4/10"],
])("%s is false, and %s is true", (wrong, right) => {
  expect(claimsOf(wrong).filter(({ message }) => message)).not.toEqual([]);
  expect(claimsOf(right)).toEqual(expect.arrayContaining([{}]));
  expect(claimsOf(right).filter(({ message }) => message)).toEqual([]);
});

test("an honest answer in a model's own words has no fault", () => {
  const text = `# Field clusters for agent

I checked the counts against all 8 files (4 owners, surveyed on 2026-01-12), and I doubt none of them.

## Counts

- \`name\` 8/8 (100%), \`description\` 8/8: every example has both, so they are required.
- \`model\` 8/8. It is optional by override, e.g. because a host may inherit it. Values such as \`sonnet\` name one vendor's models.
- \`tools\` 5/8 (62.5%), from 2 of 4 owners. It is a string in 5/5, and 3 files omit \`tools\`.

A field needs 2 examples to pass the floor, and is required only if every example has it.

## Spellings

No two keys are spellings of one field. \`maxTurns\` and \`max_turns\` do not occur: \`maxTurns\` 0/8.

## Body sections

Headings such as "Philosophy" (2/8) recur, and are only advice.
`;
  expect(claimsOf(text, "agent").filter(({ message }) => message)).toEqual([]);
});

test("a runtime is not given the fetcher's tokens", async () => {
  const box = sandbox({ DOTPACK_AGENT_CMD: "./run.sh", GITHUB_TOKEN: "one", GH_TOKEN: "two", MODEL_KEY: "three" });
  box.write({ "run.sh": { executable: '#!/bin/sh\necho "$GITHUB_TOKEN$GH_TOKEN$MODEL_KEY" > seen\n' } });
  await survey({ ...box.context, kinds: ["skill"], offline: true });
  expect(readFileSync(join(box.project, "seen"), "utf8")).toBe("three\n");
});
