import { renameSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, it } from "vitest";
import { convert } from "../../src/index.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";
import { gitInit } from "../support/set-ups.js";

function project(files) {
  const box = sandbox();
  box.write(files);
  const to = (host, more = {}) => convert({ ...box.context, from: "claude", to: host, allowExec: true, ...more });
  return { ...box, to };
}

const notUnchanged = ({ results }) => results.filter(({ status }) => status !== "unchanged");

const LONG = "a".repeat(70);

it.each([
  ["gemini", "GEMINI.md"],
  ["codex", "AGENTS.md"],
  ["copilot", "AGENTS.md"],
])("every nested memory reaches %s, whatever its folder is called", async (host, file) => {
  const folders = ["文档", "代码", `${LONG}1`, `${LONG}2`, "a b", "a-b", "a/b", "a/$x"];
  const box = project(Object.fromEntries(folders.map((folder, at) => [`${folder}/CLAUDE.md`, `Text ${at}.\n`])));
  const { ok, results } = await box.to(host);
  expect([ok, new Set(results.map(({ name }) => name)).size]).toEqual([true, folders.length]);
  for (const [at, folder] of folders.entries()) expect(box.read(`${folder}/${file}`)).toContain(`Text ${at}.`);
});

it.each(["gemini", "codex", "cursor"])("names that have one slug, or none, all reach %s", async (host) => {
  const names = ["提交 代码", "检查 代码", "My Fix", "my-fix", `${LONG}1`, `${LONG}2`];
  const files = names.flatMap((name, at) => [
    [`.claude/commands/${name}.md`, `Command ${at}.\n`],
    [`.claude/rules/${name}.md`, `Rule ${at}.\n`],
    [`${name}/.claude/rules/a.md`, `Nested ${at}.\n`],
    [`.claude/agents/${at}.md`, markdown(name, "", `Agent ${at}.\n`)],
  ]);
  const box = project(Object.fromEntries(files));
  expect((await box.to(host, { allowLossy: true })).ok).toBe(true);
  const written = Object.entries(snapshot(box.project)).filter(([path]) => !path.includes(".claude/"));
  const text = written.map(([, content]) => content).join();
  expect(files.filter(([, content]) => !text.includes(content.trim().split("\n").at(-1)))).toEqual([]);
  expect(notUnchanged(await box.to(host, { allowLossy: true }))).toEqual([]);
});

it("knows its memory and hooks again after the project and a subfolder are renamed", async () => {
  const box = project({
    "CLAUDE.md": "See CLAUDE.md.\n",
    "web/CLAUDE.md": "Web, see CLAUDE.md.\n",
    ".claude/hooks/a.sh": { executable: "#!/bin/sh\n" },
    ".claude/settings.json": '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":".claude/hooks/a.sh"}]}]}}',
  });
  await box.to("gemini");
  const cwd = join(box.base, "renamed");
  renameSync(join(box.project, "web"), join(box.project, "site"));
  renameSync(box.project, cwd);
  expect(notUnchanged(await box.to("gemini", { cwd }))).toEqual([]);
});

it("reports a bad import or a bad file, and converts the rest", async () => {
  const box = project({
    "CLAUDE.md": "Root.\n@~/.claude/mine.md\n@CLAUDE.local.md\n@docs/gone.md\n",
    "CLAUDE.local.md": "PRIVATE\n",
    "a/CLAUDE.md": Buffer.from([0xff, 0xfe, 0, 0xd8]),
    "b/CLAUDE.md": "<!-- dotpack:begin v1 x -->\n",
    "c/CLAUDE.md": "Fine.\n",
    "c/GEMINI.md": "<!-- dotpack:end x -->\n",
    "d/CLAUDE.md": "Fine.\n",
    "$HOME/CLAUDE.md": "Odd.\n",
  });
  writeTree(box.home, { ".claude/mine.md": "PRIVATE\n" });
  const { results, diagnostics } = await box.to("gemini");
  expect(Object.fromEntries(results.map(({ name, status }) => [name, status]))).toEqual({
    claude: "installed",
    "a/CLAUDE.md": "refused",
    "b/CLAUDE.md": "refused",
    "c/claude": "refused",
    "d/claude": "installed",
    "$HOME/CLAUDE.md": "refused",
  });
  expect(diagnostics.map(({ file, message }) => `${file} ${message.split(" ")[2]}`)).toEqual([
    "CLAUDE.md @~/.claude/mine.md",
    "CLAUDE.md @CLAUDE.local.md",
    "CLAUDE.md @docs/gone.md",
  ]);
  expect(box.read("GEMINI.md")).not.toContain("PRIVATE");
});

const BRIDGE = "<!-- dotpack:begin v1 import:agents -->\n@AGENTS.md\n<!-- dotpack:end import:agents -->\n";

