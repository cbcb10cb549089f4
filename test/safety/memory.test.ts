import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findBlocks } from "../../src/formats/blocks.js";
import { convert, doctor, install, list, remove, sync, update } from "../../src/index.js";
import { liftDescription, liftName } from "../../src/package/lift.js";
import { sandbox, snapshot } from "../support/sandbox.js";

const words = (bytes: number) => `${"word ".repeat(bytes / 5)}\n`;

const scope = (text: string) => `<!-- dotpack:scope globs: *.sql -->\n${text}<!-- /dotpack:scope -->\n`;

function project(files, source = { "AGENTS.md": "Shared advice\n" }) {
  const box = sandbox();
  box.write(files);
  const options = { ...box.context, source: box.pack(source), all: true };
  return { ...box, install: (hosts: string, more = {}) => install({ ...options, hosts: hosts.split(","), ...more }) };
}

const statuses = ({ results }) => results.map(({ name, host, status }) => `${name} ${host} ${status}`);

describe("text that a host would cut", () => {
  it.each([
    ["codex", 32_768],
    ["antigravity", 24_000],
    ["cursor", 102_400],
  ])("is refused for %s, and what fits is not", async (host, limit) => {
    const box = project({ "AGENTS.md": words(limit - 20) });
    const before = snapshot(box.project);
    expect([(await box.install(host)).ok, snapshot(box.project)]).toEqual([false, before]);
    box.write({ "AGENTS.md": words(limit - 200) });
    expect((await box.install(host)).ok).toBe(true);
  });

  it("is counted across the resources of one run", async () => {
    const box = project(
      {},
      { "rules/a.md": `A ${words(20_000)}`, "rules/b.md": `B ${words(20_000)}`, "rules/c.md": "C\n" },
    );
    expect(statuses(await box.install("codex"))).toEqual(["a codex installed", "b codex refused", "c codex installed"]);
  });

  it("is not pushed past the cut by an update", async () => {
    const box = project({});
    await box.install("codex,opencode");
    box.write({ "AGENTS.md": `${box.read("AGENTS.md")}\n${words(30_000)}` });
    const before = snapshot(box.project);
    box.pack({ "AGENTS.md": words(5000) });
    expect([(await update(box.context)).ok, snapshot(box.project)]).toEqual([false, before]);
  });

  it("fits once the project raises the limit", async () => {
    const box = project({ "AGENTS.md": words(40_000), ".codex/config.toml": "project_doc_max_bytes = 65536\n" });
    expect((await box.install("codex")).ok).toBe(true);
  });

  it("is not written as a rule either", async () => {
    const box = project(
      { "AGENTS.md": scope(words(25_000)), "dotpack.yaml": "sync:\n  targets: [.agents/rules]\n" },
      { "rules/a.md": words(25_000) },
    );
    expect([(await box.install("antigravity")).ok, (await sync(box.context)).ok, box.exists(".agents")]).toEqual([
      false,
      false,
      false,
    ]);
  });
});

