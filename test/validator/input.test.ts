import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install, validate } from "../../src/index.js";
import { checked } from "../support/checked.js";
import { markdown, ROOT, sandbox } from "../support/sandbox.js";

const REPOSITORY = {
  ".claude/skills/own/SKILL.md": markdown("own"),
  ".gemini/agents/helper.md": markdown("helper", "tools: [read_file]"),
  "plugins/kit/skills/packed/SKILL.md": markdown("packed"),
  "plugins/kit/agents/README.md": "# Agents\n",
  "categories/data/analyst.md": markdown("analyst"),
};

describe("what it takes", () => {
  it.each([
    [".", ["own", "helper", "analyst", "packed"]],
    ["plugins/kit/skills/packed", ["packed"]],
    ["plugins/kit/skills/packed/SKILL.md", ["packed"]],
    ["categories/data/analyst.md", ["analyst"]],
  ])("finds the resources of %s", async (path, names) => {
    const { resources, diagnostics } = await checked(REPOSITORY, { paths: [path] });
    expect(resources.map(({ name }) => name)).toEqual(names);
    expect(diagnostics).toEqual([]);
  });

  it("checks a file once when paths overlap", async () => {
    const { resources, rules } = await checked(REPOSITORY, {
      paths: [".", "plugins/kit", "categories/data/analyst.md"],
    });
    expect([resources.length, rules]).toEqual([4, []]);
  });

  it("sees a name repeat across the files that were named", async () => {
    const files = { "agents/a.md": markdown("same"), "agents/b.md": markdown("same") };
    expect((await checked(files, { paths: Object.keys(files) })).rules).toEqual(["duplicate-name"]);
  });
});

describe("one bad file gives one clear diagnostic, and the others go on", () => {
  it.each([
    ["broken YAML", '---\nname: bad\ndescription: "open\n---\nBody\n', "unreadable", /not valid YAML/],
    ["frontmatter that never closes", "---\nname: bad\n\nBody\n", "unreadable", /never closed/],
    [
      "a merge conflict",
      markdown("bad", `${"<".repeat(7)} HEAD\na: 1\n${"=".repeat(7)}`),
      "unreadable",
      /merge conflict/,
    ],
    ["an empty body", markdown("bad", "", ""), "empty-body", /no body/],
    ["an empty file", "", "empty-body", /empty/],
    ["a binary file", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1]), "unreadable", /not UTF-8/],
    ["UTF-16", Buffer.from(`\uFEFF${markdown("bad")}`, "utf16le"), "unreadable", /not UTF-8/],
    ["a name that is a path", markdown("../../bad"), "name-slug", /is a path/],
  ])("%s", (_, content, rule, message) => {
    const box = sandbox();
    box.write({ "skills/bad/SKILL.md": content, "skills/good/SKILL.md": markdown("good") });
    const { code, json, stderr } = box.run(["validate", "--json"]);
    expect([code, stderr]).toEqual([1, ""]);
    expect(json.diagnostics).toMatchObject([
      {
        rule,
        severity: "error",
        file: "skills/bad/SKILL.md",
        message: expect.stringMatching(message),
        hint: expect.stringMatching(/\w/),
      },
    ]);
    expect(json.resources.map(({ ok }) => ok)).toEqual([false, true]);
  });

  it("a missing path among others", async () => {
    const { diagnostics, resources } = await checked(REPOSITORY, { paths: ["nowhere", "plugins"] });
    expect(diagnostics).toMatchObject([{ file: "nowhere", severity: "error", hint: "Check the path." }]);
    expect(resources).toMatchObject([{ name: "packed", ok: true }]);
  });

  it("a missing path alone cannot run, and shows no stack", () => {
    expect(sandbox().run(["validate", "nowhere"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: "error: nowhere does not exist.\n  Check the path.\n",
    });
  });

  it("a link that leaves the source", async () => {
    const files = { "skills/a/SKILL.md": markdown("a"), "skills/a/ref.md": { link: "../../../home" } };
    expect((await checked(files)).rules).toEqual(["bundled-file"]);
  });

  it("a flood of one fault is counted and not listed", async () => {
    const body = Array.from({ length: 500 }, (_, at) => `[a](gone-${at}.md)\n`).join("");
    const { diagnostics } = await checked({ "skills/a/SKILL.md": markdown("a", "", body) });
    expect([diagnostics.length, diagnostics.at(-1).message]).toEqual([25, expect.stringContaining("475 more")]);
  });

  it.each(["[", "](", "`", "<!--", "@a", "token=", "\u200B", "\\", "#"])(
    "a very long line of %j stays a short report",
    async (piece) => {
      const line = piece.repeat(300_000);
      const report = await checked({ "skills/a/SKILL.md": markdown("a", "", `](x ${line}`), "AGENTS.md": `@ ${line}` });
      expect(report.rules).toEqual(expect.arrayContaining(["body-size", "memory-length"]));
      expect(JSON.stringify(report.diagnostics).length).toBeLessThan(20_000);
    },
  );
});

describe("a project's own files", () => {
  it("have no finding after an install for every host", async () => {
    const box = sandbox();
    box.write({ "AGENTS.md": "# Project\n\nRun the tests.\n" });
    const hosts = Object.keys((await validate(box.context)).resources[0].loads);
    await install({
      ...box.context,
      source: join(ROOT, "examples/release-kit"),
      all: true,
      hosts,
      allowLossy: true,
      allowExec: true,
    });
    const report = await validate({ ...box.context, strict: true });
    expect(report.resources.length).toBeGreaterThan(hosts.length);
    expect(report.diagnostics).toEqual([]);
  });
});