it.each([
  ["on a line of its own", "AGENTS.md", { "CLAUDE.md": "@AGENTS.md\nMore.\n" }],
  ["in a sentence", "AGENTS.md", { "CLAUDE.md": "Read @AGENTS.md first.\n- @./AGENTS.md\nMore.\n" }],
  ["in dotpack's own block", "AGENTS.md", { "CLAUDE.md": `More.\n\n${BRIDGE}` }],
  ["through another file", "AGENTS.md", { "CLAUDE.md": "@docs/a.md\n", "docs/a.md": "More.\n@../AGENTS.md\n" }],
  ["that is another host's", "GEMINI.md", { "CLAUDE.md": "More.\n@GEMINI.md\n" }],
  ["in the home", ".codex/AGENTS.md", { ".claude/CLAUDE.md": "More.\n@~/.codex/AGENTS.md\n" }],
  ["in the home, in a sentence", ".gemini/GEMINI.md", { ".claude/CLAUDE.md": "More. See @~/.gemini/GEMINI.md.\n" }],
])("says the text of an imported memory file once: %s", async (_, imported, files) => {
  const box = project({});
  const global = imported.includes("/");
  const root = writeTree(global ? box.home : box.project, { ...files, [imported]: "Use tabs.\n" });
  expect((await box.to(["codex", "gemini"], { global })).ok).toBe(true);
  for (const file of global ? [".codex/AGENTS.md", ".gemini/GEMINI.md"] : ["AGENTS.md", "GEMINI.md"]) {
    expect(
      box
        .read(join(root, file))
        .match(/Use tabs|More/g)
        .sort(),
      file,
    ).toEqual(["More", "Use tabs"]);
  }
  expect(notUnchanged(await box.to(["codex", "gemini"], { global }))).toEqual([]);
});

it("keeps a subfolder's memory in force everywhere when the root imports it", async () => {
  const box = project({ "CLAUDE.md": "@docs/CLAUDE.md\n", "docs/CLAUDE.md": "Use tabs.\n" });
  await box.to("codex");
  expect(box.read("AGENTS.md")).toContain("Use tabs.");
});

it("inlines the home's own imports in the personal scope", async () => {
  const box = project({});
  writeTree(box.home, {
    ".claude/CLAUDE.md": "@~/notes/mine.md\n",
    "notes/mine.md": "See [b](b.md).\n",
    "notes/b.md": "",
  });
  await box.to("codex", { global: true });
  expect(box.read(join(box.home, ".codex/AGENTS.md"))).toContain("See [b](../notes/b.md).");
});

it.each(["codex", "ir"])("keeps what git ignores, and what lies outside, from what git takes for %s", async (host) => {
  const box = project({
    ".gitignore": "/.claude/*/mine.md\n/CLAUDE.md\n",
    "CLAUDE.md": "PRIVATE\n",
    "a/CLAUDE.md": { link: "../../home/notes.md" },
    ".claude/rules/mine.md": "PRIVATE\n",
    ".claude/rules/a.local.md": "PRIVATE too\n",
    ".claude/commands/mine.md": "PRIVATE\n",
    ".claude/agents": { link: "../../home/agents" },
    ".claude/skills/ours/SKILL.md": markdown("ours"),
    ".claude/settings.local.json": '{"permissions":{"deny":["Bash(PRIVATE)"]}}',
  });
  writeTree(box.home, { "notes.md": "PRIVATE\n", "agents/a.md": markdown("a", "", "PRIVATE\n") });
  gitInit(box);
  const before = snapshot(box.project);
  expect((await box.to(host)).ok).toBe(false);
  const written = Object.entries(snapshot(box.project)).filter(([path, text]) => text !== before[path]);
  expect([written.join().includes("PRIVATE"), written.join().includes("ours")]).toEqual([false, true]);
});

it("takes the memory in a subproject's own folder, and names what else is there", async () => {
  const box = project({
    "web/.claude/CLAUDE.md": "Web.\n",
    "web/.claude/skills/a/SKILL.md": markdown("a"),
    "web/.claude/settings.json": '{"permissions":{"deny":["WebSearch"]}}',
  });
  const { diagnostics, settings } = await box.to("gemini");
  expect(box.read("web/GEMINI.md")).toContain("Web.");
  expect(diagnostics.map(({ file }) => file)).toContain("web/.claude/skills");
  expect(settings).toMatchObject([{ file: "web/.claude/settings.json", status: "refused" }]);
});

it("takes no worktree or nested repository for part of the set-up", async () => {
  const box = project({
    "CLAUDE.md": "Root.\n",
    ".claude/worktrees/x/.git": "gitdir: elsewhere\n",
    ".claude/worktrees/x/CLAUDE.md": "Other.\n",
    ".claude/worktrees/x/.claude/rules/a.md": "Other.\n",
    "lib/.git/HEAD": "",
    "lib/CLAUDE.md": "Other.\n",
    "lib/.claude/rules/a.md": "Other.\n",
  });
  expect((await box.to("gemini")).results.map(({ name }) => name)).toEqual(["claude"]);
});

