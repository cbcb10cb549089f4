import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { accessibilityFaults, startBrowser } from "../support/browser.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, openSandbox, sandbox } from "../support/sandbox.js";
import { gitHubWith, OLD, skillsWith, writeCorpus } from "../support/snapshot.js";

const PHONE = { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true };

const shared = openSandbox();
let browser: Awaited<ReturnType<typeof startBrowser>>;
/** The report on two repositories with a past, which changed after they were pinned. */
let report: string;
let ann: ReturnType<typeof gitRemote>;

/** A runtime that gives these fields for skills, and none for another kind. */
function scriptedRuntime(box, fields: object[], notes: string) {
  const script = `const { writeFileSync } = require("node:fs");
    process.chdir(process.argv[2]);
    const kind = require("node:path").basename(process.cwd());
    writeFileSync("output/clusters.md", ${JSON.stringify(notes)});
    writeFileSync("output/schema.yaml", JSON.stringify({ kind, fields: kind === "skill" ? ${JSON.stringify(fields)} : [] }));`;
  box.env.DOTPACK_AGENT_CMD = join(
    box.pack({ "run.cjs": { executable: `#!/usr/bin/env node\n${script}` } }),
    "run.cjs",
  );
}

async function reportOf(box, ...flags: string[]): Promise<string> {
  const { code, stdout, stderr } = await box.start(["survey", ...flags, "--report", "report.html"]);
  expect(code, stdout + stderr).toBeLessThan(2);
  return join(box.project, "report.html");
}

beforeAll(async () => {
  browser = await startBrowser();
  const on = (day: string) => {
    Object.assign(shared.env, { GIT_AUTHOR_DATE: `${day}T12:00:00Z`, GIT_COMMITTER_DATE: `${day}T12:00:00Z` });
  };
  on("2024-01-10");
  ann = gitRemote(shared, skillsWith(["legacy: true", ""], "a"), { name: "ann" });
  const bobs = {
    ...skillsWith(["license: Apache-2.0\nmaintainer: Bob", "maintainer: Bob"], "b"),
    "skills/linked/SKILL.md": { link: "../b0/SKILL.md" },
    ".claude/agents/one.md": markdown("one", "model: sonnet\nmaxTurns: 3"),
    ".gemini/agents/two.md": markdown("two", "temperature: 0.2"),
    "gone/SKILL.md": markdown("gone"),
  };
  const bob = gitRemote(shared, bobs, { name: "bob" });
  on("2024-06-10");
  const pinned = ann.commit(skillsWith(["license: MIT\nauthor: Ann", "license: MIT\nauthor: Ann"], "a"));
  on("2024-12-10");
  ann.commit(skillsWith(["license: MIT\nnovel: 1"], "new"));
  bob.commit({}, ["gone"]);
  writeCorpus(shared, {
    kinds: { skill: [{ git: bob.url, commit: bob.first, owner: "bob", path: "gone/SKILL.md" }] },
    sources: [
      { git: ann.url, commit: pinned, owner: "ann" },
      { git: bob.url, commit: bob.first, owner: "bob" },
    ],
  });
  const fields = [
    { name: "author", type: "string", required: false, appears_in: "2/6", aliases: ["maintainer"] },
    { name: "license", type: "string", required: false, appears_in: "5/6" },
  ];
  scriptedRuntime(
    shared,
    fields,
    "# Clusters\n\n`author` 2/6 and `maintainer` 2/6. Both keys name whoever wrote the skill.\n",
  );
  report = await reportOf(shared, "--update", "--history", "--every", "3m");
});

afterAll(async () => {
  await browser?.close();
  shared.dispose();
});

