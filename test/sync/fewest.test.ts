import { describe, expect, it } from "vitest";
import { doctor, install, remove, sync } from "../../src/index.js";
import { sandbox, snapshot } from "../support/sandbox.js";

const SCOPE = "<!-- dotpack:scope globs: *.sql -->\nUse indexes.\n<!-- /dotpack:scope -->\n";

function project(hosts: string, files = {}) {
  const box = sandbox();
  box.write({ "AGENTS.md": "Use pnpm.\n", "dotpack.yaml": `hosts: [${hosts}]\n`, ...files });
  /** Each rendered file, without its marker. */
  const rendered = () =>
    Object.fromEntries(
      Object.entries(snapshot(box.project))
        .filter(([, text]) => text.includes("dotpack:sync"))
        .map(([path, text]) => [path, text.replace(/<!-- dotpack:sync .*\n/, "")]),
    );
  return { ...box, rendered, sync: (options = {}) => sync({ ...box.context, ...options }) };
}

describe("sync writes", () => {
  it.each([
    ["codex, opencode, copilot, cursor, antigravity", {}],
    ["claude, gemini", { "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n" }],
    ["claude, gemini, copilot", { ".claude/CLAUDE.md": "@../AGENTS.md\n", "GEMINI.md": "@AGENTS.md\n" }],
  ])("for %s no more than an import", async (hosts, expected) => {
    const box = project(hosts);
    await box.sync();
    expect(box.rendered()).toEqual(expected);
    box.write({ "AGENTS.md": "Use bun.\n" });
    expect([(await box.sync({ check: true })).ok, (await doctor(box.context)).findings]).toEqual([true, []]);
  });

  it("nothing for a host that the project has set to read AGENTS.md", async () => {
    const box = project("gemini", { ".gemini/settings.json": '{"context":{"fileName":["AGENTS.md"]}}' });
    expect([(await box.sync()).ok, box.rendered()]).toEqual([true, {}]);
  });

  it.each([
    ["a scope", { "AGENTS.md": `Use pnpm.\n\n${SCOPE}` }],
    ["four levels of imports", { "AGENTS.md": "Use pnpm.\n@a\n", a: "@b", b: "@c", c: "@d", d: "Deep." }],
  ])("a copy where an import would spoil %s", async (_, files) => {
    const box = project("claude", files);
    await box.sync();
    expect(box.rendered()["CLAUDE.md"]).toMatch(/^Use pnpm.\n(@a\n)?$/);
  });

  it("the same whichever hosts a run names, and moves the import when Copilot comes or goes", async () => {
    const box = project("claude");
    await box.sync();
    box.write({ "dotpack.yaml": "hosts: [claude, copilot]\n" });
    expect((await box.sync({ check: true })).ok).toBe(false);
    await box.sync({ hosts: ["claude"] });
    expect(Object.keys(box.rendered())).toEqual([".claude/CLAUDE.md"]);
    box.write({ "dotpack.yaml": "hosts: [claude]\n" });
    await box.sync();
    expect(Object.keys(box.rendered())).toEqual(["CLAUDE.md"]);
  });

  it("a warning where a host reads only the start of AGENTS.md", async () => {
    const { diagnostics } = await project("codex", { "AGENTS.md": "word ".repeat(7000) }).sync();
    expect(diagnostics).toMatchObject([{ severity: "warning", message: expect.stringContaining("Codex") }]);
  });
});

