// The fixtures are projects that c230079 wrote. What its manual shows must go on working on them.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import * as dotpack from "../../src/index.js";
import { gitIn } from "../support/git-remote.js";
import { sandbox, snapshot } from "../support/sandbox.js";
import { FIXED_DATES, LINT_SKILL, openRemote, unpack } from "./stored.js";

function released(name: string) {
  const box = unpack(sandbox(FIXED_DATES), name);
  const run = (words: string, code = 0) => {
    const result = box.run([...words.split(" "), "--json"]);
    expect(result.code, `${words}\n${result.stdout}${result.stderr}`).toBe(code);
    return result.json;
  };
  const runIn = (folder: string, words: string) => box.run(words.split(" "), { cwd: join(box.base, folder) });
  return { ...box, run, runIn, remote: openRemote(box), files: () => filesIn(box.project) };
}

const filesIn = (folder: string) =>
  Object.fromEntries(Object.entries(snapshot(folder)).filter(([path]) => !/\/$|^pack\/|\/cache\//.test(path)));

/** That release gave these hosts copies of their own, though they read another's. dotpack's own files record which there are. */
const SPARE =
  /^\.(cursor|github|opencode)\/skills\/(?!release-draft)|^\.github\/instructions\/|^dotpack\.(lock|yaml)$|^\.dotpack\//;
/** Hooks now run through an adapter. */
const HOOKS = /\/hooks(\/|\.json)|^\.(claude|gemini)\/settings\.json$|^\.opencode\/plugins\//;
/** A bundled server now starts through a line that finds its folders. */
const SERVERS = /mcp\.json$|^\.codex\/config\.toml$|^opencode\.json$/;
/** A host that fills in no arguments now gets a line that explains them. */
const LEGEND = "\nAbove, $ARGUMENTS stands for what the user typed with this command.\n";
const withoutSpareCopies = (files: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(files)
      .filter(([path]) => ![SPARE, HOOKS, SERVERS].some((changed) => changed.test(path)))
      .map(([path, text]) => [path, text.replace(LEGEND, "")]),
  );

const distinct = (rows, key: string) => [...new Set(rows.map((row) => row[key]))].sort();
const ALL_KINDS = [...dotpack.KINDS].sort();

describe("a project with all seven kinds installed", () => {
  it("lists whole and unedited, and no command rewrites it", () => {
    const box = released("installed");
    const before = box.files();
    const { resources } = box.run("list");
    expect([distinct(resources, "kind"), distinct(resources, "state")]).toEqual([ALL_KINDS, ["ok"]]);
    expect(box.run("doctor").ok).toBe(true);
    expect(distinct(box.run("install --frozen").results, "status")).toEqual(["unchanged"]);
    expect(box.files()).toEqual(before);
  });

  it("loses only the copies that hosts now share by update", () => {
    const box = released("installed");
    const before = withoutSpareCopies(box.files());
    box.run("update");
    expect(
      Object.keys(box.files()).filter((path) => !(path in before) && !HOOKS.test(path) && !SERVERS.test(path)),
    ).toEqual([".dotpack/record/.gitignore", ".dotpack/record/project.json", "dotpack.lock", "dotpack.yaml"]);
    expect(withoutSpareCopies(box.files())).toEqual(before);
    expect(box.read(".gemini/settings.json").match(/dotpack-hook\.cjs|no-publish/g)).toEqual(["dotpack-hook.cjs"]);
    expect(distinct(box.run("update").results, "status")).toEqual(["current"]);
  });

  it.each(["install --frozen", "doctor --fix"])("is restored byte for byte by %s", (command) => {
    const box = released("installed");
    const before = withoutSpareCopies(box.files());
    for (const folder of [".claude", ".agents", ".gemini", ".cursor", ".github", ".opencode"]) box.delete(folder);
    box.run(command);
    expect(withoutSpareCopies(box.files())).toEqual(before);
    expect(distinct(box.run("list").resources, "state")).toEqual(["ok"]);
  });

  it("passes check, and moves to version 2 by a plain install that changes no copy", () => {
    const box = released("installed");
    const [before, listed] = [box.files(), box.run("list").resources];
    expect([box.run("check").ok, box.files()]).toEqual([true, before]);
    expect(distinct(box.run("install").results, "status")).toEqual(["unchanged"]);
    const changed = Object.entries(box.files()).flatMap(([path, text]) => (before[path] === text ? [] : path));
    expect(changed.filter((path) => !path.startsWith(".dotpack/record"))).toEqual(["dotpack.lock", "dotpack.yaml"]);
    expect([JSON.parse(box.read("dotpack.lock")).version, box.read("dotpack.yaml")]).toEqual([
      2,
      expect.stringContaining("packages:"),
    ]);
    expect(box.run("list").resources).toMatchObject(listed);
    box.delete(".dotpack");
    expect([box.run("check").ok, box.run("install --frozen").written.files]).toEqual([true, 0]);
  });

  it("converges for a teammate who has its copies, where git ignores them", () => {
    const box = released("installed");
    const git = (...args: string[]) => gitIn(box.project, box.env, ...args);
    box.write({ ".gitignore": ".claude/\n.agents/\n.cursor/\n.github/\n.opencode/\n" });
    for (const words of ["init", "add --all", "commit --message=released", "clone . ../lead"]) git(...words.split(" "));
    const lead = (words: string) => expect(box.runIn("lead", words).code, words).toBe(0);
    box.remote.commit({ "skills/lint/SKILL.md": `${LINT_SKILL}Then fix what it finds.\n` });
    for (const words of ["update lint", "remove release-notes"]) lead(words);
    gitIn(join(box.base, "lead"), box.env, "commit", "--all", "--message=upgraded");
    git("pull", "../lead");
    box.run("install");
    expect([box.read(".claude/skills/lint/SKILL.md"), box.exists(".claude/skills/release-notes")]).toEqual([
      expect.stringContaining("Then fix"),
      false,
    ]);
    expect(box.run("check").ok).toBe(true);
  });

  it("follows a branch, keeps a tag, and stops at an edit", () => {
    const box = released("installed");
    box.run("update");
    box.remote.commit({ "skills/lint/SKILL.md": `${LINT_SKILL}Then fix what it finds.\n` });
    const statuses = (results) => results.map(({ status }) => status).sort();
    expect(statuses(box.run("update lint checker").results)).toEqual(["current", "updated"]);
    expect(box.read(".claude/skills/lint/SKILL.md")).toContain("Then fix");
    appendFileSync(join(box.project, ".claude/skills/lint/SKILL.md"), "Mine.\n");
    box.remote.commit({ "skills/lint/SKILL.md": LINT_SKILL });
    expect(box.run("update lint", 1).results).toMatchObject([{ status: "refused" }]);
  });

  it("is left with the user's own bytes by remove --all", () => {
    const box = released("installed");
    box.run("remove --all");
    expect(box.files()).toEqual({
      "dotpack.yaml": "version: 1\nhosts: [claude-code, agents-cli, opencode, copilot, cursor]\n",
      "CLAUDE.md": "# Ours\n\nWe wrote this.\n",
      ".mcp.json": '{\n\t"mcpServers": {}\n}\n',
      ".codex/config.toml": '# Ours\nmodel = "gpt-6"\n',
    });
  });
});

it("a personal install lists, updates and goes", () => {
  const box = released("personal");
  expect(distinct(box.run("list -g").resources, "state")).toEqual(["ok"]);
  const changed = box.run("update -g").results.filter(({ status }) => status !== "current");
  expect([distinct(changed, "kind"), distinct(changed, "status")]).toEqual([["command"], ["updated"]]);
  expect([box.run("install -g").ok, box.run("check -g").ok]).toEqual([true, true]);
  box.run("remove --all -g");
  expect(Object.keys(filesIn(box.home))).toEqual([".gitconfig"]);
});

describe("a synced project", () => {
  it("has no drift", () => {
    const { targets, results } = released("synced").run("sync --check");
    expect([distinct(targets, "state"), distinct(results, "kind")]).toEqual([["current"], ALL_KINDS]);
  });

  it("takes a change to AGENTS.md, and one from a target", () => {
    const box = released("synced");
    const edit = (path, from, to) => writeFileSync(join(box.project, path), box.read(path).replace(from, to));
    edit("AGENTS.md", "an index", "a plan");
    box.run("sync --check", 1);
    box.run("sync");
    expect(box.read(".cursor/rules/sql.mdc")).toContain("a plan");
    edit(".claude/CLAUDE.md", "you commit", "you push");
    box.run("sync --reverse .claude/CLAUDE.md");
    expect(box.read("AGENTS.md")).toContain("you push");
  });

  it("comes down to the fewest files with the next sync", () => {
    const box = released("synced");
    const changed = box.run("sync").targets.filter(({ action }) => action !== "none");
    expect(changed.map(({ action, path, backup }) => [action, path, backup].join(" ").trim()).sort()).toEqual([
      "deleted .cursor/rules/agents.mdc",
      "deleted .cursor/rules/web/agents.mdc",
      "deleted .github/copilot-instructions.md",
      "deleted .github/instructions/sql.instructions.md",
      "deleted .github/instructions/web/agents.instructions.md",
      "deleted CLAUDE.md",
      "written .claude/CLAUDE.md",
      "written GEMINI.md",
      "written web/CLAUDE.md",
      "written web/GEMINI.md",
    ]);
    expect(box.run("sync").drift).toBe(false);
  });

  it("comes down to them with a plain install too, where a memory is installed", () => {
    const box = released("synced");
    box.write({ "notes/AGENTS.md": "Write short commits.\n" });
    box.run("install ./notes");
    box.run("install");
    expect(box.run("check").findings.filter(({ check }) => check === "sync")).toEqual([]);
  });

  it.each(["CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"])(
    "keeps an edit of %s until it is reversed",
    (path) => {
      const box = released("synced");
      box.write({ [path]: box.read(path).replace("you commit", "you push") });
      expect(box.run("sync", 1).targets).toContainEqual(expect.objectContaining({ path, state: "edited" }));
      box.run(`sync --reverse ${path}`);
      expect([box.read("AGENTS.md"), box.run("sync").drift]).toEqual([expect.stringContaining("you push"), false]);
    },
  );
});

it("the neutral file converts, and a carried field comes back", async () => {
  const box = released("converted");
  const stored = JSON.parse(box.read("dotpack.ir.json")).resources;
  expect(stored.map(dotpack.resourceFromJson).map(dotpack.resourceToJson)).toEqual(stored);
  const { results } = box.run("convert --from ir --to cursor --allow-exec --allow-lossy");
  // Cursor reads the CLAUDE.md that is there.
  const written = results.filter(({ kind }) => kind !== "memory");
  expect([distinct(results, "kind"), distinct(written, "status")]).toEqual([ALL_KINDS, ["installed"]]);
  const { files } = await dotpack.translate({ ...box.context, path: "./carried", to: "claude-code" });
  expect(Buffer.from(files[0].bytes).toString()).toContain("color: blue");
});

it("a project's own corpus, evidence, schema and ADR still hold", () => {
  const box = released("surveyed");
  for (const command of ["survey --check", "survey --offline --check"])
    expect(box.run(command).kinds[0].fields).toContainEqual(expect.objectContaining({ name: "team", count: 2 }));
  expect(box.run("adr check", 1).problems).toMatchObject([{ message: expect.stringContaining("adr accept 18") }]);
  const before = box.files();
  expect(box.run("adr accept 18").files).toEqual(["adr/0018-skill-schema.md"]);
  expect(box.files()["schema/skill.yaml"]).toBe(before["schema/skill.yaml"]);
  expect(box.run("adr check").problems).toEqual([]);
  expect(box.run("schema skill").fields).toContainEqual(expect.objectContaining({ name: "team", required: true }));
  expect(box.run("validate pack/skills", 1).diagnostics).toMatchObject([{ rule: "required-field", path: "team" }]);
});

it("allowed plugins still run, with their rule and their host", () => {
  const box = released("with-plugins");
  expect(distinct(box.run("plugins").plugins, "status")).toEqual(["allowed"]);
  expect(distinct(box.run("update").results, "status")).toEqual(["current"]);
  expect(box.run("translate .acme/agents/changelog-editor.toml --to claude-code").results).toMatchObject([
    { kind: "agent", status: "installed" },
  ]);
  box.write({ "SKILL.md": LINT_SKILL });
  expect(box.run("validate SKILL.md --fix").fixed).toMatchObject([{ rules: ["house/license"] }]);
});

it("each library call of the manual takes the options that it shows", async () => {
  const { context } = released("with-plugins");
  const call = (name: string, options = {}) => ({ ...dotpack })[name]({ ...context, ...options });
  const report = await call("validate", {
    paths: ["./pack"],
    hosts: ["claude"],
    strict: false,
    fix: true,
    dryRun: true,
    plugins: [],
  });
  expect(report).toMatchObject({ version: 1, ok: true, hosts: ["claude-code"] });
  expect([dotpack.toSarif(report).version, dotpack.toAnnotations(report).length]).toEqual([
    "2.1.0",
    report.diagnostics.length,
  ]);
  expect((await call("listRules", { id: "bom" })).rules).toMatchObject([{ id: "bom" }]);
  expect(call("scaffold", { kind: "skill", name: "fresh", sections: dotpack.commonSections }).file).toBe(
    "skills/fresh/SKILL.md",
  );
  expect((await call("translate", { path: "./pack/skills", to: "codex", out: "build" })).files).toHaveLength(2);
  const installed = await call("install", {
    source: "acme/pack",
    hosts: ["claude-code"],
    all: true,
    scope: "project",
    dryRun: false,
  });
  expect(installed.results).toMatchObject([{ name: "lint", status: "installed" }]);
  expect((await call("list")).resources).toHaveLength(3);
  for (const name of ["update", "doctor"]) expect((await call(name)).ok).toBe(true);
  expect((await call("convert", { from: "claude-code", to: "cursor" })).ok).toBe(true);
  expect((await call("remove", { all: true })).ok).toBe(true);
  expect((await call("init")).files).toContainEqual(expect.objectContaining({ path: "AGENTS.md", status: "created" }));
  expect((await call("sync", { check: true, hosts: ["claude"] })).drift).toBe(true);
  expect((await call("hosts")).hosts.at(-1).id).toBe("acme");
  expect((await call("survey", { kinds: ["skill"], offline: true })).kinds[0].total).toBe(10);
  const files = ["acme-host.mjs"];
  expect(call("revokePlugins", { files }).plugins[1].status).toBe("not-allowed");
  expect(call("allowPlugins", { files })).toEqual(call("listPlugins"));
});
