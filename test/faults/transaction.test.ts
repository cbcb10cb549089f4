import { chmodSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { install, list, update } from "../../src/index.js";
import { markdown, ROOT, sandbox, snapshot, writeTree } from "../support/sandbox.js";
import { watchWrites } from "../support/write-faults.mjs";

const PRELOAD = `--import=${join(ROOT, "test/support/write-faults.mjs")}`;

/** An update that replaces, adds and deletes files, and turns a file into a folder and a folder into a file. */
async function pendingUpdate() {
  const box = sandbox();
  const source = box.pack({ "SKILL.md": markdown("a"), ref: "file", "dir/x.md": "x", "gone.md": "gone" });
  await install({ ...box.context, source, hosts: ["claude"] });
  rmSync(source, { recursive: true });
  box.pack({ "SKILL.md": markdown("a", "", "New.\n"), "ref/y.sh": { executable: "y" }, dir: "file" });
  const saved = join(box.base, "saved");
  cpSync(box.project, saved, { recursive: true });
  const reset = () => {
    rmSync(box.project, { recursive: true });
    cpSync(saved, box.project, { recursive: true });
  };
  const before = snapshot(box.project);
  let writes = 0;
  const stop = watchWrites((count) => (writes = count));
  await update(box.context).finally(stop);
  expect(snapshot(join(box.project, ".claude/skills/a"))).toEqual(snapshot(source));
  const after = snapshot(box.project);
  const stateNow = async () => {
    await list(box.context);
    return snapshot(box.project);
  };
  return { box, reset, before, after, writes, stateNow };
}

it.each([
  ["one write", (count, at) => count === at],
  ["every write from one on", (count, at) => count >= at],
])("a full disk at %s, each in turn, leaves the old state or the new", async (_, fails) => {
  const { box, reset, before, after, writes, stateNow } = await pendingUpdate();
  expect(writes).toBeGreaterThan(20);
  for (let at = 1; at <= writes; at++) {
    reset();
    const stop = watchWrites((count) => {
      if (fails(count, at)) throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
    });
    const error = await update(box.context)
      .then(
        () => undefined,
        (thrown) => thrown,
      )
      .finally(stop);
    if (error) expect(error).toMatchObject({ code: "write-failed", hint: expect.stringContaining("disk space") });
    expect(await stateNow(), `write ${at}`).toEqual(error ? before : after);
  }
});

it("kill -9 at any write leaves the old state or the new, once the next run has looked", async () => {
  const { box, reset, before, after, writes, stateNow } = await pendingUpdate();
  const seen = new Set<string>();
  for (let at = 1; at <= writes; at++) {
    reset();
    const { code } = box.run(["update"], { env: { NODE_OPTIONS: PRELOAD, SIGNAL_AT_WRITE: `${at}` } });
    const state = await stateNow();
    expect([before, after], `write ${at}`).toContainEqual(state);
    if (code === null) seen.add(state["dotpack.lock"]);
  }
  expect(seen.size).toBe(2);
});

it("Ctrl-C among the writes leaves the old state at once", async () => {
  const { box, reset, before } = await pendingUpdate();
  reset();
  const { code, stderr } = box.run(["update"], {
    env: { NODE_OPTIONS: PRELOAD, SIGNAL_AT_WRITE: "16", SIGNAL: "SIGINT" },
  });
  expect([code, stderr, snapshot(box.project)]).toEqual([130, "error: Interrupted. Nothing was changed.\n", before]);
});

it("a read-only folder leaves the old state and is named", async ({ skip }) => {
  skip(process.getuid?.() === 0, "root may write anywhere");
  const box = sandbox();
  const before = snapshot(box.write({ ".agents/skills": null }));
  chmodSync(join(box.project, ".agents/skills"), 0o555);
  const { code, stderr } = box.run(["install", box.pack({ "SKILL.md": markdown("a") }), "-a", "claude,codex"]);
  expect([code, snapshot(box.project)]).toEqual([2, before]);
  expect(stderr).toMatch(/permission denied.*\.agents\/skills.*Nothing was changed/);
});

it("a ticket whose process id now belongs to another process holds nothing", async ({ skip }) => {
  skip(process.platform !== "linux", "only Linux tells when a process started");
  const box = sandbox();
  box.write({ [`.dotpack-tx/holder-${process.ppid}-1-abc`]: "" });
  expect((await install({ ...box.context, source: box.pack({ "SKILL.md": markdown("a") }) })).ok).toBe(true);
  expect(box.exists(".dotpack-tx")).toBe(false);
});

// DOTPACK_PARALLEL_ROUNDS=20 is the full trial.
const ROUNDS = Number(process.env.DOTPACK_PARALLEL_ROUNDS ?? 2);

it(`eight parallel installs lose nothing, ${ROUNDS} times over`, { timeout: 600_000 }, async () => {
  const box = sandbox();
  const names = [..."abcdefgh"];
  const source = box.pack(Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, markdown(name)])));
  for (let round = 0; round < ROUNDS; round++) {
    const cwd = writeTree(join(box.base, `round-${round}`), { ".": null });
    const runs = await Promise.all(names.map((name) => box.start(["install", source, "--only", name], { cwd })));
    expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(names.map(() => [0, ""]));
    expect((await list({ ...box.context, cwd })).resources).toMatchObject(names.map((name) => ({ name, state: "ok" })));
  }
});
