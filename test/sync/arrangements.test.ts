import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { convert, init, install, sync } from "../../src/index.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

function project(files) {
  const box = sandbox();
  box.write(files);
  return { ...box, sync: (options = {}) => sync({ ...box.context, ...options }) };
}

describe("sync", () => {
  it("leaves a target alone that AGENTS.md is a link to", async () => {
    const box = project({ "CLAUDE.md": "Use pnpm.\n", "AGENTS.md": { link: "CLAUDE.md" } });
    await box.sync({ adopt: ["CLAUDE.md"] });
    expect([box.read("CLAUDE.md"), (await box.sync({ check: true })).ok]).toEqual(["Use pnpm.\n", true]);
  });

  it("does not adopt a file that AGENTS.md imports", async () => {
    const box = project({ "CLAUDE.md": "Use pnpm.\n", "AGENTS.md": "@CLAUDE.md\n" });
    await expect(box.sync({ adopt: ["CLAUDE.md"] })).rejects.toThrow(/AGENTS.md:1: .*loops/);
  });

  it("withdraws nothing from the hosts that a run leaves out", async () => {
    const box = project({ "AGENTS.md": "Use pnpm.\n", "dotpack.yaml": "hosts: [claude, gemini]\n" });
    await box.sync();
    expect((await box.sync({ hosts: ["claude"], check: true })).drift).toBe(false);
  });

  it("writes only the named host's targets", async () => {
    const box = project({ "AGENTS.md": "Use pnpm.\n", "dotpack.yaml": "sync:\n  targets: [CLAUDE.md, GEMINI.md]\n" });
    expect((await box.sync({ hosts: ["claude"] })).targets.map(({ path }) => path)).toEqual(["CLAUDE.md"]);
  });

  it("leaves what was installed from another project's targets", async () => {
    const text = `Use pnpm.\n\n<!-- dotpack:scope globs: *.sql -->\nIndex.\n<!-- /dotpack:scope -->\n`;
    const theirs = project({ "AGENTS.md": text, "dotpack.yaml": "sync:\n  targets: [CLAUDE.md, skills/h/SKILL.md]\n" });
    await theirs.sync();
    const box = project({ "AGENTS.md": "Use npm.\n" });
    const options = { source: theirs.project, all: true, kinds: ["skill", "rule"], hosts: ["claude"] };
    expect((await install({ ...box.context, ...options })).written.files).toBe(2);
    expect((await box.sync()).targets.map(({ path }) => path)).toEqual(["CLAUDE.md"]);
  });

  it("follows an AGENTS.md that opens with a horizontal rule", async () => {
    const text = "---\n\nRead this first.\n\n---\n\nUse `@a/b` for @c.\n";
    const box = project({ "AGENTS.md": text });
    await box.sync();
    box.write({ "AGENTS.md": `${text}New.\n` });
    await box.sync();
    expect(box.read("GEMINI.md")).toContain(`${text.replace("@c", "`@c`")}New.\n`);
  });

  it("withdraws a SKILL.md that is no longer a target, and the last resource", async () => {
    const config = (targets) => ({
      "dotpack.yaml": `hosts: [claude]\nsync:\n  resources: ai\n  targets: [${targets}]\n`,
    });
    const box = project({
      "AGENTS.md": "Use pnpm.\n",
      "ai/agents/a.md": markdown("a"),
      ...config("skills/h/SKILL.md"),
    });
    await box.sync();
    rmSync(join(box.write(config("CLAUDE.md")), "ai/agents"), { recursive: true });
    await box.sync();
    expect(Object.keys(snapshot(box.project))).toEqual(["AGENTS.md", "CLAUDE.md", "ai/", "dotpack.yaml"]);
  });

  it.each(['<!--dotpack:scope {"globs":["*.a"]}-->', '  <!-- dotpack:scope {"globs":["*.a"]} -->'])(
    "stops at the marker %s",
    async (marker) => {
      await expect(project({ "AGENTS.md": `\n${marker}\nText.\n` }).sync()).rejects.toThrow(/AGENTS.md:2: .*malformed/);
    },
  );
});

describe("init", () => {
  const rule = (glob) => `---\napplyTo: "${glob}"\n---\nFor ${glob}\n`;

  it("proposes only what sync can adopt, subfolders included", async () => {
    const box = project({
      ".github/instructions/py/style.instructions.md": rule("*.py"),
      ".github/instructions/ts/style.instructions.md": rule("*.ts"),
      ".claude/rules/Code Style.md": "Use tabs.\n",
    });
    const { toAdopt } = await init(box.context);
    expect(toAdopt).toHaveLength(3);
    expect((await box.sync({ adopt: toAdopt })).targets.filter(({ action }) => action === "skipped")).toEqual([]);
  });

  it("takes a shared paragraph once, whatever the files' titles", async () => {
    const box = project({ "CLAUDE.md": "# For Claude\n\nUse pnpm.\n", ".cursorrules": "Use pnpm.\n" });
    await init(box.context);
    expect(box.read("AGENTS.md")).toBe(box.read("CLAUDE.md"));
  });

  it("takes in the text that convert wrote", async () => {
    const box = project({ ".cursorrules": "Use pnpm.\n" });
    await convert({ ...box.context, from: "cursor", to: "gemini" });
    rmSync(join(box.project, ".cursorrules"));
    await init(box.context);
    expect(box.read("AGENTS.md")).toBe("Use pnpm.\n");
  });
});
