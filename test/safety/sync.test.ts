import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, linkSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { markdownForm } from "../../src/formats/markdown-form.js";
import { rebaseLinks } from "../../src/formats/relative-links.js";
import { renderHash } from "../../src/formats/sync-marker.js";
import { init, install, remove, sync } from "../../src/index.js";
import { SCOPE_END } from "../../src/sync/instructions.js";
import { BIN, markdown, sandbox, snapshot } from "../support/sandbox.js";

const COPILOT = ".github/copilot-instructions.md";
const ASIDE = ".claude/CLAUDE.md";
const hosts = (list: string, more = "") => ({ "dotpack.yaml": `hosts: [${list}]\n${more}` });
const scope = (name: string, text: string) =>
  `<!-- dotpack:scope {"name":"${name}","globs":["*.${name}"]} -->\n${text}\n${SCOPE_END}\n`;
const conflict = (ours: string, theirs: string) =>
  `${"<".repeat(7)} HEAD\n${ours}${"=".repeat(7)}\n${theirs}${">".repeat(7)} topic\n`;

function project(files) {
  const box = sandbox();
  box.write({ "AGENTS.md": "Use pnpm.\n", ...hosts("claude"), ...files });
  const user = ["-c", "user.name=t", "-c", "user.email=t@t.test"];
  return {
    ...box,
    sync: (options = {}) => sync({ ...box.context, ...options }),
    edit: (path: string, change: (text: string) => string) => box.write({ [path]: change(box.read(path)) }),
    git: (...args: string[]) =>
      execFileSync("git", [...user, ...args], { cwd: box.project, env: box.env, stdio: "pipe" }),
    drop: (path: string) => rmSync(join(box.project, path), { recursive: true }),
  };
}

async function synced(files = {}) {
  const box = project(files);
  expect((await box.sync({ allowExec: true })).ok).toBe(true);
  return box;
}

describe("a file that brings its host AGENTS.md is already right", () => {
  it.each([
    ["an import", { "CLAUDE.md": "@AGENTS.md\n" }],
    ["an import with more text", { "CLAUDE.md": "@./AGENTS.md\n\nPlan first.\n" }],
    ["an import from the host's folder", { ".claude/CLAUDE.md": "@../AGENTS.md\n" }],
    ["a link", { "CLAUDE.md": { link: "AGENTS.md" } }],
    [
      "a link to an import",
      { ...hosts("claude, gemini"), "CLAUDE.md": "@AGENTS.md", "GEMINI.md": { link: "CLAUDE.md" } },
    ],
    ["a nested one", { "CLAUDE.md": "@AGENTS.md", "a/AGENTS.md": "A\n", "a/CLAUDE.md": "@AGENTS.md\n" }],
    ["one that has scopes", { "AGENTS.md": scope("a", "A"), "CLAUDE.md": "@AGENTS.md\n" }],
  ])("%s", async (_, files) => {
    const box = project(files);
    const before = snapshot(box.project);
    const { ok, drift, targets } = await box.sync({ force: true });
    expect([ok, drift, [...new Set(targets.map(({ action }) => action))]]).toEqual([true, false, ["none"]]);
    expect(snapshot(box.project)).toEqual(before);
  });

  it("but not one that imports another folder's, or only shows the import", async () => {
    const box = project({
      "CLAUDE.md": "Write `@AGENTS.md`\n",
      "a/AGENTS.md": "A\n",
      "a/CLAUDE.md": "@../AGENTS.md\n",
    });
    const { ok, targets } = await box.sync({ check: true });
    expect([ok, targets.map(({ state }) => state)]).toEqual([false, ["unmanaged", "unmanaged"]]);
  });
});

