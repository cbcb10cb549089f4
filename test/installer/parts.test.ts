import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, doctor, install, remove, update, validate } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const ROOT = "${CLAUDE_PLUGIN_ROOT}";
const hosts = ["claude-code"];
const MARKET = {
  ".claude-plugin/marketplace.json": JSON.stringify({
    name: "m",
    plugins: ["p", "q"].map((name) => ({ name, source: `./${name}` })),
  }),
  "p/.claude-plugin/plugin.json": JSON.stringify({ name: "p", dependencies: ["q"] }),
  "p/skills/a/SKILL.md": markdown("a", "", `Read ${ROOT}/shared/rules.md and [b](../b/SKILL.md).\n`),
  "p/skills/b/SKILL.md": markdown("b"),
  "p/shared/rules.md": "Rules.\n",
  "q/.claude-plugin/plugin.json": JSON.stringify({ name: "q" }),
  "q/skills/c/SKILL.md": markdown("c"),
};
const namesIn = ({ results }) => results.map(({ name }) => name).sort();

async function expectSettled(box, again) {
  const before = snapshot(box.project);
  expect([(await install(again)).ok, (await update(box.context)).ok]).toEqual([true, true]);
  rmSync(join(box.project, ".claude"), { recursive: true });
  expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
  expect([snapshot(box.project), (await check(box.context)).findings]).toEqual([before, []]);
  await remove({ ...box.context, names: [again.source] });
  expect(snapshot(box.project)).toEqual({});
}

describe("a part of a package that is named as the source", () => {
  it.each([
    ["git", "p/skills/a"],
    ["git", "p/skills/a/SKILL.md"],
    ["folder", "p/skills/a"],
  ])("brings what it refers to: %s, %s", async (type, path) => {
    const box = sandbox();
    const source = type === "git" ? `${gitRemote(box, MARKET).url}//${path}` : join(box.pack(MARKET), path);
    const options = { ...box.context, source, hosts };
    const report = await install(options);
    expect([namesIn(report), report.results.flatMap(({ losses }) => losses)]).toEqual([["a", "b"], []]);
    expect(box.read(/Read (\S+)/.exec(box.read(".claude/skills/a/SKILL.md"))[1])).toBe("Rules.\n");
    await expectSettled(box, options);
  });

  it.each(["git", "folder"])("brings the plugins that it depends on: %s", async (type) => {
    const box = sandbox();
    const source = type === "git" ? `${gitRemote(box, MARKET).url}//p` : join(box.pack(MARKET), "p");
    const options = { ...box.context, source, all: true, hosts };
    const report = await install(options);
    expect([report.ok, namesIn(report)]).toEqual([true, ["a", "b", "c"]]);
    await expectSettled(box, options);
  });

  it("moves to its package when it was declared by itself and is installed again", async () => {
    const box = sandbox();
    const source = `${gitRemote(box, MARKET).url}//p/skills/a`;
    box.write({ "dotpack.yaml": `version: 2\nhosts: [claude-code]\npackages:\n  - source: ${source}\n` });
    expect(namesIn(await install(box.context))).toEqual(["a"]);
    expect(namesIn(await install({ ...box.context, source }))).toEqual(["a", "b"]);
    const before = snapshot(box.project);
    rmSync(join(box.project, ".claude"), { recursive: true });
    expect([(await install({ ...box.context, frozen: true })).ok, snapshot(box.project)]).toEqual([true, before]);
  });

  it("stays the source if it needs nothing, or if the policy admits no more", async () => {
    const box = sandbox();
    const folder = box.pack(MARKET);
    box.write({ "dotpack.yaml": `version: 2\npolicy:\n  sources: ["${folder}/p/skills/*"]\n` });
    const report = await install({ ...box.context, source: join(folder, "p/skills/a"), hosts });
    expect([namesIn(report), report.results[0].losses[0].field]).toEqual([["a"], "references"]);
    const other = sandbox();
    await install({ ...other.context, source: join(folder, "p/skills/b"), hosts });
    expect(other.read("dotpack.yaml")).toContain("p/skills/b");
  });
});

describe("two plugins' agents of one name", () => {
  it.each([[[["pc", "qc"]]], [[["pc"], ["qc"]]]])("each serve their own command: %j", async (runs) => {
    const box = sandbox();
    const own = (plugin: string) => ({
      [`${plugin}/agents/r.md`]: markdown("r", "", `Of ${plugin}.\n`),
      [`${plugin}/commands/${plugin}c.md`]: `---\ndescription: Does it.\n---\nUse the agent ${plugin}:r\n`,
    });
    const source = box.pack({ ...MARKET, ...own("p"), ...own("q") });
    for (const only of runs) expect((await install({ ...box.context, source, only, hosts })).ok).toBe(true);
    for (const plugin of ["p", "q"]) {
      const [, agent] = /agent (\S+)/.exec(box.read(`.claude/commands/${plugin}c.md`));
      expect(box.read(`.claude/agents/${agent}.md`)).toContain(`Of ${plugin}.`);
    }
    await expectSettled(box, { ...box.context, source, only: ["qc"], hosts });
  });
});

