import { appendFileSync, readlinkSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { install, list, remove, update } from "../../src/index.js";
import { gitIn, gitRemote } from "../support/git-remote.js";
import { markdown, ROOT, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const PACK = {
  "skills/a/SKILL.md": markdown("a"),
  "skills/a/run.sh": { executable: "#!/bin/sh\n" },
  "skills/a/logo.png": Buffer.from([0x89, 0x50, 0, 0xff, 13, 10]),
};
const hooked = (command: string) =>
  markdown("a", `hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: ${command}`);

async function installed(files = PACK, more = {}) {
  const box = sandbox();
  const remote = gitRemote(box, files);
  await install({ ...box.context, source: "acme/pack", all: true, hosts: ["claude"], ...more });
  const clone = (change = (lock: string) => lock, extra = {}) => {
    const files = {
      "dotpack.lock": change(box.read("dotpack.lock")),
      "dotpack.yaml": box.read("dotpack.yaml"),
      ...extra,
    };
    return { ...box.context, cwd: writeTree(join(box.base, "clone"), files) };
  };
  return { box, remote, clone };
}

describe("restoring", () => {
  it("gives the recorded commit, byte for byte, after upstream moved", async () => {
    const { box, remote, clone } = await installed();
    expect(snapshot(join(box.project, ".claude/skills/a"))).toEqual(snapshot(join(remote.folder, "skills/a")));
    expect(box.read("dotpack.lock")).not.toContain(box.base);
    remote.commit({ "skills/a/run.sh": "new" });
    rmSync(join(box.home, ".dotpack"), { recursive: true });
    const there = clone();
    expect((await install({ ...there, frozen: true })).ok).toBe(true);
    expect(snapshot(there.cwd)).toEqual(snapshot(box.project));
  });

  it("gives back all seven kinds on every host", async () => {
    const box = sandbox();
    const consent = { allowExec: true, allowLossy: true };
    const hosts = ["claude", "agents-cli", "opencode", "copilot", "cursor", "antigravity"];
    await install({ ...box.context, ...consent, hosts, all: true, source: join(ROOT, "examples/release-kit") });
    const cwd = writeTree(join(box.base, "clone"), {
      "dotpack.lock": box.read("dotpack.lock"),
      "dotpack.yaml": box.read("dotpack.yaml"),
    });
    const { results } = await install({ ...box.context, ...consent, cwd, frozen: true });
    expect(results.filter(({ status }) => status !== "installed")).toEqual([]);
    expect(snapshot(cwd)).toEqual(snapshot(box.project));
    expect((await update(box.context)).results.map(({ status }) => status)).toEqual(Array(7).fill("current"));
  });

  it("refuses what does not match its hash", async () => {
    const { clone } = await installed();
    const there = clone((lock) => lock.replace(/"hash": "\w+"/, `"hash": "${"0".repeat(16)}"`));
    expect((await install(there)).results).toMatchObject([
      { status: "refused", reason: expect.stringMatching(/hash/) },
    ]);
    expect(Object.keys(snapshot(there.cwd))).toEqual(["dotpack.lock", "dotpack.yaml"]);
  });

  it("--frozen fails rather than change the lock", async () => {
    const { box } = await installed();
    const before = snapshot(box.project);
    await expect(install({ ...box.context, source: "acme/pack", hosts: ["codex"], frozen: true })).rejects.toThrow(
      /--frozen/,
    );
    expect(snapshot(box.project)).toEqual(before);
  });

  it("sees no drift in a checkout with CRLF", async () => {
    const { box } = await installed();
    box.write({ ".claude/skills/a/SKILL.md": markdown("a").replaceAll("\n", "\r\n") });
    expect((await list(box.context)).resources).toMatchObject([{ state: "ok" }]);
  });
});

describe("a lock is untrusted", () => {
  it.each([
    "../../x",
    ".claude/skills/../../x",
    "/x",
    "~/.claude/skills/a/x",
    "$HOME/x",
    ".claude/skills/..\\x",
    "README.md",
    ".claude/settings.json",
  ])("the destination %s is refused", async (path) => {
    const { clone } = await installed();
    const there = clone((lock) => lock.replace('".claude/skills/a"', () => JSON.stringify(path)));
    for (const call of [install, update, (options) => remove({ ...options, all: true })]) {
      await expect(call({ ...there, force: true })).rejects.toMatchObject({ code: "unsafe" });
    }
  });

  it("a committed link does not lead a restore out of the project, and the user's own does", async () => {
    const { box, clone } = await installed();
    const there = clone(undefined, { ".claude": { link: box.source } });
    gitIn(there.cwd, box.env, "init", "--quiet");
    gitIn(there.cwd, box.env, "add", ".");
    await expect(install({ ...there, force: true })).rejects.toMatchObject({ code: "unsafe" });
    expect(snapshot(box.source)).toEqual({});
    gitIn(there.cwd, box.env, "rm", "--cached", ".claude");
    expect((await install(there)).ok).toBe(true);
    expect([readlinkSync(join(there.cwd, ".claude")), box.exists("../source/skills/a/run.sh")]).toEqual([
      box.source,
      true,
    ]);
  });

  it("a link at a resource's folder lets no write or delete out", async () => {
    const { box } = await installed();
    const outside = snapshot(box.pack({ "SKILL.md": markdown("a") }));
    rmSync(join(box.project, ".claude/skills/a"), { recursive: true });
    box.write({ ".claude/skills/a": { link: box.source } });
    for (const call of [install, remove])
      expect((await call({ ...box.context, all: true, force: true })).ok).toBe(false);
    expect(snapshot(box.source)).toEqual(outside);
  });

  it("a link in place of the staging folder is not followed", async () => {
    const { box, clone } = await installed();
    const there = clone(undefined, { ".dotpack-tx": { link: box.pack({ "work/mine": "mine" }) } });
    await expect(install(there)).rejects.toMatchObject({ code: "unsafe" });
    expect(box.read("../source/work/mine")).toBe("mine");
  });
});

describe("consent", () => {
  it.each([
    ["exec", { "SKILL.md": hooked("echo one") }, { allowExec: true }],
    ["lossy", { "agents/b.md": markdown("b", "tools: Read") }, { allowLossy: true, hosts: ["codex"] }],
  ])("to %s lasts for this user here, and a cloned lock's counts for nothing", async (needs, files, more) => {
    const { box, clone } = await installed(files, more);
    expect(box.read("dotpack.lock")).toContain(`"${needs}"`);
    expect((await install(box.context)).results).toMatchObject([{ status: "unchanged" }]);
    expect(await install(clone())).toMatchObject({ ok: false, results: [{ needs }], written: { files: 0 } });
  });

  it.each([
    ["a command", { "SKILL.md": hooked("sh two.sh") }],
    ["the script that it runs", { "one.sh": "changed" }],
  ])("is asked for again when an update changes %s", async (_, change) => {
    const { box, remote } = await installed({ "SKILL.md": hooked("sh one.sh"), "one.sh": "one" }, { allowExec: true });
    remote.commit({ "notes.md": "harmless" });
    expect((await update(box.context)).results).toMatchObject([{ status: "updated" }]);
    remote.commit(change);
    const { code, stdout } = box.run(["update", "-y"]);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/sh \w+\.sh[\s\S]*--allow-exec/)]);
    expect((await update({ ...box.context, allowExec: true })).results).toMatchObject([{ status: "updated" }]);
  });
});