describe("a host that fell back on CLAUDE.md goes on reading it", () => {
  it.each(["codex,opencode", "opencode,antigravity", "claude,codex,opencode"])("for %s", async (hosts) => {
    const box = project({ "CLAUDE.md": "Mine\n" });
    const before = snapshot(box.project);
    await box.install(hosts);
    expect(JSON.parse(box.read("opencode.json"))).toEqual({ instructions: ["CLAUDE.md"] });
    const after = snapshot(box.project);
    expect([(await box.install(hosts)).ok, (await install({ ...box.context, frozen: true })).ok]).toEqual([true, true]);
    expect(snapshot(box.project)).toEqual(after);
    for (const path of ["opencode.json", "AGENTS.md"]) rmSync(join(box.project, path));
    expect([(await install(box.context)).ok, snapshot(box.project)]).toEqual([true, after]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it("when the project uses it, though the install is for another", async () => {
    const box = project({ "CLAUDE.md": "Mine\n", "opencode.json": '{"instructions":["a.md"]}' });
    await box.install("codex");
    expect(JSON.parse(box.read("opencode.json"))).toEqual({ instructions: ["a.md", "CLAUDE.md"] });
    expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
  });

  it("when only the rules are converted", async () => {
    const box = project({ "CLAUDE.md": "Mine\n", ".claude/rules/a.md": "A\n" });
    await convert({ ...box.context, from: "claude", to: ["codex", "opencode"], kinds: ["rule"] });
    expect(JSON.parse(box.read("opencode.json"))).toEqual({ instructions: ["CLAUDE.md"] });
  });

  it("and no setting is written where nothing is hidden", async () => {
    for (const files of [{}, { "CLAUDE.md": "Mine\n", "AGENTS.md": "Ours\n" }]) {
      const box = project(files);
      await box.install("claude,codex,opencode");
      expect(box.exists("opencode.json")).toBe(false);
    }
  });
});

describe("a block for Claude Code and for a host that fell back on CLAUDE.md", () => {
  const holders = (box) =>
    Object.entries(snapshot(box.project)).flatMap(([path, text]) => (text.includes("Shared advice") ? path : []));

  it.each([[["claude,codex,opencode"]], [["claude", "codex,opencode"]]])(
    "reaches each once, after %j",
    async (runs) => {
      const box = project({ "CLAUDE.md": "Mine\n" });
      for (const hosts of runs) await box.install(hosts);
      expect([holders(box), box.read("CLAUDE.md")]).toEqual([[".claude/CLAUDE.md", "AGENTS.md"], "Mine\n"]);
    },
  );

  it("and still once when sync takes CLAUDE.md over", async () => {
    const box = project({ "CLAUDE.md": "Mine\n", "dotpack.yaml": "hosts: [claude]\n" });
    await box.install("claude,codex,opencode");
    await sync({ ...box.context, adopt: ["CLAUDE.md"] });
    expect([holders(box), box.exists("opencode.json")]).toEqual([["AGENTS.md"], false]);
    const after = snapshot(box.project);
    expect([(await install({ ...box.context, frozen: true })).ok, snapshot(box.project)]).toEqual([true, after]);
  });
});

it.each(["claude", "claude,codex"])(
  "one person's private file hides AGENTS.md from nobody else, for %s",
  async (hosts) => {
    const box = project({ "AGENTS.md": "Ours\n", "CLAUDE.local.md": "Mine\n" });
    const before = snapshot(box.project);
    await box.install(hosts);
    expect([box.read("CLAUDE.md").match(/^[^<\n].*/gm), box.read("AGENTS.md")]).toEqual([
      ["@AGENTS.md"],
      expect.stringContaining("Shared advice"),
    ]);
    const after = snapshot(box.project);
    expect([
      (await box.install(hosts)).ok,
      (await install({ ...box.context, frozen: true })).ok,
      snapshot(box.project),
    ]).toEqual([true, true, after]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  },
);

it("doctor fails on a block that a newer file hides, until an update moves it", async () => {
  const box = project({ "AGENTS.md": "Ours\n" });
  await box.install("claude");
  box.write({ "CLAUDE.md": "Mine\n" });
  expect((await doctor(box.context)).findings).toMatchObject([{ check: "not-loaded", paths: ["AGENTS.md"] }]);
  await update(box.context);
  expect((await doctor(box.context)).findings).toEqual([]);
});

describe("the files that sync rendered", () => {
  const TARGETS = ["CLAUDE.md", "GEMINI.md", "skills/a/SKILL.md"];
  async function synced(more = {}) {
    const config = "sync:\n  targets: [CLAUDE.md, GEMINI.md, skills/a/SKILL.md]\n";
    // A scope and a mention keep both hosts from importing it.
    const box = project({ "AGENTS.md": scope("Ask @dba.\n"), "dotpack.yaml": config, ...more });
    await sync(box.context);
    return { ...box, having: (text: string) => TARGETS.filter((path) => box.read(path).includes(text)) };
  }

  it("follow an install, an update and a removal", async () => {
    const box = await synced();
    const before = snapshot(box.project);
    await box.install("claude,gemini", { dryRun: true });
    expect(snapshot(box.project)).toEqual(before);
    await box.install("claude,gemini");
    expect(box.having("Shared advice")).toEqual(TARGETS);
    box.pack({ "AGENTS.md": "New advice\n" });
    await update(box.context);
    expect([box.having("New advice"), (await sync({ ...box.context, check: true })).ok]).toEqual([TARGETS, true]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it("come back with a restore, where git ignores them", async () => {
    const box = await synced();
    await box.install("gemini");
    const before = snapshot(box.project);
    rmSync(join(box.project, "GEMINI.md"));
    expect([(await install({ ...box.context, frozen: true })).ok, snapshot(box.project)]).toEqual([true, before]);
  });

  it("stay if they were edited, and their host alone is refused", async () => {
    const box = await synced();
    const edited = `${box.read("CLAUDE.md")}Mine\n`;
    box.write({ "CLAUDE.md": edited });
    expect(statuses(await box.install("claude,gemini"))).toEqual([
      "source claude-code refused",
      "source gemini-cli installed",
    ]);
    expect([box.read("CLAUDE.md"), box.having("Shared advice")]).toEqual([edited, TARGETS.slice(1)]);
  });

  it("fail a removal that cannot take the text out of them", async () => {
    const box = await synced();
    await box.install("claude");
    box.write({ "CLAUDE.md": `${box.read("CLAUDE.md")}Mine\n` });
    const { ok, diagnostics } = await remove({ ...box.context, all: true });
    expect([ok, diagnostics]).toMatchObject([false, [{ rule: "not-rendered", severity: "error", file: "CLAUDE.md" }]]);
  });

  it("go with an AGENTS.md that held only the removed text", async () => {
    const box = project({});
    await box.install("codex");
    await sync({ ...box.context, hosts: ["claude"] });
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual({});
  });

  it("take the place of a listed file that holds only installed text", async () => {
    const box = project({ "AGENTS.md": "Ours\n", "dotpack.yaml": "hosts: [gemini]\n" });
    await box.install("gemini");
    expect([(await sync(box.context)).ok, box.read("GEMINI.md"), box.read("AGENTS.md")]).toEqual([
      true,
      expect.stringMatching(/-->\n@AGENTS.md\n$/),
      expect.stringContaining("Shared advice"),
    ]);
    expect(statuses(await box.install("gemini"))).toEqual(["source gemini-cli unchanged"]);
  });

  it("get no text with conflict markers, which would stop every sync", async () => {
    const box = await synced();
    box.pack({ "AGENTS.md": `${"<".repeat(7)} a\nA\n${"=".repeat(7)}\nB\n${">".repeat(7)} b\n` });
    expect([(await box.install("codex")).ok, box.read("AGENTS.md")]).toEqual([false, scope("Ask @dba.\n")]);
  });
});

describe("an installed block", () => {
  it("that a formatter went over is not edited, and one that a person changed is", async () => {
    const box = project({ "AGENTS.md": "Mine\n" }, { "AGENTS.md": "Use *this*:\n* a\n* b\n" });
    await box.install("codex");
    const formatted = box.read("AGENTS.md").replace("Use *this*:\n* a\n* b\n", "\nUse _this_:\n\n- a\n- b\n  ");
    box.write({ "AGENTS.md": formatted.replace("- b", "- c") });
    expect(JSON.stringify(await list(box.context))).toContain("modified");
    box.write({ "AGENTS.md": formatted });
    expect(statuses(await box.install("codex"))).toEqual(["source codex unchanged"]);
    box.pack({ "AGENTS.md": "New\n" });
    expect([(await update(box.context)).ok, box.read("AGENTS.md")]).toEqual([true, expect.stringContaining("\nNew\n")]);
  });

  it("closes a fence that its text leaves open", async () => {
    const box = project({}, { "AGENTS.md": "```sh\nmake\n" });
    await box.install("codex");
    expect(box.read("AGENTS.md")).toContain("make\n```\n<!-- dotpack:end");
  });

  it("is found below a fence that the user left open", () => {
    const block = "<!-- dotpack:begin v1 a -->\n```js\nx\n```\n<!-- dotpack:end a -->\n";
    expect(findBlocks(`\`\`\`sh\nmake\n\n${block}`, "").map(({ id }) => id)).toEqual(["a"]);
    expect(findBlocks(`\`\`\`\`md\n${block}\`\`\`\`\n`, "")).toEqual([]);
  });

  it("has one text for the hosts that share it, with mentions guarded for the one that needs it", async () => {
    const box = project({ "GEMINI.md": "Mine\n" }, { "AGENTS.md": "Use @types/node\n" });
    expect((await box.install("gemini,copilot")).ok).toBe(true);
    expect(box.read("GEMINI.md").match(/Use .*/g)).toEqual(["Use `@types/node`"]);
  });
});

it.each([
  ["# T\n\n**Name:** pdf-tools\n**Description:** Reads PDFs.\n**Version:** 1\n\nSteps.", "pdf-tools"],
  ["# T\n\n- **Skill Name**: `pdf-tools`\n- **Description**: Reads\n  PDFs.\n", "pdf-tools"],
  ['name: pdf-tools\ndescription: "Reads PDFs."\n\n# T\n', "pdf-tools"],
  ["> __Description:__\n\nReads PDFs.\n", undefined],
  ["| name | description |\n|---|---|\n| pdf-tools | Reads PDFs. |\n\n# T\n\nSteps.", "pdf-tools"],
  ["# T\n\n| Field | Value |\n| - | - |\n| **Name** | pdf-tools |\n| **Description** | Reads PDFs. |\n", "pdf-tools"],
  ["| Name | pdf-tools |\n|---|---|\n| Description | Reads PDFs. |\n", "pdf-tools"],
  ["# T\n\n## Metadata\n\nName: pdf-tools\nVersion: 1\n\nReads PDFs.\n", "pdf-tools"],
  ["# T\n\nReads PDFs.\n\n## Parameters\n\n| name | description |\n|---|---|\n| file | The input. |\n", undefined],
  ["# T\n\n| name | description |\n|---|---|\n| a | A |\n| b | B |\n\nReads PDFs.\n", undefined],
])("takes a name and a description from %j without their markup", (body, name) => {
  expect([liftName(body), liftDescription(body)]).toEqual([name, "Reads PDFs."]);
});
