import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { convert, install, update, validate } from "../../src/index.js";
import { gitIn, gitRemote } from "../support/git-remote.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const SKILL = ".claude/skills/a/SKILL.md";
const version = (text: string) => ({ "skills/a/SKILL.md": markdown("a", "", text) });

describe("a tag that has moved", () => {
  it.each([
    ["update", (options) => update(options)],
    ["install", (options, source) => install({ ...options, source, hosts: ["claude"] })],
  ])("is not followed by %s without force", async (_, run) => {
    const box = sandbox();
    const remote = gitRemote(box, version("One.\n"));
    remote.git("tag", "v1.0.0");
    const source = `${remote.url}#v1.0.0`;
    await install({ ...box.context, source, hosts: ["claude"] });
    const before = snapshot(box.project);
    remote.commit(version("Two.\n"));
    remote.git("tag", "--force", "v1.0.0");
    expect(await run(box.context, source)).toMatchObject({
      ok: false,
      results: [{ status: "refused", reason: expect.stringContaining("The tag v1.0.0 has moved") }],
    });
    expect(snapshot(box.project)).toEqual(before);
    expect([(await run({ ...box.context, force: true }, source)).ok, box.read(SKILL)]).toEqual([
      true,
      markdown("a", "", "Two.\n"),
    ]);
    expect(box.read("dotpack.lock")).not.toContain("isTag");
  });
});

it("a pin that another run makes while update fetches stays", async () => {
  const box = sandbox();
  const remote = gitRemote(box, version("One.\n"));
  await install({ ...box.context, source: remote.url, hosts: ["claude"] });
  remote.commit(version("Two.\n"));
  let pinned: unknown;
  const onFetch = () => {
    if (pinned) return;
    expect(box.run(["install", `${remote.url}#${remote.first}`, "-a", "claude"]).code).toBe(0);
    pinned = snapshot(box.project);
  };
  expect((await update({ ...box.context, onFetch })).ok).toBe(true);
  expect(snapshot(box.project)).toEqual(pinned);
});

describe("the cache is never needed", () => {
  it.each([
    ["every file", () => true],
    ["the packs", (path) => path.endsWith(".pack")],
    ["the indexes", (path) => path.endsWith(".idx")],
    ["HEAD", (path) => path.endsWith("HEAD")],
    ["the config", (path) => path.endsWith("config")],
  ])("when %s of it is gone", async (_, isGone) => {
    const box = sandbox();
    const source = gitRemote(box, { ...version("One.\n"), "skills/a/more.md": "More." }).url;
    await install({ ...box.context, source, list: true });
    const cache = join(box.home, ".dotpack/cache");
    const gone = Object.keys(snapshot(cache)).filter((path) => !path.endsWith("/") && isGone(path));
    for (const path of gone) fs.rmSync(join(cache, path));
    expect([gone.length > 0, (await install({ ...box.context, source, hosts: ["claude"] })).ok]).toEqual([true, true]);
  });

  it("when the home cannot be written", () => {
    const box = sandbox();
    const source = gitRemote(box, version("One.\n")).url;
    const temporary = join(writeTree(box.base, { file: "", temporary: null }), "temporary");
    const env = { HOME: join(box.base, "file"), TMPDIR: temporary };
    expect(box.run(["install", source, "-a", "claude"], { env })).toMatchObject({ code: 0, stderr: "" });
    expect([box.exists(SKILL), fs.readdirSync(temporary).filter((name) => name.startsWith("dotpack"))]).toEqual([
      true,
      [],
    ]);
  });
});

describe("the walker", () => {
  it.each(["folder", "repository"])("refuses a %s whose links multiply", async (form) => {
    const box = sandbox();
    const levels = Array.from({ length: 25 }, (_, at) =>
      ["x", "y"].map((name) => [`l${at}/${name}`, { link: `../l${at + 1}` }]),
    );
    const files = { ...Object.fromEntries(levels.flat()), "l25/.keep": "", ...version("One.\n") };
    const source = form === "folder" ? box.pack(files) : gitRemote(box, files).url;
    await expect(install({ ...box.context, source })).rejects.toMatchObject({ code: "limit" });
  });

  it("passes over worktrees and clones in a repository, and reads submodules and cloned skills", async () => {
    const box = sandbox();
    const { folder, git } = gitRemote(box, version("One.\n"));
    git("worktree", "add", "--quiet", ".claude/worktrees/w");
    for (const [name, path] of Object.entries({ clone: "tools/clone/skills/clone", cloned: ".claude/skills/cloned" })) {
      writeTree(folder, { [`${path}/SKILL.md`]: markdown(name) });
      gitIn(
        join(
          folder,
          path.replace("/skills/clone", (end) => (name === "clone" ? "" : end)),
        ),
        box.env,
        "init",
        "--quiet",
      );
    }
    const other = gitRemote(box, { "skills/sub/SKILL.md": markdown("sub") }, { name: "sub" });
    git("submodule", "--quiet", "add", other.url, "libs/sub");
    const { resources } = await validate({ ...box.context, paths: [folder] });
    expect(resources.map(({ name }) => name).sort()).toEqual(["a", "cloned", "sub"]);
  });
});

describe("a copy is no more readable than its source", () => {
  const SERVER = JSON.stringify({ mcpServers: { db: { command: "db-server", env: { REGION: "north" } } } });
  const othersMay = (...places: string[]) => places.map((place) => fs.statSync(place).mode & 0o077);

  it("when it is converted", async () => {
    const box = sandbox();
    writeTree(box.home, { ".claude.json": SERVER, ".gemini/settings.json": "{}\n" });
    fs.chmodSync(join(box.home, ".claude.json"), 0o600);
    await convert({ ...box.context, global: true, from: "claude", to: ["codex", "gemini"], allowExec: true });
    expect(othersMay(join(box.home, ".codex/config.toml"), join(box.home, ".gemini/settings.json"))).toEqual([0, 0]);
  });

  it("when it is installed, and the user's own files keep their modes", async () => {
    const box = sandbox();
    const files = { "skills/a/SKILL.md": markdown("a"), "CLAUDE.md": "Use tabs.\n" };
    box.pack({ ...files, "skills/b/SKILL.md": markdown("b") });
    for (const path of Object.keys(files)) fs.chmodSync(join(box.source, path), 0o600);
    const [usual] = othersMay(join(box.write({ "CLAUDE.md": "Mine.\n" }), "CLAUDE.md"));
    await install({ ...box.context, source: box.source, all: true, hosts: ["claude"] });
    const places = [SKILL, ".claude/skills/b/SKILL.md", "CLAUDE.md"].map((path) => join(box.project, path));
    expect(othersMay(...places)).toEqual([0, usual, usual]);
  });
});

it("a lock that an earlier translator wrote restores by its commit", async () => {
  const box = sandbox();
  const source = gitRemote(box, { "agents/r.md": markdown("r") }).url;
  await install({ ...box.context, source, hosts: ["codex"] });
  const [today, file] = [snapshot(box.project), ".codex/agents/r.toml"];
  const hashOf = (text: string) => createHash("sha256").update(text).digest("hex");
  const earlier = `${today[file]}# As it was once written.\n`;
  box.write({ [file]: earlier, "dotpack.lock": today["dotpack.lock"].replace(hashOf(today[file]), hashOf(earlier)) });
  expect([(await install({ ...box.context, frozen: true })).ok, box.read(file)]).toEqual([true, earlier]);
  fs.rmSync(join(box.project, file));
  expect([(await install(box.context)).ok, snapshot(box.project)]).toEqual([true, today]);
});