describe("a merge conflict", () => {
  it.each([
    ["AGENTS.md", { "AGENTS.md": `A\n${conflict("B\n", "C\n")}` }],
    ["a.md", { "AGENTS.md": "@a.md\n", "a.md": `A\n${conflict("B\n", "C\n")}` }],
  ])("in %s stops the run", async (file, files) => {
    await expect(project(files).sync()).rejects.toThrow(`${file}:2: this is a marker`);
  });

  it("in a fence is an illustration, unless git made it", async () => {
    const fenced = (text: string) => ({ "AGENTS.md": `\`\`\`sh\n${text}\`\`\`\n` });
    expect((await project(fenced(conflict("a\n", "b\n"))).sync()).ok).toBe(true);
    const box = project(fenced("base\n"));
    for (const args of [
      ["init", "-b", "main"],
      ["add", "."],
      ["commit", "-m", "base"],
      ["branch", "topic"],
    ])
      box.git(...args);
    for (const branch of ["main", "topic"]) {
      box.git("checkout", branch);
      box.write(fenced(`${branch}\n`));
      box.git("commit", "-am", branch);
    }
    expect(() => box.git("merge", "main")).toThrow();
    await expect(box.sync()).rejects.toThrow("AGENTS.md:2:");
  });

  it("in a target fails the check, and sync mends it with a backup", async () => {
    const box = await synced();
    const right = box.read("CLAUDE.md");
    box.write({ "CLAUDE.md": conflict(right, `${right}Use yarn.\n`) });
    expect(await box.sync({ check: true })).toMatchObject({ ok: false, targets: [{ state: "conflicted" }] });
    const { ok, targets } = await box.sync();
    expect([ok, box.read("CLAUDE.md"), box.read(targets[0].backup)]).toEqual([
      true,
      right,
      expect.stringContaining("yarn"),
    ]);
  });
});

describe("a target's text", () => {
  const written = "Title\n=====\n* one *a*\n* two __b__\n\n|a|b|\n|-|-|\n|long|2|\n\n```js\nf('x')\n```\n";
  const formatted =
    '\n# Title\n\n- one _a_\n- two **b**\n\n| a    | b   |\n| ---- | --- |\n| long | 2   |\n\n```js\nf("x");\n```\n';

  it("is not edited by a formatter, even once AGENTS.md has moved on", async () => {
    const box = await synced({ "AGENTS.md": `${written}\n${scope("a", "A")}` });
    box.edit("CLAUDE.md", (text) => text.replace(written, formatted).replaceAll("\n", "\r\n"));
    box.edit(".claude/rules/a.md", (text) =>
      text.replace('"*.a"\n---\n', "'*.a'\n---\n\n").replace("-->\n", "-->\n\n"),
    );
    expect(await box.sync({ check: true })).toMatchObject({ ok: true, drift: false });
    box.edit("AGENTS.md", (text) => text.replace("'x'", '"x"').replace("\nA\n", "\nB\n"));
    const { targets } = await box.sync();
    expect(targets.map(({ state }) => state)).toEqual(["stale", "stale"]);
    // A person may have written that semicolon.
    expect([box.read(targets[0].backup), targets[1].backup]).toEqual([expect.stringContaining('f("x");'), undefined]);
  });

  it.each([
    ["a word", "* one *a*", "* uno *a*"],
    ["emphasis", "*a*", "a"],
    ["nesting", "* two", "  * two"],
    ["a cell", "|long|2|", "|long 2||"],
    ["code", "f('x')", "!f('x')"],
    ["a heading's level", "=====", "-----"],
  ])("is edited by a change of %s", (_, from, to) => {
    expect(markdownForm(written.replace(from, to), true)).not.toBe(markdownForm(written, true));
  });

  it("is recognised by a marker of the first release, formatted or not", async () => {
    const marker = `<!-- dotpack:sync v1 ${renderHash(written)} Rendered from AGENTS.md: edit that, then run dotpack sync. -->\n`;
    for (const text of [written, formatted]) {
      const box = project({ "AGENTS.md": written, "CLAUDE.md": marker + text });
      expect((await box.sync({ check: true })).drift).toBe(false);
      expect((await box.sync()).targets).toMatchObject([{ state: "stale", action: "written" }]);
    }
  });

  it("is edited by a heading above its marker, which --reverse takes to AGENTS.md", async () => {
    const box = await synced();
    box.edit("CLAUDE.md", (text) => `# Mine\n\n${text}`);
    expect(await box.sync({ check: true })).toMatchObject({ ok: false, targets: [{ state: "edited" }] });
    await box.sync({ reverse: "CLAUDE.md" });
    expect(box.read("AGENTS.md")).toBe("# Mine\n\nUse pnpm.\n");
  });

  it("fails the check when it is overwritten, if it is listed or git saw it rendered", async () => {
    const box = await synced();
    for (const args of [["init"], ["add", "."], ["commit", "-m", "a"]]) box.git(...args);
    box.write({ "CLAUDE.md": "Other.\n" });
    expect(box.run(["sync", "--check"]).code).toBe(1);
    box.write({ "dotpack.yaml": "version: 1\n", ".claude": null });
    expect((await box.sync({ check: true })).ok).toBe(false);
    box.drop(".git");
    expect((await box.sync({ check: true })).ok).toBe(true);
  });
});

