import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readFrontmatter } from "../../src/formats/frontmatter.js";
import { install, sync } from "../../src/index.js";
import { metadataComment, parseInstructions, SCOPE_END } from "../../src/sync/instructions.js";
import { markdown, openSandbox, sandbox, snapshot } from "../support/sandbox.js";

// The scope makes CLAUDE.md a copy, and the mention GEMINI.md.
const AGENTS = `# Project

Use tabs.

<!-- dotpack:scope globs: *.sql -->
## Queries
Use indexes.
Ask @dba first.
${SCOPE_END}

Run the tests.
`;
const EVERY_TARGET = "sync:\n  targets: [CLAUDE.md, GEMINI.md, .cursor/rules, skills/house/SKILL.md]\n";

async function synced(files = {}) {
  const box = sandbox();
  box.write({ "AGENTS.md": AGENTS, ...files });
  const run = (options = {}) => sync({ ...box.context, ...options });
  const edit = (path: string, from: string, to: string) => box.write({ [path]: box.read(path).replace(from, to) });
  const bodyOf = (path: string) => box.read(path).replace(/<!-- dotpack:sync .*\n/, "");
  return { box, run, edit, bodyOf, first: await run() };
}

const states = ({ targets }) => Object.fromEntries(targets.map(({ path, state }) => [path, state]));

describe("rendering", () => {
  it("makes a scoped section a rule where the host has them, and states its globs elsewhere", async () => {
    const { first, bodyOf } = await synced();
    expect(Object.keys(states(first))).toEqual(["CLAUDE.md", ".claude/rules/queries.md", "GEMINI.md"]);
    expect(bodyOf("CLAUDE.md")).toBe("# Project\n\nUse tabs.\n\nRun the tests.\n");
    expect(bodyOf(".claude/rules/queries.md")).toBe(
      '---\npaths:\n  - "*.sql"\n---\n## Queries\nUse indexes.\nAsk @dba first.\n',
    );
    expect(bodyOf("GEMINI.md")).toContain("Applies only to files matching: `*.sql`\n\n## Queries");
  });

  it("puts the marker after any frontmatter", async () => {
    const { box } = await synced({ "dotpack.yaml": EVERY_TARGET });
    for (const path of ["skills/house/SKILL.md", ".claude/rules/queries.md", ".cursor/rules/queries.mdc"]) {
      expect(box.read(path)).toMatch(/^---\n[\s\S]*?\n---\n<!-- dotpack:sync /);
    }
  });

  it("drops a name, carries a description and unknown keys, and inlines imports where it must", async () => {
    const text =
      '<!-- dotpack:meta {"name":"house","description":"Our way","team":"core"} -->\n@docs/a.md\n\nAsk @dba.\n';
    const { first, bodyOf } = await synced({
      "AGENTS.md": text,
      "docs/a.md": "Imported.\n",
      "dotpack.yaml": EVERY_TARGET,
    });
    expect(bodyOf("GEMINI.md")).toContain(
      '<!-- dotpack:meta v1 {"description":"Our way","team":"core"} -->\n@docs/a.md\n',
    );
    expect(bodyOf("skills/house/SKILL.md")).toBe(
      '---\nname: house\ndescription: Our way\n---\n<!-- dotpack:meta v1 {"team":"core"} -->\nImported.\n\nAsk @dba.\n',
    );
    expect(first.targets.flatMap(({ warnings }) => warnings).join()).toMatch(/description.*backticks.*inlined/);
  });

  it("gives a nested AGENTS.md targets beside it, and withdraws them when it goes", async () => {
    const { box, run, bodyOf } = await synced({ "apps/web/AGENTS.md": AGENTS, "node_modules/a/AGENTS.md": "Theirs" });
    expect([box.exists("apps/web/GEMINI.md"), box.exists("node_modules/a/CLAUDE.md")]).toEqual([true, false]);
    expect(readFrontmatter(bodyOf(".claude/rules/apps/web/queries.md")).fields.paths).toEqual(["apps/web/**/*.sql"]);
    rmSync(join(box.project, "apps/web/AGENTS.md"));
    await run();
    expect(Object.keys(snapshot(box.project)).filter((path) => path.includes("web"))).toEqual([]);
  });
});

describe("drift", () => {
  it("is found in either direction, and a plain sync refreshes only the stale target", async () => {
    const { box, run, edit } = await synced();
    edit("AGENTS.md", "tabs", "spaces");
    edit("GEMINI.md", "Run the tests.", "Mine.");
    const before = snapshot(box.project);
    const checked = box.run(["sync", "--check", "--diff"]);
    expect([checked.code, snapshot(box.project)]).toEqual([1, before]);
    expect(checked.stdout).toContain("-Use tabs.\n+Use spaces.");
    expect(states(await run())).toMatchObject({ "CLAUDE.md": "stale", "GEMINI.md": "edited" });
    expect([box.read("CLAUDE.md").includes("spaces"), box.read("GEMINI.md").includes("Mine.")]).toEqual([true, true]);
  });

  it("is not a change of line ends", async () => {
    const { box, run } = await synced();
    for (const path of ["AGENTS.md", "CLAUDE.md"]) box.write({ [path]: box.read(path).replaceAll("\n", "\r\n") });
    expect(await run({ check: true })).toMatchObject({ ok: true, drift: false });
  });
});

