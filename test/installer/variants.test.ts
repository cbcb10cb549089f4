import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { check, install, remove } from "../../src/index.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const json = (value) => JSON.stringify(value);
const hooks = (text) => json({ hooks: { SessionStart: [{ hooks: [{ type: "command", command: `echo ${text}` }] }] } });
const plugin = (codexHooks) => ({
  ".claude-plugin/plugin.json": json({ name: "kit" }),
  ".codex-plugin/plugin.json": json({ name: "kit", hooks: codexHooks }),
  "hooks/hooks.json": hooks("for-claude"),
});
const said = (box, path) => (box.exists(path) ? box.read(path).match(/for-\w+/g) : []);
const run = (box, files, hosts, more = {}) =>
  install({ ...box.context, source: box.pack(files), hosts, all: true, allowExec: true, ...more });

it("each host runs its own hooks once, after consent to those very hooks", async () => {
  const box = sandbox();
  const files = { ...plugin("./hooks/hooks-codex.json"), "hooks/hooks-codex.json": hooks("for-codex") };
  const { results } = await run(box, files, ["claude", "codex"], { allowExec: false });
  expect(results.map(({ host, commands }) => `${host} ${commands}`)).toEqual([
    expect.stringMatching(/^claude-code .*for-claude$/),
    expect.stringMatching(/^codex .*for-codex$/),
  ]);
  await run(box, files, ["claude", "codex"], { all: false, only: ["plugin:kit"] });
  expect([said(box, ".claude/settings.json"), said(box, ".codex/hooks.json")]).toEqual([["for-claude"], ["for-codex"]]);
  const installed = snapshot(box.project);
  rmSync(join(box.project, ".codex"), { recursive: true });
  expect(await install({ ...box.context, frozen: true })).toMatchObject({ ok: true });
  expect(snapshot(box.project)).toEqual(installed);
  await remove({ ...box.context, all: true });
  expect(snapshot(box.project)).toEqual({});
});

it("a host whose manifest has no hooks gets none, which is no failure and no drift", async () => {
  const box = sandbox();
  expect(await run(box, plugin({}), ["claude", "codex"])).toMatchObject({ ok: true });
  expect([said(box, ".claude/settings.json"), said(box, ".codex/hooks.json")]).toEqual([["for-claude"], []]);
  expect(await check(box.context)).toMatchObject({ ok: true });
});

it("a host takes the agent that was made for it, where the other's would be refused", async () => {
  const box = sandbox();
  const files = {
    ".claude/agents/r.md": markdown("r", "tools: Read, Grep", "Review for-claude.\n"),
    ".codex/agents/r.toml": 'name = "r"\ndescription = "Reviews."\ndeveloper_instructions = "Review for-codex."\n',
  };
  expect(await run(box, files, ["claude", "codex"])).toMatchObject({ ok: true });
  expect([said(box, ".claude/agents/r.md"), said(box, ".codex/agents/r.toml")]).toEqual([
    ["for-claude"],
    ["for-codex"],
  ]);
});

it.each([
  [["claude", "codex"], "for-codex"],
  [["claude", "codex", "gemini"], "for-all"],
])("a skill that was made for Codex goes only where no other host reads it: %s", async (hosts, shared) => {
  const box = sandbox();
  const files = {
    "skills/a/SKILL.md": markdown("a", "", "Work for-all.\n"),
    "plugins/codex/skills/a/SKILL.md": markdown("a", "", "Work for-codex.\n"),
  };
  expect(await run(box, files, hosts)).toMatchObject({ ok: true });
  expect([said(box, ".claude/skills/a/SKILL.md"), said(box, ".agents/skills/a/SKILL.md")]).toEqual([
    ["for-all"],
    [shared],
  ]);
});