describe("one wrong setting withdraws nothing", () => {
  const hook = { hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "exit 2" }] }] } };
  const own = { ...hosts("claude", "sync:\n  resources: ai\n"), "ai/hooks/hooks.json": JSON.stringify(hook) };

  it.each<[string, (box: ReturnType<typeof project>) => unknown]>([
    ["a renamed folder", (box) => renameSync(join(box.project, "ai"), join(box.project, "ml"))],
    ["another folder", (box) => box.write({ ...hosts("claude", "sync:\n  resources: docs\n"), "docs/a.md": "A" })],
    ["a folder too deep", (box) => box.write({ ...hosts("claude", "sync:\n  resources: ai/x\n"), "ai/x": null })],
    ["no folder", (box) => box.write(hosts("claude"))],
    ["a misspelt key", (box) => box.write(hosts("claude", "sync:\n  resource: ai\n"))],
    ["a misspelt host", (box) => box.write(hosts("claud", "sync:\n  resources: ai\n"))],
    ["no targets", (box) => box.write(hosts("claude", "sync:\n  resources: ai\n  targets: []\n"))],
    ["no AGENTS.md", (box) => box.drop("AGENTS.md")],
    ["a file that does not parse", (box) => box.edit("ai/hooks/hooks.json", (text) => text.slice(0, -1))],
  ])("%s", async (_, slip) => {
    const box = await synced(own);
    const outputs = () => [".claude/settings.json", "CLAUDE.md"].map(box.read);
    const before = outputs();
    slip(box);
    const { ok } = await box.sync({ allowExec: true }).catch(() => ({ ok: false }));
    expect([ok, outputs()]).toEqual([false, before]);
  });

  it("and an empty list of hosts is none", async () => {
    const box = await synced({
      ...hosts("claude, codex", "sync:\n  resources: ai\n"),
      "ai/skills/a/SKILL.md": markdown("a"),
    });
    box.write({ ...hosts("", "sync:\n  resources: ai\n"), ".codex": null });
    expect((await box.sync()).withdrawn).toEqual([]);
  });

  it.each([
    ["deleted", (box) => box.drop("ai/hooks")],
    ["emptied", (box) => box.write({ "ai/hooks/hooks.json": '{"hooks":{}}' })],
  ])("while what is %s goes", async (_, change) => {
    const box = await synced(own);
    change(box);
    await box.sync();
    expect(box.exists(".claude/settings.json")).toBe(false);
  });
});

it("one bad file stops nothing else, and keeps what it rendered", async () => {
  const box = await synced({
    ...hosts("claude, gemini"),
    "a/AGENTS.md": `A\n${scope("x", "X")}`,
  });
  box.write({
    "a/AGENTS.md": `${SCOPE_END}\n`,
    "c/AGENTS.md": "New\n",
    "GEMINI.md": Buffer.from([0xff, 0]),
    "AGENTS.md": "New\n",
  });
  const { ok, diagnostics, targets } = await box.sync();
  expect([ok, diagnostics.map(({ file }) => file)]).toEqual([false, ["a/AGENTS.md"]]);
  expect(targets.map(({ path, action }) => `${path} ${action}`)).toEqual([
    "CLAUDE.md none",
    "GEMINI.md skipped",
    "c/CLAUDE.md written",
    "c/GEMINI.md written",
  ]);
  expect(["a/CLAUDE.md", ".claude/rules/a/x.md"].map(box.exists)).toEqual([true, true]);
});

it("a word with an @ is prose, and is guarded where a host would replace it", async () => {
  const text =
    "Import from @/components/ui, use @types/node, mail a@b.io, ask @user. See @logo.png and @~/.claude/my.md\n";
  const box = await synced({
    ...hosts("claude, gemini"),
    "AGENTS.md": text + scope("a", "A"),
    "logo.png": Buffer.from([0xff, 0]),
  });
  expect(box.read("CLAUDE.md")).toContain(text);
  expect(box.read("GEMINI.md")).toContain("from `@/components/ui`, use `@types/node`, mail a@b.io, ask `@user`.");
});

