import { describe, expect, it } from "vitest";
import { parseByPath } from "../../src/formats/read-document.js";
import { convert, doctor, install, remove, update } from "../../src/index.js";
import { agent, codexGuard, command, EXPLICIT, installing, skill } from "../support/limited.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const statuses = ({ results }) => results.map(({ status }) => status);

describe("an explicit-only skill in a folder that OpenCode reads", () => {
  it("is switched off there by a later install, stays so in a restore, and goes without a trace", async () => {
    const box = sandbox();
    box.write({ "opencode.json": '{\n  // mine\n  "permission": { "bash": "ask" }\n}\n' });
    const before = snapshot(box.project);
    await installing(box, skill(EXPLICIT), "claude");
    expect((await installing(box, skill(EXPLICIT), "opencode")).ok).toBe(true);
    expect(parseByPath(box.read("opencode.json"), "a.json").fields.permission).toEqual({
      bash: "ask",
      skill: { a: "deny" },
    });
    expect(statuses(await install({ ...box.context, hosts: ["opencode"], frozen: true }))).toEqual(["unchanged"]);
    expect((await doctor(box.context)).findings.filter(({ severity }) => severity === "error")).toEqual([]);
    await remove({ ...box.context, all: true });
    expect(snapshot(box.project)).toEqual(before);
  });

  it.each(['"allow"', '{ "skill": { "a": "allow" } }', '{ "skill": {}, "*": "allow" }'])(
    "is refused where the user's permission is %s",
    async (permission) => {
      const box = sandbox();
      box.write({ "opencode.json": `{ "permission": ${permission} }` });
      expect(statuses(await installing(box, skill(EXPLICIT), "claude,opencode"))).toEqual(["refused", "installed"]);
    },
  );
});

it("a later install says that the new host reads a copy without its limit", async () => {
  const box = sandbox();
  await installing(box, skill("disallowed-tools: Bash"), "claude");
  const { ok, results } = await installing(box, skill("disallowed-tools: Bash"), "opencode");
  expect([ok, results[0].reason]).toEqual([false, expect.stringContaining("OpenCode loads .claude/skills/a/SKILL.md")]);
  expect((await installing(box, skill("disallowed-tools: Bash"), "claude")).ok).toBe(true);
});

it("an update that adds a limit is refused, though the copy would stay the same", async () => {
  const box = sandbox();
  await installing(box, agent(""), "gemini");
  box.pack(agent("permissionMode: plan"));
  const passes = async (more = {}) => (await update({ ...box.context, ...more })).ok;
  expect([await passes(), await passes({ allowLossy: true }), await passes()]).toEqual([false, true, true]);
});

it("a host that reads another's folder through a link is judged too", async () => {
  const box = sandbox();
  box.write({ ".agents/skills": null, ".claude/skills": { link: "../.agents/skills" } });
  const { results } = await installing(box, skill(EXPLICIT), "claude,gemini");
  expect(results[0]).toMatchObject({ status: "refused", reason: expect.stringContaining("Gemini CLI loads") });
});

it("OpenCode keeps a narrowed tool narrow", async () => {
  const { fields, losses } = await translated(
    agent("tools: Read(./docs/**), Bash(git log:*), Agent(b, c)"),
    "opencode",
  );
  expect([losses, fields.permission.edit]).toEqual([[], "deny"]);
  expect(fields.permission).toMatchObject({
    read: { "*": "deny", "docs/**": "ask" },
    bash: { "*": "deny", "git log *": "ask" },
    task: { "*": "deny", b: "ask", c: "ask" },
  });
});

it("a Codex agent's guard comes to Claude Code, unless it reads patches", async () => {
  const { fields } = await translated(codexGuard("Bash"), "claude");
  expect(fields.hooks).toEqual({ PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "exit 2" }] }] });
  expect((await translated(codexGuard("apply_patch"), "claude")).status).toBe("refused");
});