it.each(["claude, codex", "claude, codex, copilot"])(
  "an installed rule is read once by Claude Code, for %s",
  async (hosts) => {
    const box = project(hosts);
    await box.sync();
    const before = snapshot(box.project);
    await install({ ...box.context, source: box.pack({ "rules/r.md": "A rule\n" }) });
    expect([Object.values(box.rendered()), (await box.sync()).drift]).toEqual([["Use pnpm.\n"], false]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  },
);

it("--reverse moves what was added to an import into AGENTS.md", async () => {
  const box = project("claude");
  await box.sync();
  box.write({ "CLAUDE.md": `${box.read("CLAUDE.md")}\nPlan first.\n` });
  expect((await box.sync()).ok).toBe(false);
  await box.sync({ reverse: "CLAUDE.md" });
  expect([box.read("AGENTS.md"), box.rendered()]).toEqual([
    "Use pnpm.\n\nPlan first.\n",
    { "CLAUDE.md": "@AGENTS.md\n" },
  ]);
});

describe("--adopt", () => {
  it.each([
    ["claude", "CLAUDE.md", ["CLAUDE.md"]],
    ["claude", ".claude/CLAUDE.md", ["CLAUDE.md"]],
    ["claude, copilot", "CLAUDE.md", [".claude/CLAUDE.md"]],
    ["copilot", ".github/copilot-instructions.md", []],
    ["cursor", ".cursorrules", []],
  ])("for %s merges what AGENTS.md lacks of %s", async (hosts, path, rendered) => {
    const box = project(hosts, { "AGENTS.md": "Use pnpm.\r\n", [path]: "\uFEFFUse pnpm.\n\n## Tests\n\nRun them.\n" });
    const { ok, merged } = await box.sync({ adopt: [path] });
    expect([ok, merged]).toMatchObject([true, [{ path, into: "AGENTS.md", lines: 4 }]]);
    expect(box.read("AGENTS.md")).toBe("Use pnpm.\r\n\r\n## Tests\r\n\r\nRun them.\r\n");
    expect([Object.keys(box.rendered()), box.exists(path)]).toEqual([rendered, rendered.includes(path)]);
    expect((await box.sync()).drift).toBe(false);
  });

  it("merges a nested file into its own AGENTS.md, and a rule into its scope", async () => {
    const box = project("claude", {
      "AGENTS.md": SCOPE.replace("globs: *.sql", '{"name":"sql","globs":["*.sql"]}'),
      ".claude/rules/sql.md": '---\npaths: ["*.sql"]\n---\nUse indexes.\n\nAvoid scans.\n',
      "web/AGENTS.md": "Small pages.\n",
      "web/CLAUDE.md": "See @AGENTS.md too.\n",
    });
    await box.sync({ adopt: [".claude/rules/sql.md", "web/CLAUDE.md"] });
    expect(box.read("AGENTS.md")).toContain("Use indexes.\n\nAvoid scans.\n<!-- /dotpack:scope -->");
    expect(box.read("web/AGENTS.md")).toBe("Small pages.\n\nSee AGENTS.md too.\n");
  });

  it("replaces a link, and leaves the file that it leads to", async () => {
    const box = project("claude", { "docs/guide.md": "Plan first.\n", "CLAUDE.md": { link: "docs/guide.md" } });
    await box.sync({ adopt: ["CLAUDE.md"] });
    expect([box.read("docs/guide.md"), box.read("AGENTS.md"), box.rendered()]).toEqual([
      "Plan first.\n",
      "Use pnpm.\n\nPlan first.\n",
      { "CLAUDE.md": "@AGENTS.md\n" },
    ]);
  });

  it.each([
    ["is private", { "CLAUDE.md": { link: "notes.local.md" }, "notes.local.md": "Mine.\n" }],
    ["holds a secret", { "CLAUDE.md": `Use ghp_${"a1B2c3D4e5F6".repeat(3)}\n` }],
    ["imports from outside", { "CLAUDE.md": "@../other.md\n" }],
    ["is in conflict", { "CLAUDE.md": `${"<".repeat(7)} a\nA\n${"=".repeat(7)}\nB\n${">".repeat(7)} b\n` }],
  ])("leaves a file that %s, and says how to replace it", async (_, files) => {
    const box = project("claude", files);
    const before = snapshot(box.project);
    const { ok, targets } = await box.sync({ adopt: ["CLAUDE.md"] });
    expect([ok, targets[0].reason, snapshot(box.project)]).toEqual([false, expect.stringContaining("--force"), before]);
  });

  it("takes no file away from a host that would get nothing in its place", async () => {
    await expect(project("claude", { "GEMINI.md": "Mine\n" }).sync({ adopt: ["GEMINI.md"] })).rejects.toThrow("target");
  });
});
