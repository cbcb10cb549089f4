import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { allowPlugins, check, doctor, init, install, remove, sync } from "../../src/index.js";
import { gitIn } from "../support/git-remote.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const CONFIG = "hosts: [claude, gemini, codex, opencode, copilot]\nsync:\n  resources: ai\n";
const FILES = [
  ".claude/CLAUDE.md",
  ".gemini/GEMINI.md",
  ".codex/AGENTS.md",
  ".config/opencode/AGENTS.md",
  ".copilot/copilot-instructions.md",
];
const SERVER = JSON.stringify({ mcpServers: { db: { command: "db-server" } } });

function home(files = {}, variables: Record<string, string> = {}) {
  const box = sandbox();
  writeTree(box.home, files);
  const env = Object.entries(variables).map(([name, path]) => [name, join(box.base, path)]);
  const options = { ...box.context, env: { ...box.env, ...Object.fromEntries(env) }, global: true };
  const read = (path: string) => readFileSync(join(box.home, path), "utf8");
  return {
    ...box,
    options,
    read,
    sync: (more = {}) => sync({ ...options, ...more }),
    times: (text: string) => FILES.map((path) => read(path).split(text).length - 1),
  };
}

const OWN = { ".dotpack/dotpack.yaml": CONFIG, ".dotpack/AGENTS.md": "Be brief.\n", ".dotpack/ai": null };

describe("sync -g", () => {
  it("gives every host the instructions with their imports, links and scopes, and leaves the project alone", async () => {
    const box = home({
      ...OWN,
      ".dotpack/AGENTS.md":
        "See [a](a.md).\n\n@a.md\n\n<!-- dotpack:scope globs: *.sql -->\nIndex.\n<!-- /dotpack:scope -->\n",
      ".dotpack/a.md": "Imported.\n",
      ".dotpack/ai/skills/s/SKILL.md": markdown("s"),
    });
    expect((await box.sync()).ok).toBe(true);
    expect([box.times("Imported."), box.times("Index.")]).toEqual([
      [1, 1, 1, 1, 1],
      [0, 1, 1, 1, 0],
    ]);
    expect(box.read(FILES[3])).toContain("[a](../../.dotpack/a.md)");
    expect([box.read(".claude/rules/sql.md"), box.read(".claude/skills/s/SKILL.md")]).toEqual([
      expect.stringContaining("Index."),
      markdown("s"),
    ]);
    expect([(await box.sync({ check: true })).ok, snapshot(box.project)]).toEqual([true, {}]);
  });

  it("stops at an edit, and --reverse takes it to every host", async () => {
    const box = home(OWN);
    await box.sync();
    appendFileSync(join(box.home, FILES[2]), "\nPlan first.\n");
    expect((await box.sync()).targets[2].reason).toContain("dotpack sync --reverse ~/.codex/AGENTS.md -g");
    await box.sync({ reverse: join(box.home, FILES[2]) });
    expect([box.read(".dotpack/AGENTS.md"), box.times("Plan first.")]).toEqual([
      "Be brief.\n\nPlan first.\n",
      [1, 1, 1, 1, 1],
    ]);
  });

  it.each([true, false])("keeps installed memory in each host's file, if sync comes first: %s", async (isFirst) => {
    const box = home(OWN);
    if (isFirst) await box.sync();
    await install({ ...box.options, source: box.pack({ "AGENTS.md": "Shared advice\n" }) });
    writeTree(box.home, { ".dotpack/AGENTS.md": "Be kind.\n" });
    expect((await box.sync()).ok).toBe(true);
    expect([box.times("Shared advice"), box.times("Be kind.")]).toEqual([
      [1, 1, 1, 1, 1],
      [1, 1, 1, 1, 1],
    ]);
    expect([box.read(".dotpack/AGENTS.md"), (await doctor(box.options)).findings]).toEqual(["Be kind.\n", []]);
    await remove({ ...box.options, all: true });
    expect([box.times("Shared advice"), (await box.sync()).drift]).toEqual([[0, 0, 0, 0, 0], false]);
  });

  it("follows the hosts' variables, and adopts a file there", async () => {
    const box = home({}, { CLAUDE_CONFIG_DIR: "claude", DOTPACK_HOME: "dots" });
    writeTree(box.base, {
      "dots/dotpack.yaml": "hosts: [claude]\n",
      "dots/AGENTS.md": "A\n",
      "claude/CLAUDE.md": "B\n",
    });
    expect((await box.sync()).ok).toBe(false);
    const { targets } = await box.sync({ adopt: ["../claude/CLAUDE.md"] });
    expect([box.read("../claude/CLAUDE.md"), readFileSync(targets[0].backup, "utf8")]).toEqual([
      expect.stringMatching(/-->\nA\n\nB\n$/),
      "B\n",
    ]);
    expect([snapshot(box.home), (await box.sync({ check: true })).ok]).toEqual([{}, true]);
  });

  it("brings no secret to a host's file that git would take", async () => {
    const box = home({ ...OWN, ".dotpack/AGENTS.md": `Use ghp_${"a1B2c3D4e5F6".repeat(3)}\n`, ".codex": null });
    gitIn(join(box.home, ".codex"), box.env, "init", "-q");
    const { ok } = await box.sync();
    expect([ok, ...[FILES[0], FILES[2]].map((path) => existsSync(join(box.home, path)))]).toEqual([false, true, false]);
  });
});