describe("what a skill refers to", () => {
  const KIT = ".claude/dotpack/packages/kit";
  async function installed(body: string, files, { more = "", manifest = {}, prepare = (_: string) => {} } = {}) {
    const box = sandbox();
    const source = box.pack({
      ".claude-plugin/plugin.json": JSON.stringify({ name: "kit", ...manifest }),
      "skills/a/SKILL.md": markdown("a", more, body),
      ...files,
    });
    prepare(source);
    const { results } = await install({ ...box.context, source, only: ["a"], hosts });
    const brought = Object.keys(snapshot(box.project)).filter((path) => path.startsWith(KIT) && /\.\w+$/.test(path));
    const losses = results[0].losses.map(({ message }) => message).join();
    return { box, source, brought, losses, text: box.read(".claude/skills/a/SKILL.md") };
  }

  it.each([".env", "config/.env.production", ".npmrc", ".ssh/id_rsa"])("is never %s, outside git too", async (path) => {
    const { brought, losses } = await installed(`Read ${ROOT}/${path} now.\n`, { [path]: "A=b\n" });
    expect([brought, losses]).toEqual([[], expect.stringContaining("is private")]);
  });

  it.skipIf(process.platform === "win32")("is no more readable than it was", async () => {
    const prepare = (source: string) => chmodSync(join(source, "notes/n.md"), 0o600);
    const { box } = await installed(`Read ${ROOT}/notes/n.md\n`, { "notes/n.md": "Mine.\n" }, { prepare });
    expect(statSync(join(box.project, KIT, "notes/n.md")).mode & 0o077).toBe(0);
  });

  it.each(["${extensionPath}${/}notes${/}n.md", `${ROOT}\\notes\\n.md`])("may be spelled %s", async (path) => {
    const { brought, text } = await installed(`Read ${path}.\n`, { "notes/n.md": "N.\n", "other/o.md": "O.\n" });
    expect([brought, text]).toEqual([[`${KIT}/notes/n.md`], expect.stringContaining(`Read ${KIT}/notes/n.md.\n`)]);
  });

  it("is reported with the cause if it is missing or an LFS pointer", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 5\n`;
    const { losses } = await installed("[x](../../gone.md) [y](../../data/m.bin)\n", { "data/m.bin": pointer });
    expect(losses).toMatch(/gone\.md, which is not in the source.*Git LFS pointer/);
  });

  it("may be a script that finds its package by itself, or expects it from its host", async () => {
    const scripts = {
      "scripts/own.sh": 'cat "${CLAUDE_PLUGIN_ROOT:-$(dirname "$0")/..}/notes/n.md"\n',
      "scripts/told.sh": `cat "${ROOT}/notes/n.md"\n`,
      "scripts/own.cjs":
        'console.log(`${fs.readFileSync(path.join(__dirname, "..", "notes/n.md"))}`.trim());\n'.replace(
          /fs|path/g,
          'require("$&")',
        ),
    };
    const { box } = await installed(`Run ${ROOT}/scripts/own.sh\n`, { ...scripts, "notes/n.md": "N.\n" });
    const options = { cwd: join(box.project, ".claude"), env: { ...box.env, CLAUDE_PROJECT_DIR: box.project } };
    for (const path of Object.keys(scripts)) {
      const program = path.endsWith(".sh") ? "sh" : process.execPath;
      expect(String(execFileSync(program, [join(box.project, KIT, path)], options))).toBe("N.\n");
    }
  });

  it("may be an agent in a subfolder, which a hook still matches", async () => {
    const group = { matcher: "^kit:deep:r$", hooks: [{ type: "command", command: "echo done" }] };
    const { box, source, text } = await installed("Use the agent kit:deep:r now.\n", {
      "agents/deep/r.md": markdown("r"),
      "hooks/hooks.json": JSON.stringify({ hooks: { SubagentStop: [group] } }),
    });
    await install({ ...box.context, source, all: true, allowExec: true, hosts });
    expect(text).toContain("Use the agent r now.");
    expect(JSON.parse(box.read(".claude/settings.json")).hooks.SubagentStop[0].matcher).toBe("^r$");
  });

  it.skipIf(process.platform === "win32")("may be its own script, in which doctor finds CRLF", async () => {
    const { box } = await installed("Run x.sh\n", { "skills/a/x.sh": { executable: "#!/bin/sh\necho\n" } });
    const listChecks = async () => (await doctor(box.context)).findings.map(({ check }) => check);
    expect(await listChecks()).toEqual([]);
    box.write({ ".claude/skills/a/x.sh": { executable: "#!/bin/sh\r\necho\r\n" } });
    expect(await listChecks()).toContain("script");
  });

  it("may be a setting in the frontmatter", async () => {
    const manifest = { userConfig: { region: { default: "eu-1" } } };
    const { text } = await installed("Go.\n", {}, { more: "argument-hint: in ${user_config.region}", manifest });
    expect(text).toContain("argument-hint: in eu-1\n");
  });

  it("is not judged again by validate in a file that stands for a link", async () => {
    const { box, source } = await installed("Go.\n", { ".gemini/skills/a/SKILL.md": "../../../skills/a/SKILL.md" });
    const before = snapshot(source);
    const { ok, resources } = await validate({ ...box.context, paths: [source], fix: true });
    expect([ok, resources.length, snapshot(source)]).toEqual([true, 1, before]);
  });
});

it("a hook in a subfolder of its host's folder finds its script from the root", async () => {
  const box = sandbox();
  const source = box.pack({
    ".github/copilot/settings.json": JSON.stringify({
      hooks: { preToolUse: [{ type: "command", bash: "./tools/g.sh" }] },
    }),
    "tools/g.sh": { executable: "#!/bin/sh\nexit 0\n" },
  });
  const { ok } = await install({ ...box.context, source, all: true, allowExec: true, hosts: ["copilot"] });
  expect([ok, Object.keys(snapshot(box.project)).some((path) => path.endsWith("tools/g.sh"))]).toEqual([true, true]);
});