const fieldButtons = (page: Page) => page.getByRole("rowheader").getByRole("button");
const names = (page: Page) => fieldButtons(page).allTextContents();
const section = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const part = (page: Page, name: string) => page.getByRole("heading", { level: 3, name, exact: true }).locator("..");
const lines = async (list) =>
  (await list.getByRole("listitem").allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
const openField = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();
const focused = (page: Page) => page.evaluate(() => document.activeElement.textContent);

/** Opens every field and every fold. */
async function openAll(page: Page) {
  await fieldButtons(page).evaluateAll((all) => all.map((one) => one.click()));
  await page.locator("details").evaluateAll((all) => all.map((one) => one.setAttribute("open", "")));
}

test("search finds a field by its name, by another way to write it, and by a value", async () => {
  const page = await browser.open(report);
  const found = async (text: string) => {
    await page.getByLabel("Search").fill(text);
    return names(page);
  };
  expect(await found("LICEN")).toEqual(["license"]);
  expect(await found("max_turns")).toEqual(["maxTurns"]);
  expect(await found("maintainer")).toEqual(["maintainer", "author"]);
  expect(await found("apache")).toEqual(["license"]);
  expect(await page.getByRole("rowheader").innerText()).toContain("has Apache-2.0");
  expect(await found(".*")).toEqual([]);
  expect(await page.getByRole("status").innerText()).toBe("No field matches.");
});

test("the filters narrow the fields, and a dialect has counts of its own", async () => {
  const page = await browser.open(report);
  const examples = () =>
    page
      .getByRole("row", { name: /^temperature/ })
      .getByRole("cell")
      .nth(1)
      .innerText();
  await page.getByLabel("Kind").selectOption("agent");
  expect(await names(page)).toEqual(["name", "description", "model", "maxTurns", "temperature"]);
  expect(await examples()).toBe("1/2");
  await page.getByLabel("Dialect").selectOption("gemini-cli");
  expect(await names(page)).toEqual(["name", "description", "temperature"]);
  expect(await examples()).toBe("1/1");
  expect(await section(page, "Drift").innerText()).not.toContain("novel");
});

test("a heading sorts the table, and again the other way", async () => {
  const page = await browser.open(report);
  await page.getByLabel("Kind").selectOption("skill");
  const sortBy = async (name: string) => {
    await page.getByRole("button", { name, exact: true }).click();
    return [await page.getByRole("columnheader", { name }).getAttribute("aria-sort"), ...(await names(page))];
  };
  const byName = ["author", "description", "license", "maintainer", "name", "novel"];
  expect(await sortBy("Examples")).toEqual([
    "ascending",
    "novel",
    "author",
    "maintainer",
    "license",
    "name",
    "description",
  ]);
  expect(await sortBy("Field")).toEqual(["ascending", ...byName]);
  expect(await sortBy("Field")).toEqual(["descending", ...byName.toReversed()]);
});

test("a field opens to its values, owners, files, ADR and line over time", async () => {
  const page = await browser.open(report);
  await openField(page, "license");
  expect(await lines(part(page, "Commonest values"))).toEqual(["MIT 3/4", "Apache-2.0 1/4"]);
  expect(await lines(part(page, "Owners"))).toEqual(["ann 3/4", "bob 1/4"]);
  expect(await lines(part(page, "Example files"))).toContain(`${ann.url}/skills/a0/SKILL.md`);

  await page.getByText("ADR 4: The skill schema").click();
  expect(await part(page, "Decision records").innerText()).toMatch(/\(accepted, \d{4}-.*`license` \| 3\/10/s);

  const history = part(page, "Over time");
  await history.getByText("The figures").click();
  const figures = await lines(history);
  // The skill that is gone still counts today, at its pin, but not in the last commit.
  expect([figures[0], figures.at(-1)].map((line) => line.split(" ")[1])).toEqual(["1/5", "4/5"]);
  const dots = history.getByRole("img", { name: "Its share of files over time" }).locator("circle");
  await dots.first().waitFor();
  const heights = await dots.evaluateAll((all) => all.map((dot) => -Number(dot.getAttribute("cy"))));
  expect(heights).toHaveLength(figures.length);
  expect(heights.at(-1)).toBeGreaterThan(heights[0]);
});

test("a field names the hosts that read it", async () => {
  const page = await browser.open(report);
  await openField(page, "maxTurns");
  expect(await part(page, "Summary").innerText()).toMatch(/Read by\s+claude-code/);
});

test("the page shows clusters, the audit, drift with its repository, and what was not counted", async () => {
  const page = await browser.open(report);
  await page.getByLabel("Kind").selectOption("skill");
  await openAll(page);
  const text = (name: string) => section(page, name).innerText();
  expect(await text("Clusters")).toMatch(/author is also written as maintainer.*Both keys name whoever/s);
  expect(await text("Audit")).toMatch(/license .*5\/6.*4\/6/);
  expect((await lines(section(page, "Drift"))).find((line) => line.includes("novel"))).toContain(ann.url);
  expect(await text("No longer written")).toContain("legacy");
  expect(await text("Passed over")).toContain("skills/linked/SKILL.md");
  expect(await text("Sources not fetched")).toContain("gone/SKILL.md");
});

test("with no history and nothing to compare with, the page says so", async () => {
  const box = sandbox();
  const page = await browser.open(await reportOf(box, "--from", box.pack(skillsWith(["", ""]))));
  await openField(page, "name");
  expect(await part(page, "Over time").innerText()).toContain("No history was counted");
  expect(await section(page, "Drift").innerText()).toContain("no earlier counts");
  expect(await section(page, "Drift").innerText()).not.toContain("No drift");
});

test("the keyboard alone searches, filters, sorts and opens", async () => {
  const page = await browser.open(report);
  const tabTo = async (target) => {
    for (let presses = 0; presses < 20; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element.matches(":focus-visible"))) return;
    }
    throw new Error(`Tab does not reach ${target}.`);
  };
  await tabTo(page.getByLabel("Search"));
  await page.keyboard.type("ma");
  await tabTo(page.getByLabel("Kind"));
  await page.keyboard.type("s");
  await tabTo(page.getByRole("button", { name: "Field", exact: true }));
  await page.keyboard.press("Enter");
  expect(await names(page)).toEqual(["maintainer", "author"]);
  await tabTo(fieldButtons(page).first());
  await page.keyboard.press("Space");
  await tabTo(page.getByText("The figures"));
  await page.keyboard.press("Enter");
  expect((await lines(part(page, "Over time"))).at(-1)).toContain("2/5");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  expect([await focused(page), await page.locator("[aria-expanded=true]").count()]).toEqual(["maintainer", 0]);
});