describe("a file without the marker", () => {
  it("is skipped and named until it is adopted, with a way back", async () => {
    const { box } = await synced({ "CLAUDE.md": "Mine\n" });
    expect([box.run(["sync", "--force"]).stdout, box.read("CLAUDE.md")]).toEqual([
      expect.stringContaining("--adopt CLAUDE.md"),
      "Mine\n",
    ]);
    expect(box.run(["sync", "--adopt", "CLAUDE.md", "--force"]).stdout).toContain("-Mine");
    expect([box.read("CLAUDE.md.dotpack-backup"), box.read("CLAUDE.md")]).toEqual([
      "Mine\n",
      expect.stringContaining("Use tabs."),
    ]);
  });

  it("is never written through when it is a link to AGENTS.md", async () => {
    const { box, run } = await synced({ "CLAUDE.md": { link: "AGENTS.md" } });
    expect(states(await run({ adopt: ["CLAUDE.md"], force: true }))["CLAUDE.md"]).toBe("linked");
    expect(box.read("AGENTS.md")).toBe(AGENTS);
  });
});

describe("--reverse", () => {
  it.each([
    ["CLAUDE.md", "Run the tests.", "Run the tests.\nThen lint."],
    ["CLAUDE.md", "Use tabs.\n\n", ""],
    [".claude/rules/queries.md", "Use indexes.", "Avoid scans."],
    ["GEMINI.md", "## Queries", "## SQL"],
  ])("promotes an edit of %s, once", async (path, from, to) => {
    const { box, run, edit } = await synced();
    edit(path, from, to);
    expect((await run({ reverse: path })).ok).toBe(true);
    expect(box.read("AGENTS.md").replaceAll("\n\n\n", "\n\n")).toBe(AGENTS.replace(from, to));
    expect((await run({ reverse: path })).drift).toBe(false);
  });

  it("promotes a rule's globs", async () => {
    const { box, run, edit } = await synced();
    edit(".claude/rules/queries.md", "*.sql", "db/**");
    await run({ reverse: ".claude/rules/queries.md" });
    expect(parseInstructions(box.read("AGENTS.md"), "").sections[0].metadata.globs).toEqual(["db/**"]);
  });

  it("merges with other changes, from git's history on a machine without the cache", async () => {
    const { box, run, edit } = await synced();
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t.test", ...args], {
        cwd: box.project,
        env: box.env,
        stdio: "pipe",
      });
    for (const args of [["init"], ["add", "."], ["commit", "-m", "first"]]) git(...args);
    rmSync(join(box.home, ".dotpack"), { recursive: true });
    edit("AGENTS.md", "# Project", "# Renamed\n\nIntro.");
    edit("CLAUDE.md", "Run the tests.", "Run everything.");
    await run({ reverse: "CLAUDE.md" });
    expect(box.read("AGENTS.md")).toBe(
      AGENTS.replace("# Project", "# Renamed\n\nIntro.").replace("the tests", "everything"),
    );
  });

  it("refuses when both sides changed the same line", async () => {
    const { box, run, edit } = await synced();
    edit("AGENTS.md", "tabs", "spaces");
    edit("CLAUDE.md", "tabs", "both");
    const { ok, targets } = await run({ reverse: "CLAUDE.md" });
    expect([ok, targets[0].reason]).toEqual([false, expect.stringContaining("both changed")]);
    expect([box.read("AGENTS.md").includes("Use spaces"), box.read("CLAUDE.md").includes("Use both")]).toEqual([
      true,
      true,
    ]);
  });
});

it("fans the project's own resources out, and withdraws what is deleted", async () => {
  const own = {
    "ai/skills/a/SKILL.md": markdown("a"),
    "ai/agents/b.md": markdown("b"),
    "ai/CLAUDE.md": "Own memory\n",
  };
  const { box, run } = await synced({ "dotpack.yaml": "hosts: [claude, gemini]\nsync:\n  resources: ai\n", ...own });
  expect([".claude/skills/a", ".agents/skills/a", ".gemini/agents/b.md"].map(box.exists)).toEqual([true, true, true]);
  expect(["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((path) => box.read(path).split("Own memory").length)).toEqual([
    2, 2, 2,
  ]);
  expect((await run()).drift).toBe(false);
  rmSync(join(box.project, "ai/skills"), { recursive: true });
  box.write({ "ai/agents/b.md": "---\nname: [broken\n---\n" });
  await run();
  expect([".claude/skills", ".agents", ".gemini/agents/b.md"].map(box.exists)).toEqual([false, false, true]);
});