it("an agent is refused where the script of its guard is missing", async () => {
  const box = sandbox();
  const guarded = agent("hooks: {PreToolUse: [{hooks: [{type: command, command: sh scripts/guard.sh}]}]}");
  expect(statuses(await installing(box, guarded, "claude", { allowExec: true }))).toEqual(["refused"]);
  box.write({ "scripts/guard.sh": "exit 2" });
  expect(statuses(await installing(box, guarded, "claude", { allowExec: true }))).toEqual(["installed"]);
});

it("keys that only inform are no limit", async () => {
  const more =
    "emoji: x\nvibe: calm\nlevel: 3\nblocked_by: [b]\nrestricted: false\ndependencies: {tools: [jq]}\ntools: Bash(*), Read";
  expect((await translated(agent(more), "gemini")).status).toBe("installed");
});

it.each([
  ["a skill that nobody may call", skill(`${EXPLICIT}\nuser-invocable: false`), "claude"],
  ["such a command", command(`${EXPLICIT}\nuser-invocable: false`), "claude"],
  ["a command whose name the host cannot load", { "commands/提交.md": "Commit." }, "copilot"],
  ["such a rule", { ".cursor/rules/提交.mdc": "---\ndescription: Commits\n---\nCommit." }, "copilot"],
])("%s is refused", async (_, files, host) => {
  const report = await installing(sandbox(), files, host);
  expect([report.ok, ...statuses(report)]).toEqual([false, "refused"]);
});

it.each([
  ["claude", "awk '{print \\$1}' on $0, then echo \\$2"],
  ["gemini", "awk '{print $1}' on {{args}}, then echo $2"],
  ["opencode", "awk '{print $ 1}' on $1, then echo ${2}\n<!-- further arguments: $2 -->\n"],
  [
    "cursor",
    "awk '{print $1}' on $0, then echo $2\nAbove, $0 stands for word 1 of what the user typed with this command.\n",
  ],
])("an escaped position is text for %s", async (host, expected) => {
  const out = await translated({ "commands/a.md": "awk '{print \\$1}' on $0, then echo \\$2" }, host);
  expect(out.fields.prompt ?? out.body).toBe(expected);
});

it("text that Claude Code would fill in is escaped for it", async () => {
  const out = await translated({ "commands/a.toml": "prompt = \"awk '{print $1}'\"" }, "claude");
  expect(out.body).toBe("awk '{print \\$1}'");
});

it("a read-only agent is read-only on Cursor, whose own copy wins over Claude Code's", async () => {
  const box = sandbox();
  const report = await installing(box, agent("tools: Read, Grep"), "claude-code,cursor");
  expect(statuses(report)).toEqual(["installed", "installed"]);
  expect(box.read(".cursor/agents/a.md")).toContain("readonly: true");
});

it.each([
  ["", "{}", true],
  ["permission: {edit: deny}", "{}", false],
  ["", '{"agent":{"r":{"permission":{"bash":"deny"}}}}', false],
])("a command under its package's own agent, with %j and the settings %s, arrives: %s", async (more, config, is) => {
  const files = {
    ".opencode/commands/a.md": markdown("a", "agent: r"),
    ".opencode/agents/r.md": markdown("r", more),
    "opencode.json": config,
  };
  const [box, other] = [sandbox(), sandbox()];
  await install({ ...box.context, source: box.pack(files), only: ["a"], hosts: ["claude"] });
  other.write(files);
  await convert({ ...other.context, from: "opencode", to: "claude" });
  expect([box, other].map((one) => one.exists(".claude/commands/a.md"))).toEqual([is, is]);
  if (is) expect(statuses(await install(box.context))).toEqual(["unchanged", "unchanged"]);
});

it("an agent that its source's settings limit is not installed without that limit", async () => {
  const files = {
    ".opencode/agents/a.md": markdown("a"),
    "opencode.json": '{"agent":{"a":{"permission":{"bash":"deny"}}}}',
  };
  expect(statuses(await installing(sandbox(), files, "claude-code,opencode"))).toEqual(["refused", "refused"]);
});