test.for([
  ["in light", { colorScheme: "light" }],
  ["in dark", { colorScheme: "dark" }],
  ["on a phone", PHONE],
] as const)("%s, everything has its label and its contrast, and fits the width", async ([, options]) => {
  const page = await browser.open(report, options);
  await page.getByLabel("Kind").selectOption("skill");
  await openAll(page);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
  const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(paper === "rgb(255, 255, 255)").toBe(options.colorScheme !== "dark");
});

test("surveyed text stays text, and a secret stays hidden", async () => {
  const box = sandbox();
  const token = `ghp_${"Zq7Lm2Xv9Rt4Kd8Wn3Hb6Yc1Pf5Gs0Ja7Ue2"}`;
  const keys = [
    "</script><b>1</b>",
    "<!--<script>",
    "<img src=x onerror=alert(1)>",
    "__proto__",
    "$&",
    "",
    "k".repeat(400),
  ];
  const frontmatter = [
    ...keys.map((key) => `${JSON.stringify(key)}: "javascript:alert(1)"`),
    `"\\u202egnp": 1\nmetadata:\n  "<i>nested</i>": 1\nnote: ${token}\napi_key: x9Kq2LmZ7vR4\n${token}: 1`,
  ].join("\n");
  const files = {
    'skills/a"><b #/SKILL.md': markdown("a", frontmatter),
    [`skills/${token}/SKILL.md`]: markdown("b", frontmatter),
  };
  await gitHubWith(box, { "ann/pack": { [OLD]: files } });
  box.write({ "javascript:alert(1)/skills/c/SKILL.md": markdown("c", frontmatter) });
  writeCorpus(box, { sources: [{ repo: "ann/pack", commit: OLD }, { folder: "javascript:alert(1)" }] });
  scriptedRuntime(
    box,
    [{ name: "<u>invented</u>", appears_in: "1/3" }],
    `\`name\` 3/3.\n\nSee </pre><s>notes</s> [a](javascript:alert(1)) ${token}`,
  );
  const page = await browser.open(await reportOf(box), PHONE);
  await openAll(page);

  expect(await names(page)).toEqual(
    expect.arrayContaining([...keys.map((key) => key || '""'), "\ufffdgnp", "<secret>"]),
  );
  const text = await page.locator("main").innerText();
  for (const shown of ["<i>nested</i>", "<u>invented</u>", "</pre><s>notes</s>", "javascript:alert(1)/skills/c"]) {
    expect(text).toContain(shown);
  }
  expect(await page.locator("#report :is(b, i, u, s, img, script)").count()).toBe(0);
  const addresses = await page.locator("main a").evaluateAll((links) => links.map(({ href }) => href));
  expect(new Set(addresses)).toEqual(
    new Set([`https://github.com/ann/pack/blob/${OLD}/skills/a%22%3E%3Cb%20%23/SKILL.md`]),
  );
  expect(box.read("report.html")).not.toMatch(new RegExp(`${token.slice(4)}|x9Kq2LmZ7vR4`));
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
});

test("of thousands of fields a part is drawn, and search and sorting cover them all", async () => {
  const box = sandbox();
  const keysOf = (file: number) => Array.from({ length: 50 }, (_, n) => `key${file * 50 + n}: ${n}`).join("\n");
  const folder = box.pack(skillsWith(Array.from({ length: 100 }, (_, file) => keysOf(file))));
  const page = await browser.open(await reportOf(box, "--from", folder));
  expect([await page.getByRole("status").innerText(), await fieldButtons(page).count()]).toEqual(["5,002 fields.", 50]);
  await page.getByRole("button", { name: "Field", exact: true }).dblclick();
  expect((await names(page)).slice(0, 3)).toEqual(["name", "key4999", "key4998"]);
  await section(page, "Fields").getByRole("button", { name: "Show 200 more" }).press("Enter");
  expect([await fieldButtons(page).count(), await focused(page)]).toEqual([250, "key4950"]);
  await page.getByLabel("Search").fill("key1234");
  expect(await names(page)).toEqual(["key1234"]);
});