it("takes installed memory into AGENTS.md only, and from there into each target once", async () => {
  const { box, run } = await synced();
  const source = box.pack({ "memory/CLAUDE.md": "Shared advice\n", "rules/r.md": "A rule\n" });
  await install({ ...box.context, source, all: true, hosts: ["claude", "agents-cli"] });
  const counts = (text) => ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((path) => box.read(path).split(text).length - 1);
  expect(counts("Shared advice")).toEqual([1, 1, 1]);
  expect((await run({ check: true })).ok).toBe(true);
  expect([counts("Shared advice"), counts("A rule")]).toEqual([
    [1, 1, 1],
    [1, 0, 1],
  ]);
});

describe("bad input stops before any write, with its file and line", () => {
  it.each([
    [{ "dotpack.yaml": "hosts: [claude]\nsync:\n  targets: 3\n" }, "dotpack.yaml:3"],
    [{ "dotpack.yaml": "sync:\n  targets: [../x/SKILL.md]\n" }, "dotpack.yaml:2"],
    [{ "AGENTS.md": "A\n<!-- dotpack:scope {globs: a} -->\nB\n" }, "AGENTS.md:2"],
    [{ "AGENTS.md": `A\n\n${SCOPE_END}\n` }, "AGENTS.md:3"],
    [{ "AGENTS.md": `<!-- dotpack:scope {"globs": [ -->\n${SCOPE_END}\n` }, "AGENTS.md:1"],
    [{ "AGENTS.md": `<!-- dotpack:scope name: ../../x -->\n${SCOPE_END}\n` }, "AGENTS.md:1"],
    [{ "AGENTS.md": "@a.md\n", "a.md": "A\n@AGENTS.md\n" }, "a.md:2"],
    [{ "AGENTS.md": "A\n@../outside.md\n" }, "AGENTS.md:2"],
    [{ "AGENTS.md": "@out.md\n", "out.md": { link: "../home" } }, "AGENTS.md:1"],
  ])("%j", (files, place) => {
    const box = sandbox();
    const before = snapshot(box.write({ "AGENTS.md": AGENTS, ...files }));
    const { code, stderr } = box.run(["sync"]);
    expect([code, stderr, snapshot(box.project)]).toEqual([2, expect.stringContaining(`${place}:`), before]);
  });
});

it("renders any instructions the same every time, loses no text, and has nothing to do a second time", () => {
  const line = fc.constantFrom(
    "Plain.",
    "",
    "a --> b",
    "---",
    "# Title",
    `\`\`\`\n${SCOPE_END}\n<!-- dotpack:sync v1 -->\n\`\`\``,
  );
  const text = fc.array(line, { maxLength: 4 }).map((lines) => ["Start.", ...lines].join("\n"));
  const metadata = fc.record({
    description: fc.constantFrom(undefined, "ends --> here", "two\nlines"),
    globs: fc.subarray(["*.ts", "src/**/*.{a,b}"]),
    ext: fc.record({ team: fc.constantFrom("core", "-->") }, { requiredKeys: [] }),
  });
  const property = fc.asyncProperty(
    text,
    fc.array(fc.tuple(metadata, text), { maxLength: 3 }),
    async (main, sections) => {
      const written = [
        "Ask @dba.",
        main,
        ...sections.flatMap(([one, body]) => [metadataComment("scope", one), body, SCOPE_END]),
        "",
      ].join("\n");
      const parsed = parseInstructions(written, "AGENTS.md");
      expect([parsed.lines.join("\n"), parsed.sections.map((one) => one.metadata)]).toEqual([
        written,
        sections.map(([one]) => one),
      ]);
      const boxes = [openSandbox(), openSandbox()];
      for (const box of boxes)
        await sync({ ...box.context, cwd: box.write({ "AGENTS.md": written, "dotpack.yaml": EVERY_TARGET }) });
      const [one, other] = boxes.map(({ project }) => snapshot(project));
      expect(one).toEqual(other);
      for (const body of [main, ...sections.map(([, own]) => own)]) expect(one["GEMINI.md"]).toContain(body.trimEnd());
      expect((await sync(boxes[0].context)).drift).toBe(false);
      for (const box of boxes) box.dispose();
    },
  );
  return fc.assert(property, { seed: 7, numRuns: 40 });
});

it("--reverse keeps the line end of each line that it does not change", async () => {
  const { box, run, edit } = await synced({ "AGENTS.md": "One.\r\n\r\nTwo.\r\n\nAsk @dba.\n" });
  edit("GEMINI.md", "One.", "Uno.");
  await run({ reverse: "GEMINI.md" });
  expect(box.read("AGENTS.md")).toBe("Uno.\r\n\r\nTwo.\r\n\nAsk @dba.\n");
});
