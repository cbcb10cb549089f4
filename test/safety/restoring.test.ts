import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doctor, install, remove, sync, update } from "../../src/index.js";
import { entryHash } from "../../src/installer/outputs/entry-identity.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const TOKEN = `ghp_${"Zq83kLm20PxW7vNb45RtYu19CdEf62GhJk0A"}`;
const COPY = ".codex/agents/r.toml";
const hashOf = (text: string) => createHash("sha256").update(text).digest("hex");
const statuses = ({ results }) => results.map(({ status }) => status);

/** Makes a copy and its record what another translator would have left. */
function writeEarlier(box, path: string, text: string) {
  box.write({
    "dotpack.lock": box.read("dotpack.lock").replaceAll(hashOf(box.read(path)), hashOf(text)),
    [path]: text,
  });
}

describe("what an earlier translator made of a folder", () => {
  async function installed(hosts: string[]) {
    const box = sandbox();
    await install({ ...box.context, source: box.pack({ "agents/r.md": markdown("r") }), hosts });
    const today = snapshot(box.project);
    writeEarlier(box, COPY, `${box.read(COPY)}# As it was once written.\n`);
    return { box, today, deleteCopy: () => rmSync(join(box.project, COPY)) };
  }

  it("stays while it is there", async () => {
    const { box } = await installed(["codex"]);
    const before = snapshot(box.project);
    expect(statuses(await install({ ...box.context, frozen: true }))).toEqual(["unchanged"]);
    expect(snapshot(box.project)).toEqual(before);
  });

  it.each([
    ["install", install],
    ["doctor --fix", (context) => doctor({ ...context, fix: true })],
  ])("is replaced by %s once another copy shows that the source is the same", async (_, run) => {
    const { box, today, deleteCopy } = await installed(["claude", "codex"]);
    deleteCopy();
    expect([(await run(box.context)).ok, snapshot(box.project)]).toEqual([true, today]);
  });

  it("is replaced under --frozen too, which leaves the lock", async () => {
    const { box, today, deleteCopy } = await installed(["claude", "codex"]);
    const lock = box.read("dotpack.lock");
    deleteCopy();
    expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
    expect([box.read(COPY), box.read("dotpack.lock")]).toEqual([today[COPY], lock]);
  });

  it.each([[["codex"]], [["claude", "codex"]]])("is not replaced from a changed source, for %s", async (hosts) => {
    const { box, deleteCopy } = await installed(hosts);
    deleteCopy();
    box.pack({ "agents/r.md": markdown("r", "", "Something else.\n") });
    expect([(await install(box.context)).ok, box.exists(COPY)]).toEqual([false, false]);
  });

  it("is no drift for sync --check, while a changed source is, and sync renews it", async () => {
    const box = sandbox();
    const config = "version: 1\nhosts: [claude-code, codex]\nsync:\n  resources: own\n";
    box.write({ "AGENTS.md": "Be brief.\n", "dotpack.yaml": config, "own/agents/r.md": markdown("r") });
    await sync(box.context);
    const today = box.read(COPY);
    writeEarlier(box, COPY, `${today}# As it was once written.\n`);
    expect((await sync({ ...box.context, check: true })).ok).toBe(true);
    await sync(box.context);
    expect(box.read(COPY)).toBe(today);
    box.write({ "own/agents/r.md": markdown("r", "color: blue") });
    expect((await sync({ ...box.context, check: true })).ok).toBe(false);
  });
});

it("a guard restores after its renamed server is removed, and not after its command has changed", async () => {
  const box = sandbox();
  const guard = (command: string) => ({
    "hooks/hooks.json": JSON.stringify({
      hooks: { PreToolUse: [{ matcher: "mcp__db__drop", hooks: [{ type: "command", command }] }] },
    }),
  });
  const source = box.pack({ ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}', ...guard("exit 2") });
  await install({ ...box.context, source, only: ["db"], as: "x", hosts: ["claude"], allowExec: true });
  await install({ ...box.context, source, all: true, kinds: ["hook"], hosts: ["claude"] });
  await remove({ ...box.context, names: ["x"] });
  expect(statuses(await install({ ...box.context, frozen: true }))).toEqual(["unchanged"]);
  rmSync(join(box.project, ".claude/settings.json"));
  expect(statuses(await install(box.context))).toEqual(["installed"]);
  box.pack(guard("exit 0"));
  rmSync(join(box.project, ".claude/settings.json"));
  expect(statuses(await install({ ...box.context, allowExec: true }))).toEqual(["refused"]);
});

it("doctor fails on a secret that was installed where git takes it, until an update takes it out", async () => {
  const box = sandbox();
  await install({ ...box.context, source: box.pack({ "agents/r.md": markdown("r") }), hosts: ["claude"] });
  writeEarlier(box, ".claude/agents/r.md", markdown("r", "", `Use ${TOKEN}.\n`));
  const report = await doctor(box.context);
  expect(report).toMatchObject({ ok: false, findings: [{ check: "secret", paths: [".claude/agents/r.md"] }] });
  expect(JSON.stringify(report)).not.toContain(TOKEN);
  await update(box.context);
  expect((await doctor(box.context)).ok).toBe(true);
});

it("doctor does not pass a config that it cannot read", async () => {
  const box = sandbox();
  box.write({ ".claude/settings.json": '{"hooks": {"Stop": [' });
  expect(await doctor(box.context)).toMatchObject({ ok: false, findings: [{ check: "unreadable" }] });
});

it("a server that was installed with its literal secret stays, and doctor names it", async () => {
  const box = sandbox();
  const entry = (value: string) => ({ command: "db", env: { GITHUB_TOKEN: value } });
  const literal = JSON.stringify({ mcpServers: { db: entry(TOKEN) } });
  await install({ ...box.context, source: box.pack({ ".mcp.json": literal }), hosts: ["claude"], allowExec: true });
  const lock = box.read("dotpack.lock").replace(entryHash(entry("${GITHUB_TOKEN}")), entryHash(entry(TOKEN)));
  box.write({ ".mcp.json": literal, "dotpack.lock": lock });
  expect(statuses(await install({ ...box.context, frozen: true }))).toEqual(["unchanged"]);
  expect((await doctor(box.context)).findings).toContainEqual(expect.objectContaining({ check: "secret" }));
});
