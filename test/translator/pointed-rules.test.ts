import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findImports } from "../../src/formats/imports.js";
import { check, convert, doctor, install, remove, sync, update } from "../../src/index.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const rule = (globs: string[], body = "Use indexes.\n") => `---\npaths: ${JSON.stringify(globs)}\n---\n${body}`;
const SQL = { "rules/sql.md": rule(["db/**", "@scope/*.sql", "!db/old/**"]) };
const THREE = ["gemini-cli", "codex", "opencode"];
const holders = (folder: string, text: string) =>
  Object.entries(snapshot(folder)).flatMap(([path, own]) =>
    own.includes(text) && !/record|lock$/.test(path) ? path : [],
  );
const changed = ({ results }) => results.filter(({ status }) => status !== "unchanged");

describe("a rule with globs, on a host that has no rules", () => {
  it("is one file, and one pointer in each memory file", async () => {
    const box = sandbox();
    const before = snapshot(box.write({ "AGENTS.md": "Mine\n" }));
    const options = { ...box.context, source: box.pack(SQL), hosts: THREE, all: true, kinds: ["rule"] };
    const { results } = await install(options);
    expect(results.map(({ status, losses }) => [status, losses[0].grade])).toEqual(
      THREE.map(() => ["installed", "behaviour"]),
    );
    expect(holders(box.project, "Use indexes")).toEqual([".dotpack/rules/sql.md"]);
    expect(holders(box.project, "`db/**`, `@scope/*.sql`, except `db/old/**`")).toEqual(["AGENTS.md", "GEMINI.md"]);
    expect(findImports(box.read("GEMINI.md"))).toEqual([]);
    expect([changed(await install(options)), (await doctor(box.context)).ok]).toEqual([[], true]);

    box.pack({ "rules/sql.md": rule(["sql/**"], "Use keys.\n") });
    await update(box.context);
    expect([holders(box.project, "db/**"), holders(box.project, "Use keys").length]).toEqual([[], 1]);
    await remove({ ...box.context, all: true, hosts: ["codex"] });
    expect(holders(box.project, "sql/**")).toEqual([".dotpack/rules/sql.md", "AGENTS.md", "GEMINI.md"]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it("lies in each host's own folder in the home, which its model is let into", async () => {
    const box = sandbox();
    const personal = { ...box.context, scope: "personal" };
    await install({
      ...personal,
      source: box.pack(SQL),
      hosts: [...THREE, "cursor", "antigravity"],
      all: true,
      kinds: ["rule"],
    });
    expect(holders(box.home, "Use indexes").sort()).toEqual([
      ".codex/dotpack/rules/sql.md",
      ".config/opencode/dotpack/rules/sql.md",
      ".cursor/skills/sql/SKILL.md",
      ".gemini/config/rules/sql.md",
      ".gemini/dotpack/rules/sql.md",
    ]);
    expect(holders(box.home, `${box.home}/.gemini/dotpack/rules`)).toEqual([
      ".gemini/GEMINI.md",
      ".gemini/settings.json",
    ]);
    expect((await convert({ ...personal, from: "opencode", to: "claude-code" })).results).toMatchObject([
      { kind: "rule" },
    ]);
    rmSync(join(box.home, ".claude"), { recursive: true });
    await remove({ ...personal, all: true });
    expect(holders(box.home, "rules")).toEqual([]);
  });

  it("overrules none of the user's permissions in OpenCode, and says so", async () => {
    const box = sandbox();
    const config = { ".config/opencode/opencode.json": '{"permission":{"external_directory":{"*":"deny"}}}' };
    writeTree(box.home, config);
    const { results } = await install({
      ...box.context,
      source: box.pack(SQL),
      hosts: ["opencode"],
      scope: "personal",
    });
    expect(results[0].losses).toContainEqual(expect.objectContaining({ field: "files", grade: "behaviour" }));
    expect(snapshot(box.home)).toMatchObject(config);
  });

  it("is listed in an index once the memory file is full, after all other text has its room", async () => {
    const box = sandbox();
    const names = Array.from({ length: 220 }, (_, at) => `rule-${at}`);
    const files = Object.fromEntries(names.map((name) => [`rules/${name}.md`, rule([`${name}/**`])]));
    const source = box.pack({ ...files, "rules/zz.md": `${"Always. ".repeat(1500)}\n` });
    const options = { ...box.context, source, hosts: ["codex", "opencode"], all: true, kinds: ["rule"] };
    expect((await install(options)).ok).toBe(true);
    const [memory, index] = [box.read("AGENTS.md"), box.read(".dotpack/rules/_index.md")];
    expect([memory.length < 24_000, memory.split(".dotpack/rules/_index.md").length]).toEqual([true, 2]);
    expect(names.filter((name) => (memory + index).split(`\`${name}/**\``).length !== 2)).toEqual([]);
    expect([changed(await install(options)), (await doctor(box.context)).ok]).toEqual([[], true]);
    expect(
      (await convert({ ...box.context, from: "codex", to: "cursor", kinds: ["rule"], dryRun: true })).results,
    ).toHaveLength(220);
    await remove({ ...box.context, names: ["rule-99", "rule-0"] });
    expect([box.read("AGENTS.md").includes("_index.md"), (await check(box.context)).ok]).toEqual([true, true]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual({});
  });

  it("reaches a host with rules once, in a project that is synced", async () => {
    const box = sandbox();
    box.write({ "AGENTS.md": "Mine\n", "dotpack.yaml": "version: 2\nhosts: [claude-code, gemini-cli, codex]\n" });
    await sync(box.context);
    await install({ ...box.context, source: box.pack(SQL), all: true, kinds: ["rule"] });
    expect(holders(box.project, "`.dotpack/rules/sql.md`")).toEqual(["AGENTS.md"]);
    expect([box.read("GEMINI.md"), box.read("CLAUDE.md")].map((text) => text.includes("@AGENTS.md"))).toEqual([
      true,
      false,
    ]);
    expect([box.exists(".claude/rules/sql.md"), (await check(box.context)).ok]).toEqual([true, true]);
  });

  it("converts on as the rule that it was, and not back to where it came from", async () => {
    const box = sandbox();
    box.write({ ".cursor/rules/sql.mdc": "---\ndescription: SQL\nglobs: db/**\n---\nUse indexes.\n" });
    const run = async (from: string, to: string) => changed(await convert({ ...box.context, from, to }));
    expect(await run("cursor", "codex")).toMatchObject([{ kind: "rule", status: "installed" }]);
    expect([await run("cursor", "codex"), await run("codex", "cursor"), await run("codex", "opencode")]).toEqual([
      [],
      [],
      [],
    ]);
    expect(await run("codex", "claude-code")).toMatchObject([{ kind: "rule", name: "sql" }]);
    expect(box.read(".claude/rules/sql.md")).toMatch(
      /description: SQL\npaths:\n +- "?db\/\*\*"?\n---\nUse indexes.\n$/,
    );
  });
});

it("asks for the shell lines of an explicit-only skill whose files lie beside its command", async () => {
  const box = sandbox();
  const skill = markdown("a", "disable-model-invocation: true", "Now !`touch x`\n");
  const source = writeTree(box.source, { "skills/a/SKILL.md": skill, "skills/a/notes.md": "" });
  const options = { ...box.context, source, hosts: ["gemini-cli"] };
  expect([(await install(options)).ok, snapshot(box.project)]).toEqual([false, {}]);
  expect((await install({ ...options, allowExec: true })).ok).toBe(true);
});