describe("relative links", () => {
  it.each([
    [
      "[a](docs/a.md#top) ![b](./b.png 't') [c](LICENSE)",
      "",
      ".github",
      "[a](../docs/a.md#top) ![b](../b.png 't') [c](../LICENSE)",
    ],
    [
      "[a](../x.md) [b](<my file.md>) [c](docs/) [d](..)",
      "my app",
      "r/s",
      "[a](../../x.md) [b](<../../my%20app/my file.md>) [c](../../my%20app/docs/) [d](../..)",
    ],
    ["[a](../../up.md)\n\n[b]: .github/b.md", "", ".github", "[a](../../../up.md)\n\n[b]: b.md"],
    ["[a](#x) [b](/x) [c](https://x.test/y) `[d](e.md)`", "", "a", "[a](#x) [b](/x) [c](https://x.test/y) `[d](e.md)`"],
  ])("%s", (text, from, to, expected) => {
    expect(rebaseLinks(text, from, to)).toBe(expected);
  });

  it("follow the text to each target, and back with --reverse", async () => {
    const text = `See [a](docs/a.md).\n\n@docs/a.md\n\n${scope("x", "[b](docs/b.md)")}`;
    const box = await synced({ ...hosts("claude, copilot"), "AGENTS.md": text, "docs/a.md": "[b](b.md)\n" });
    expect(box.read(ASIDE)).toContain("See [a](../docs/a.md).\n\n[b](../docs/b.md)\n");
    expect(box.read(".claude/rules/x.md")).toContain("[b](../../docs/b.md)");
    box.edit(ASIDE, (own) => own.replace("a.md).", "a.md) and [c](../src/c.ts)."));
    await box.sync({ reverse: ASIDE });
    expect(box.read("AGENTS.md")).toBe(text.replace("a.md).", "a.md) and [c](src/c.ts)."));
  });

  it("come back to the root with init, unless they were written from it", async () => {
    const box = sandbox();
    box.write({
      [COPILOT]: "[a](../docs/a.md) [b](docs/a.md)\n",
      ".claude/rules/r.md": "[c](../../docs/a.md)\n",
      "docs/a.md": "",
    });
    await init(box.context);
    expect(box.read("AGENTS.md").match(/\(.*?\)/g)).toEqual(Array(3).fill("(docs/a.md)"));
  });
});

it.each(["Second.", "```js\nSecond.\n```", "```\nSecond.\n```", "```\nSecond."])(
  "an open fence does not swallow the scope %j",
  async (second) => {
    const box = await synced({
      ...hosts("claude, gemini"),
      "AGENTS.md": `Ask @dba.\n\n${scope("a", "```sh\nFirst.")}\n${scope("b", second)}\nLast.\n`,
    });
    const [a, b, main] = [".claude/rules/a.md", ".claude/rules/b.md", "CLAUDE.md"].map(box.read);
    expect([a, b, main].map((text) => text.match(/First|Second|Last/g))).toEqual([["First"], ["Second"], ["Last"]]);
    expect(box.read("GEMINI.md")).toContain(`First.\n\`\`\`\n${SCOPE_END}`);
  },
);

it("an own resource with conflict markers is not fanned out, and its copy stays", async () => {
  const box = await synced({ ...hosts("claude", "sync:\n  resources: ai\n"), "ai/agents/a.md": markdown("a") });
  box.write({ "ai/agents/a.md": markdown("a", "", conflict("B\n", "C\n")), "ai/agents/b.md": markdown("b") });
  const { ok } = await box.sync();
  expect([ok, ...["a", "b"].map((name) => box.read(`.claude/agents/${name}.md`))]).toEqual([
    false,
    markdown("a"),
    markdown("b"),
  ]);
});