it("init -g gathers a person's instructions, skills and servers, and sync -g evens them out", async () => {
  const box = home({
    ".claude/CLAUDE.md": "Be brief.\n",
    ".claude/skills/s/SKILL.md": markdown("s"),
    ".claude.json": SERVER,
    ".codex/AGENTS.md": "Be brief.\n\nPlan first.\n",
  });
  const { toAdopt, next } = await init(box.options);
  expect(next).toEqual([expect.stringMatching(/^dotpack sync --adopt .* -g$/)]);
  expect((await box.sync({ adopt: toAdopt, allowExec: true })).ok).toBe(true);
  expect([FILES[0], ".agents/skills/s/SKILL.md", ".codex/config.toml", ".claude.json"].map(box.read)).toEqual([
    expect.stringMatching(/-->\nBe brief.\n\nPlan first.\n$/),
    markdown("s"),
    expect.stringContaining("db-server"),
    SERVER,
  ]);
  expect([(await check(box.options)).findings, (await install(box.options)).ok]).toEqual([[], true]);
});

it.each([
  ["the folder", { ".dotpack": { link: "../dots" } }],
  [
    "single files",
    Object.fromEntries(
      ["AGENTS.md", "dotpack.yaml", "ai"].map((name) => [`.dotpack/${name}`, { link: `../../dots/${name}` }]),
    ),
  ],
])("with %s linked into dotfiles, git takes nothing of this machine", async (_, links) => {
  const box = home({ ...links, ".codex/AGENTS.md": "Mine.\n" });
  const dots = writeTree(join(box.base, "dots"), {
    "dotpack.yaml": CONFIG,
    "AGENTS.md": "A\n",
    "ai/.mcp.json": SERVER,
  });
  gitIn(dots, box.env, "init", "-q");
  box.write({ "dotpack.yaml": "plugins: [p.mjs]\n", "p.mjs": "export default {};\n" });
  allowPlugins(box.context);
  expect((await box.sync({ allowExec: true, adopt: ["~/.codex/AGENTS.md"] })).ok).toBe(true);
  const taken = String(gitIn(dots, box.env, "ls-files", "--others", "--exclude-standard"))
    .trim()
    .split("\n");
  expect(taken.filter((path) => path !== "dotpack.lock")).toEqual(["AGENTS.md", "ai/.mcp.json", "dotpack.yaml"]);
  expect([box.read("../dots/AGENTS.md"), box.read(".dotpack/dotpack.lock")]).toEqual([
    "A\n\nMine.\n",
    expect.not.stringMatching(/dots|dotpack-test/),
  ]);
});