it("keeps each relative link on its file, for every host at once", async () => {
  const box = project({
    ".claude/CLAUDE.md": "[a](../docs/a.md#top)\n@notes/more.md\n",
    ".claude/notes/more.md": "[b](<../../docs/b c.md>) [d](../../docs/文.md)\n",
    ".claude/rules/db/sql.md": "[a](../../../docs/a.md) ![e](e.png) [rooted](docs/a.md)\n",
    ".claude/rules/db/e.png": "",
    ...Object.fromEntries(["a", "b c", "文"].map((name) => [`docs/${name}.md`, ""])),
  });
  await box.to("gemini,copilot");
  expect(box.read("GEMINI.md")).toContain("[a](docs/a.md#top)\n[b](<docs/b%20c.md>) [d](docs/文.md)");
  expect(box.read("GEMINI.md")).toContain("[a](docs/a.md) ![e](.claude/rules/db/e.png) [rooted](docs/a.md)");
  expect(box.read(".github/instructions/db/sql.instructions.md")).toContain("![e](../../../.claude/rules/db/e.png)");
});

it("changes mentions in a prompt and not in its description, and not again", async () => {
  const box = project({
    "CLAUDE.md": "Rules.\n",
    ".claude/commands/a.md": "---\ndescription: Tidies CLAUDE.md\n---\nTidy\nCLAUDE.md, 请读CLAUDE.md文件 '''\n",
  });
  await box.to("gemini");
  expect(parse(box.read(".gemini/commands/a.toml"))).toEqual({
    description: "Tidies CLAUDE.md",
    prompt: "Tidy\nGEMINI.md, 请读GEMINI.md文件 '''\n",
  });
  expect(notUnchanged(await box.to("gemini"))).toEqual([]);
});

it("keeps what an earlier run wrote, though that was for another host or was allowed less", async () => {
  const body = "See CLAUDE.md, .claude/agents/b.md and [it](../../rules/sql.md).\n";
  const box = project({
    "CLAUDE.md": "See .claude/rules/sql.md.\n",
    ".claude/rules/sql.md": "---\npaths: [db/**]\nreadonly: true\n---\nUse indexes.\n",
    ".claude/agents/b.md": markdown("b"),
    ".claude/skills/a/SKILL.md": markdown("a", "", body),
  });
  const written = async (host, allowLossy) =>
    notUnchanged(await box.to(host, { allowLossy })).map(({ name, status }) => `${name} ${status}`);
  expect(await written("gemini", false)).toContain("sql refused");
  expect(await written("gemini", true)).toEqual(["sql installed"]);
  expect((await written("codex", true)).sort()).toEqual(["b installed", "claude installed", "sql installed"]);
  box.write({ ".claude/skills/a/SKILL.md": markdown("a", "", body.replace("agents/b", "agents/c")) });
  expect(await written("codex", true)).toEqual(["a refused"]);
});

it("takes a formatter's work for no change, and an edit for one", async () => {
  const text = "* See CLAUDE.md\n* *Always* test\n\n|a|b|\n|-|-|\n|1|2|\n";
  const formatted = (file) => `- See ${file}\n- _Always_ test\n\n| a   | b   |\n| --- | --- |\n| 1   | 2   |\n`;
  const box = project({
    "CLAUDE.md": text,
    ".claude/agents/a.md": markdown("a", "", text),
    ".claude/commands/a.md": text,
  });
  await box.to("gemini");
  box.write({
    ".claude/commands/a.md": formatted("CLAUDE.md"),
    "GEMINI.md": `<!-- dotpack:begin v1 memory:claude -->\n\n${formatted("GEMINI.md")}\n<!-- dotpack:end memory:claude -->\n`,
    ".gemini/agents/a.md": `${markdown("'a'", "", `\n${formatted("GEMINI.md")}`).replace("with 'a'", "with a")}`,
  });
  expect(notUnchanged(await box.to("gemini"))).toEqual([]);
  box.write({ ".claude/commands/a.md": formatted("CLAUDE.md").replace("Always", "Never") });
  expect(notUnchanged(await box.to("gemini"))).toMatchObject([{ kind: "command", status: "refused" }]);
});

it("brings back only what is new in the second host", async () => {
  const hook = (command) => ({ hooks: [{ type: "command", command }] });
  const box = project({
    "CLAUDE.md": "Rules.\n",
    ".claude/agents/a.md": markdown("a", "color: red"),
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [hook("old")] } }),
  });
  await box.to("gemini");
  const settings = JSON.parse(box.read(".gemini/settings.json"));
  settings.hooks.AfterAgent.push(hook("new"));
  box.write({ ".gemini/settings.json": JSON.stringify(settings), ".gemini/agents/b.md": markdown("b") });
  const back = await box.to("claude", { from: "gemini" });
  expect(
    notUnchanged(back)
      .map(({ name, status }) => `${name} ${status}`)
      .sort(),
  ).toEqual(["b installed", "project installed"]);
  expect(box.read(".claude/settings.json").match(/old|new/g)).toEqual(["old", "new"]);
  expect(box.read("CLAUDE.md")).toBe("Rules.\n");
});