it("an adopted file's installed blocks move to AGENTS.md, and stay installed", async () => {
  const box = project({ ...hosts("claude, gemini"), "CLAUDE.md": "Mine\n", "GEMINI.md": "Mine\n" });
  await install({ ...box.context, source: box.pack({ "AGENTS.md": "Use @types/node\n" }) });
  await box.sync({ adopt: ["CLAUDE.md", "GEMINI.md"] });
  expect(["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((path) => box.read(path).split("@types").length)).toEqual([
    2, 1, 2,
  ]);
  expect((await install({ ...box.context, frozen: true })).results.map(({ status }) => status)).toEqual([
    "unchanged",
    "unchanged",
  ]);
  await remove({ ...box.context, all: true });
  expect(box.read("AGENTS.md")).toBe("Use pnpm.\n\nMine\n");
});

it("a folder called build is the project's own where git tracks it", async () => {
  const box = project({ "src/build/AGENTS.md": "A\n", "build/AGENTS.md": "B\n" });
  for (const args of [["init"], ["add", "src"]]) box.git(...args);
  expect((await box.sync()).targets.map(({ path }) => path)).toEqual(["CLAUDE.md", "src/build/CLAUDE.md"]);
});

it.each(["```js", "```"])("a fence left open above a scope, and met by %s, deletes no rule", async (opener) => {
  const box = await synced({ "AGENTS.md": `\`\`\`sh\nmake\n\`\`\`\n\n${scope("a", "A")}\n${opener}\nx\n\`\`\`\n` });
  box.edit("AGENTS.md", (text) => text.replace("make\n```", "make"));
  await expect(box.sync()).rejects.toThrow(/AGENTS.md:4: .*never closed/);
});

it("a scope's end that a formatter indented still ends it", async () => {
  const box = await synced({ "AGENTS.md": scope("a", "- A").replace(SCOPE_END, `  ${SCOPE_END}\n\nLast.`) });
  expect(box.read(".claude/rules/a.md")).toMatch(/-->\n- A\n$/);
});

it("works where nothing can be written in the home", async () => {
  const box = project({ "CLAUDE.md": "Mine\n", ".gitignore": "CLAUDE.md\n" });
  box.git("init");
  rmSync(box.home, { recursive: true });
  box.write({ "../home": "A file stands in for a folder that even root cannot write to." });
  const { ok, targets } = await box.sync({ adopt: ["CLAUDE.md"], force: true });
  expect([ok, box.read(targets[0].backup)]).toEqual([true, "Mine\n"]);
});

it("fails when it must skip a target that is listed", async () => {
  const box = project({ "CLAUDE.md": "Mine\n" });
  expect((await box.sync()).ok).toBe(false);
  box.drop("dotpack.yaml");
  expect((await box.sync()).ok).toBe(true);
});

it("renders a target under all of its hard links", async () => {
  const box = project({ "AGENTS.md": scope("a", "A") });
  await box.sync();
  linkSync(join(box.project, "CLAUDE.md"), join(box.project, "GEMINI.md"));
  box.write({ "AGENTS.md": "Use bun.\n", ...hosts("claude, gemini") });
  expect([(await box.sync()).ok, box.read("GEMINI.md")]).toEqual([true, expect.stringContaining("@AGENTS.md")]);
});

describe("what may not be read", () => {
  /** Root reads everything, unless it gives up its capabilities. */
  function runWithout(box, path: string, ...words: string[]) {
    const asUser = process.getuid() === 0 ? ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] : [];
    const [program, ...args] = [...asUser, process.execPath, BIN, ...words];
    chmodSync(join(box.project, path), 0);
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: box.project, env: box.env, encoding: "utf8" });
    chmodSync(join(box.project, path), 0o755);
    return [status, stdout + stderr];
  }

  it.each([
    ["sub", 1],
    ["sub/CLAUDE.md", 1],
    ["style.md", 2],
  ])("fails the check, if it is %s", async (path, code) => {
    const box = project({ "AGENTS.md": "@style.md\n", "style.md": "Tabs.\n", "sub/AGENTS.md": "More.\n" });
    await box.sync();
    expect(runWithout(box, path, "sync", "--check")).toEqual([code, expect.stringContaining(path)]);
  });

  it.each(["data", "../home"])("is no fault, if it is %s", (path) => {
    const box = project({ ".gitignore": "data/\n", "data/a": "" });
    box.git("init", "-q");
    expect(runWithout(box, path, "sync")).toEqual([0, expect.stringContaining("Wrote CLAUDE.md")]);
  });
});
