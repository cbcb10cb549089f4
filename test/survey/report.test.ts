import { expect, test } from "vitest";
import { proposeSurvey, survey } from "../../src/index.js";
import { toPageFile } from "../../src/survey/report/page-file.js";
import { markdown, sandbox } from "../support/sandbox.js";
import { gitHubWith, OLD, skillsWith, writeCorpus } from "../support/snapshot.js";

// test/browser/ has what the page does once it is open.

const dataIn = (page: string) => JSON.parse(/id="data">([^<]*)/.exec(page)[1]);

test("the report holds surveyed text only as data, and names no folder of this machine", async () => {
  const box = sandbox();
  const key = "</script><!--<script>alert(1)";
  await gitHubWith(box, {
    "ann/pack": { [OLD]: { "skills/a/SKILL.md": markdown("a", `"${key}": 1`), "skills/b/SKILL.md": "---\nname: b" } },
  });
  writeCorpus(box, { sources: [{ repo: "ann/pack", commit: OLD }] });
  await survey({ ...box.context, report: "out/census.html" });
  const page = box.read("out/census.html");
  expect(page.match(/<\/?script|<!--/g)).toEqual(["<script", "</script", "<script", "</script"]);
  expect(page).not.toContain(box.base);
  const [{ fields, failures }] = dataIn(page).kinds;
  expect(fields.map(({ name }) => name)).toContain(key);
  expect(failures).toMatchObject([
    { name: "unclosed-frontmatter", examples: [{ name: "ann/pack/skills/b/SKILL.md" }] },
  ]);
});

test("a field has the shipped and the project's ADRs about it, and none about other things", async () => {
  const box = sandbox();
  const from = [box.pack(skillsWith(["license: MIT\nmood: calm", "license: MIT\nmood: wild"]))];
  const adrsAbout = async (field: string) => {
    const { kinds, adrs } = dataIn(box.read((await survey({ ...box.context, from })).report));
    const numbers = kinds[0].fields.find(({ name }) => name === field).adrs;
    return adrs.filter(({ number }) => numbers.includes(number));
  };
  box.write({ "adr/0004-our-database.md": "# 4. Our database\n\nStatus: accepted\n\nIts `license` suits us.\n" });
  expect((await adrsAbout("license"))[0].title).toBe("The skill schema");
  expect(await adrsAbout("mood")).toEqual([]);

  await proposeSurvey({ ...box.context, kind: "skill" });
  expect(await adrsAbout("mood")).toMatchObject([{ status: "proposed", text: expect.not.stringContaining("<!--") }]);
});

test.for([
  [
    { source: "ann/pack", commit: OLD, path: 'a"> #/b.md' },
    `https://github.com/ann/pack/blob/${OLD}/a%22%3E%20%23/b.md`,
  ],
  [
    { source: "https://github.com/ann/pack.git", commit: OLD, path: "b.md" },
    `https://github.com/ann/pack/blob/${OLD}/b.md`,
  ],
  [{ source: "ann/pack", path: "b.md" }, undefined],
  [{ source: "ann/pack", commit: OLD, path: "\ud800.md" }, undefined],
  [{ source: "https://example.com/ann/pack.git", commit: OLD, path: "b.md" }, undefined],
  [{ source: "javascript:alert(1)/x", commit: OLD, path: "b.md" }, undefined],
] as const)("the example %j links to %s", ([place, address]) => {
  expect(toPageFile(place).address).toBe(address);
});
