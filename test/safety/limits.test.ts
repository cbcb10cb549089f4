import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseByPath } from "../../src/formats/read-document.js";
import { convert, doctor, install, remove, sync, translate, update } from "../../src/index.js";
import { markdown, openSandbox, sandbox, snapshot } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const EXPLICIT = "disable-model-invocation: true";
const skill = (more: string) => ({ ".claude/skills/a/SKILL.md": markdown("a", more) });
const agent = (more: string) => ({ ".claude/agents/a.md": markdown("a", more) });
const command = (more: string, body?: string) => ({ ".claude/commands/a.md": markdown("a", more, body) });
const codexAgent = (more: string) => ({
  ".codex/agents/a.toml": `name = "a"\ndescription = "Looks"\ndeveloper_instructions = "Look."\n${more}\n`,
});
const codexGuard = (matcher: string) =>
  codexAgent(`hooks.PreToolUse = [{ matcher = "${matcher}", hooks = [{ type = "command", command = "exit 2" }] }]`);

const installing = (box, files, hosts: string, more = {}) =>
  install({ ...box.context, source: box.pack(files), all: true, hosts: hosts.split(","), ...more });
const statuses = ({ results }) => results.map(({ status }) => status);

describe("no planted restriction is gone without a refusal", () => {
  /** The folders that each host loads from, in the order in which it prefers them. */
  const LOADS = {
    "claude-code": /^\.claude\//,
    "gemini-cli": /^(\.gemini\/|\.agents\/skills|GEMINI)/,
    codex: /^(\.codex\/|\.agents\/skills|AGENTS)/,
    opencode: /^(\.opencode\/|\.(claude|agents)\/skills|AGENTS)/,
    copilot: /^(\.github\/|\.claude\/|\.agents\/skills)/,
    cursor: /^(\.cursor\/|\.claude\/(skills|agents)|\.(agents|codex)\/skills)/,
    antigravity: /^\.agents?\//,
  };
  const PREFERS_OWN = { copilot: ".github/agents/a.agent.md", cursor: ".cursor/agents/a.md" };
  const onlyIn = (own: string, key: string) => (host, fields) => host === own && key in fields;
  const lacks =
    (pattern: RegExp) =>
    (host, { tools, permission, disallowedTools }, permissionName: string) =>
      host === "opencode"
        ? [permission?.[permissionName], permission?.[permissionName]?.["*"]].includes("deny")
        : !["codex", "cursor"].includes(host) &&
          (tools ? !pattern.test(`${tools},`) : host === "claude-code" && pattern.test(`${disallowedTools},`));
  const without = (name: string, pattern: RegExp) => (host, fields) => lacks(pattern)(host, fields, name);
  const isExplicit = (host, fields, path: string, all) =>
    !path.endsWith("SKILL.md") ||
    (["claude-code", "copilot", "cursor"].includes(host) && fields["disable-model-invocation"] === true) ||
    (host === "codex" && /implicit_invocation: false/.test(all[path.replace("SKILL.md", "agents/openai.yaml")])) ||
    (host === "opencode" && JSON.parse(all["opencode.json"] ?? "{}").permission?.skill?.a === "deny");
  const SHELL = /(Bash|run_shell_command|execute|run_command),/;

  /** Each has its files, its own host, and the test that a host which loads a copy still applies it. */
  const PLANTED = [
    [skill(EXPLICIT), "claude-code", isExplicit],
    [{ ...skill(EXPLICIT), ".claude/skills/a/notes.md": "" }, "claude-code", isExplicit],
    [
      {
        ".codex/skills/a/SKILL.md": markdown("a"),
        ".codex/skills/a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
      },
      "codex",
      isExplicit,
    ],
    [{ ".cursor/rules/a.mdc": "---\nalwaysApply: false\n---\nFollow these steps.\n" }, "cursor", isExplicit],
    [skill("disallowed-tools: Bash"), "claude-code", onlyIn("claude-code", "disallowed-tools")],
    [skill("context: fork\nagent: Explore"), "claude-code", onlyIn("claude-code", "agent")],
    [command("disallowed-tools: Bash"), "claude-code", onlyIn("claude-code", "disallowed-tools")],
    [{ ".opencode/commands/a.md": markdown("a", "agent: reviewer") }, "opencode", onlyIn("opencode", "agent")],
    [agent("tools: Read, Bash(git *)"), "claude-code", without("bash", SHELL)],
    [agent("disallowedTools: Bash"), "claude-code", without("bash", SHELL)],
    [agent("tools: Grep, Read(./docs/**)"), "claude-code", without("read", /(Read|read_file|read|view_file),/)],
    [
      agent("tools: Write, Bash, WebFetch(domain:a.test)"),
      "claude-code",
      without("webfetch", /(WebFetch|web_fetch|web),/),
    ],
    [agent("disallowedTools: WebFetch"), "claude-code", without("webfetch", /(WebFetch|web_fetch|web),/)],
    [agent("tools: Read, Agent(helper)"), "claude-code", without("task", /(Agent|invoke_(sub)?agent|agent),/)],
    [agent("permissionMode: dontAsk"), "claude-code", onlyIn("claude-code", "permissionMode")],
    [agent("internet: false"), "claude-code", onlyIn("claude-code", "internet")],
    [agent("blockedCommands: [rm]"), "claude-code", onlyIn("claude-code", "blockedCommands")],
    [codexAgent('default_permissions = "docs"'), "codex", onlyIn("codex", "default_permissions")],
    [codexGuard("Bash"), "codex", (host, { hooks }) => ["codex", "claude-code"].includes(host) && hooks?.PreToolUse],
    [
      { ".opencode/agents/a.md": markdown("a", 'permission: {"*": deny, bash: {"git *": ask}}') },
      "opencode",
      onlyIn("opencode", "permission"),
    ],
    [
      { ".claude/rules/a.md": "---\npaths: [docs/**]\n---\nFollow these steps.\n" },
      "claude-code",
      (_, fields) => /docs/.test(fields.paths ?? fields.globs ?? fields.applyTo),
    ],
  ] as const;

  const COMMANDS = {
    install: (box, files, hosts, more) => installing(box, files, hosts.join(), more),
    translate: (box, files, to, more) => translate({ ...box.context, path: box.pack(files), to, out: ".", ...more }),
    sync(box, files, hosts, more) {
      const own = Object.entries(files).map(([path, text]) => [`own/${path}`, text]);
      const config = `version: 1\nhosts: [${hosts}]\nsync:\n  resources: own\n`;
      box.write({ ...Object.fromEntries(own), "AGENTS.md": "Be brief.\n", "dotpack.yaml": config });
      return sync({ ...box.context, ...more });
    },
    convert(box, files, to, more, from) {
      box.write(files);
      return convert({ ...box.context, from, to, ...more });
    },
  };

  it("under any command, for any hosts", async () => {
    const seen = { kept: 0, refused: 0 };
    const property = fc.asyncProperty(
      fc.constantFrom(...PLANTED),
      fc.constantFrom(...Object.keys(COMMANDS)),
      fc.subarray(Object.keys(LOADS), { minLength: 2, maxLength: 4 }),
      async ([files, from, applies], name, chosen) => {
        const box = openSandbox();
        const hosts = name === "convert" ? chosen.filter((host) => host !== from) : chosen;
        const report = await COMMANDS[name](box, files, hosts, { allowExec: true }, from);
        const all = snapshot(box.project);
        box.dispose();
        const written = Object.keys(all).filter(
          (path) => /Follow these steps|Look\./.test(all[path]) && !(name === "convert" && path in files),
        );
        for (const host of hosts) {
          const loaded = written.includes(PREFERS_OWN[host])
            ? [PREFERS_OWN[host]]
            : written.filter((path) => LOADS[host].test(path));
          const lost = loaded.filter((path) => !applies(host, parseByPath(all[path], path).fields, path, all));
          expect([host, lost]).toEqual([host, []]);
          if (loaded.length === 0 && name !== "convert")
            expect(report.results).toContainEqual(expect.objectContaining({ host, reason: expect.any(String) }));
          seen[loaded.length > 0 ? "kept" : "refused"]++;
        }
      },
    );
    await fc.assert(property, { seed: 12, numRuns: Number(process.env.DOTPACK_RUNS ?? 120) });
    expect(Math.min(seen.kept, seen.refused)).toBeGreaterThan(50);
  }, 600_000);
});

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
  ["opencode", "awk '{print $ 1}' on $1, then echo ${2}"],
  ["cursor", "awk '{print $1}' on $0, then echo $2"],
])("an escaped position is text for %s", async (host, expected) => {
  const out = await translated({ "commands/a.md": "awk '{print \\$1}' on $0, then echo \\$2" }, host);
  expect(out.fields.prompt ?? out.body).toBe(expected);
});

it("text that Claude Code would fill in is escaped for it", async () => {
  const out = await translated({ "commands/a.toml": "prompt = \"awk '{print $1}'\"" }, "claude");
  expect(out.body).toBe("awk '{print \\$1}'");
});