describe("credentials in a URL", () => {
  it("reach neither the lock, the cache nor the output", () => {
    const box = sandbox();
    gitRemote(box, PACK);
    appendFileSync(join(box.home, ".gitconfig"), "\tinsteadOf = https://me:hunter2@git.test/\n");
    const runs = ["pack", "absent"].map((name) =>
      box.run(["install", `https://me:hunter2@git.test/${name}`, "--json"]),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 2]);
    expect(JSON.stringify([runs, snapshot(box.project), snapshot(join(box.home, ".dotpack"))])).not.toContain(
      "hunter2",
    );
  });
});

describe("a server on loopback", () => {
  const OVER_HTTP = { GIT_ALLOW_PROTOCOL: "file:http" };

  async function urlOf(answer) {
    const server = createServer(answer);
    await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
    onTestFinished(() => void server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}/pack.git`;
  }

  it("that wants a password gets no prompt, and git's error is shown", async () => {
    const url = await urlOf((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
    expect(await sandbox(OVER_HTTP).start(["install", url])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/prompts disabled/),
    });
  });

  it("that never answers is left at Ctrl-C", async () => {
    const box = sandbox(OVER_HTTP);
    const run = box.start(["install", await urlOf(() => run.child.kill("SIGINT"))]);
    expect([(await run).code, snapshot(box.project)]).toEqual([130, {}]);
  });

  it("that answers 404 is never up to date", async () => {
    const { box } = await installed();
    const url = await urlOf((_, response) => response.writeHead(404).end());
    for (const file of ["dotpack.lock", "dotpack.yaml"])
      box.write({ [file]: box.read(file).replace("acme/pack", url) });
    expect(await box.start(["update"], { env: OVER_HTTP })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^could not check a[\s\S]*not found/),
    });
  });
});
