import { describe, expect, it, vi } from "vitest";
import { install } from "../../src/index.js";
import { openLock } from "../../src/installer/apply/transaction.js";
import { applyPolicy } from "../../src/installer/policy/apply-policy.js";
import { findDenied } from "../../src/installer/policy/find-denied.js";
import { findUnmanaged } from "../../src/installer/policy/find-unmanaged.js";
import { refuseBranch, refuseSource } from "../../src/installer/policy/sources.js";
import { loadSource, prepare } from "../../src/installer/resolve/prepare.js";
import { findHosts } from "../../src/session/choose-hosts.js";
import { openSession } from "../../src/session/session.js";
import { openSource } from "../../src/sources/open-source.js";
import { gitIn } from "../support/git-remote.js";
import { markdown, sandbox } from "../support/sandbox.js";

const json = JSON.stringify;
const HOOKS = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "echo hi" }] }] };
const SERVERS = { db: { command: "db-server" } };

function open(config: object, { box = sandbox(), ...options } = {}) {
  box.write({ "dotpack.yaml": json({ version: 2, ...config }) });
  return openSession({ ...box.context, ...options });
}

describe("policy.sources", () => {
  const admitted = async (sources: string[], typed: string[], box = sandbox()) => {
    const session = await open({ policy: { sources } }, { box });
    return typed.filter((source) => refuseSource(session, { source }) === undefined);
  };

  it.each(["acme/*", "github:acme/*", "https://github.com/acme/*", "git@github.com:acme/skills.git", "Acme/skills"])(
    "%s admits every spelling of acme/skills, and no look-alike",
    async (glob) => {
      const same = [
        ...["acme/skills", "acme/skills/sub/folder", "acme/skills#v1", "acme/skills#^1.2.0", "ACME/Skills"],
        ...["github:acme/skills", "github.com/acme/skills", "https://github.com/acme/skills.git"],
        ...["https://token@github.com/acme/skills", "https://github.com/acme/skills/tree/main/x"],
        ...["git@github.com:acme/skills.git", "ssh://git@github.com/acme/skills"],
      ];
      const others = [
        ...["acme/../evil", "https://evil.test/acme/skills", "acme.evil/skills", "acmeevil/skills", "evil/acme/skills"],
        ...["gitlab:acme/skills", "https://github.com.evil.test/acme/skills", "file://github.com/acme/skills"],
        ...["https://github.com/acme/skills/../../evil/x", "https://github.com/acme/skills/%2e%2e/%2E%2E/evil/x"],
        ...["https://evil.test?@github.com/acme/skills", "https://evil.test\\@github.com/acme/skills"],
        ...["evil.test:x@github.com:acme/skills", "ssh://evil.test%2f@github.com/acme/skills", "./acme/skills"],
      ];
      expect(await admitted([glob], [...same, ...others])).toEqual(same);
    },
  );

  it("takes a local folder only for a glob over folders", async () => {
    const box = sandbox();
    box.write({ "acme/x": null, "vendor/a": null, "acme/x#y": null });
    const typed = ["acme/x", "acme/x#y", "./vendor/a", "vendor/a", `${box.project}/vendor/a`, "./vendor/../../source"];
    expect(await admitted(["acme/*"], typed, box)).toEqual([]);
    expect(await admitted(["./vendor/*"], [...typed, "github:vendor/a"], box)).toEqual(typed.slice(2, 5));
    expect(await admitted(["./**"], typed, box)).toEqual(typed.slice(0, 5));
    expect(await admitted(["../source"], typed, box)).toEqual(typed.slice(5));
  });

  it("holds a glob's folder and ref, and admits nothing for an empty list", async () => {
    const typed = ["acme/x", "acme/x/safe#v1", "acme/x/safe#main", "acme/x/other#v1"];
    expect(await admitted(["acme/x/safe#v*"], typed)).toEqual(["acme/x/safe#v1"]);
    expect(await admitted([], typed)).toEqual([]);
  });

  it("names the policy and hides a token", async () => {
    const session = await open({ policy: { sources: ["acme/*"] } });
    expect(refuseSource(session, { source: "https://s3cret@evil.test/x" })).toBe(
      "https://evil.test/x is refused: policy.sources in dotpack.yaml admits only acme/*.",
    );
  });
});

it("policy.pinned refuses only a branch", async () => {
  const session = await open({ policy: { pinned: true } });
  const commit = "abc1234".padEnd(40, "0");
  const pass = [{}, { ref: "v1", tag: "v1", commit }, { ref: commit, commit }, { ref: "abc1234", commit }];
  expect(pass.filter((one) => refuseBranch(session, one))).toEqual([]);
  for (const ref of [undefined, "main", "a"]) expect(refuseBranch(session, { ref, commit })).toMatch("policy.pinned");
  expect(refuseBranch(await open({}), { commit })).toBeUndefined();
});

async function reasons(config: object, files: object, { hosts = ["claude-code"], plugins = [] } = {}) {
  const box = sandbox();
  const session = await open(config, { box, plugins });
  const source = await loadSource(session, await openSource(box.pack(files), session.context));
  const wanted = await prepare(session, source, source.documents);
  expect(wanted.rejected).toEqual([]);
  const { rejected } = await applyPolicy(session, wanted, findHosts(session, hosts));
  return rejected.map(({ reason }) => reason);
}

const skill = (files: object, more = "") =>
  Object.fromEntries(
    Object.entries({ "SKILL.md": markdown("s", more), ...files }).map(([path, text]) => [`skills/s/${path}`, text]),
  );
const plugin = (files: object, manifest = {}) =>
  skill({ ".claude-plugin/plugin.json": json({ name: "s", ...manifest }), ...files });
const CODEX_AGENT = 'name = "a"\ndescription = "Helps."\ndeveloper_instructions = "Help."\n';

const NESTED: [kind: string, what: string, files: object][] = [
  ["hook", "a hooks file", { "hooks/hooks.json": json({ hooks: HOOKS }) }],
  ["hook", "a skill's frontmatter", skill({}, `hooks: ${json(HOOKS)}`)],
  ["hook", "a command's frontmatter", { "commands/c.md": markdown("c", `hooks: ${json(HOOKS)}`) }],
  ["hook", "a merge key", skill({}, `<<: ${json({ hooks: HOOKS })}`)],
  ["mcp-server", "an agent's frontmatter", { "agents/a.md": markdown("a", `mcpServers: ${json([SERVERS])}`) }],
  ["mcp-server", "a Codex agent", { ".codex/agents/a.toml": `${CODEX_AGENT}[mcp_servers.db]\ncommand = "db"\n` }],
  ["hook", "a plugin's manifest", plugin({}, { hooks: HOOKS })],
  ["hook", "a plugin's hooks.json", plugin({ "Hooks/hooks.json": json({ hooks: HOOKS }) })],
  ["mcp-server", "a plugin's .mcp.json", plugin({ ".mcp.json": json(SERVERS) })],
  ["agent", "a plugin's agents", plugin({ "agents/a.md": markdown("a") })],
  ["command", "a plugin's commands", plugin({ "commands/c.md": "Do it." })],
  ["hook", "a plugin's agent", plugin({ "agents/a.md": markdown("a", `hooks: ${json(HOOKS)}`) })],
  ["mcp-server", "a sidecar", skill({ "agents/openai.yaml": "dependencies:\n  tools:\n    - url: https://db.test\n" })],
  ["hook", "a nested skill", skill({ "inner/SKILL.md": markdown("inner", `hooks: ${json(HOOKS)}`) })],
];

describe("applyPolicy", () => {
  it.each(NESTED)("denies a %s in %s", async (kind, _, files) => {
    expect(await reasons({ policy: { deny: [kind] } }, files)).toContainEqual(
      expect.stringContaining(`policy.deny in dotpack.yaml lists "${kind}"`),
    );
    expect(await reasons({ policy: { deny: ["rule"] } }, files)).toEqual([]);
  });

  it("passes what only speaks of a denied kind", async () => {
    const pages = { "examples/hooks.json": json({ hooks: HOOKS }), "commands/c.md": "A page." };
    const files = { ...skill(pages, "hooks: {}"), "agents/a.md": markdown("a", "mcpServers: [db]") };
    expect(await reasons({ policy: { deny: ["hook", "mcp-server", "command"] } }, files)).toEqual([]);
  });

  it("denies the kind that a resource becomes on a host of the run", async () => {
    const files = { "commands/c.md": "Do it.\n", "rules/r.md": "Be brief.\n" };
    const config = { policy: { deny: ["skill", "memory"] } };
    expect(await reasons(config, files)).toEqual([]);
    expect(await reasons(config, files, { hosts: ["codex"] })).toEqual([
      expect.stringContaining("becomes a skill on codex"),
      expect.stringContaining("becomes a memory on codex"),
    ]);
  });

  const rule = (more: object) => [{ rules: [{ id: "acme/owner", summary: "", category: "schema", ...more }] }];
  const check = ({ fields }) => (fields.owner ? [] : [{ message: "It names no owner." }]);
  const files = {
    "dotpack.yaml": "validate:\n  rules:\n    acme/owner: off\n",
    "skills/a/SKILL.md": markdown("a", "# dotpack-ignore acme/owner"),
    "skills/b/SKILL.md": markdown("b", "owner: me"),
  };

  it("holds a plugin's rule at the severity that the project gives it, and not the package", async () => {
    const at = (level: string) => ({ validate: { rules: { "acme/owner": level } } });
    const refusal = [expect.stringMatching(/policy.*"acme\/owner": It names no owner/)];
    expect(await reasons({}, files, { plugins: rule({ check }) })).toEqual(refusal);
    expect(await reasons(at("warning"), files, { plugins: rule({ check }) })).toEqual([]);
    expect(await reasons({}, files, { plugins: rule({ check, severity: "warning" }) })).toEqual([]);
    expect(await reasons(at("error"), files, { plugins: rule({ check, severity: "warning" }) })).toEqual(refusal);
  });

  it("passes nothing through a rule that crashes, and shows a rule the bundled files", async () => {
    expect(await reasons({}, files, { plugins: rule({ check: () => JSON.parse("{") }) })).toHaveLength(2);
    const listing = async ({ bundle }) => (await bundle()).map(({ path }) => ({ message: path }));
    expect(await reasons({}, skill({ "run.sh": "true" }), { plugins: rule({ check: listing }) })).toEqual([
      expect.stringContaining("run.sh"),
    ]);
  });
});

describe("what is on the disk", () => {
  const PACK = {
    "skills/locked/SKILL.md": markdown("locked", `hooks: ${json(HOOKS)}`),
    "commands/git/push.md": "Push.\n",
    "hooks/hooks.json": json({ hooks: HOOKS }),
    ".mcp.json": json({ mcpServers: SERVERS }),
  };
  async function installed(options = {}) {
    const box = sandbox();
    gitIn(box.project, box.env, "init", "--quiet");
    const hosts = ["claude-code", "codex", "copilot", "gemini-cli"];
    const consents = { allowExec: true, allowLossy: true };
    await install({ ...box.context, source: box.pack(PACK), all: true, hosts, ...consents, ...options });
    return box;
  }
  const lines = (all) => all.map(({ kind, name, path }) => `${kind} ${name} ${path}`);
  function addByHand(box) {
    const settings = JSON.parse(box.read(".claude/settings.json"));
    box.write({
      ".gitignore": ".claude/skills/private\n",
      ".claude/skills/private/SKILL.md": markdown("private"),
      ".claude/skills/mine/SKILL.md": markdown("mine"),
      ".claude/commands/git/pull.md": "Pull.\n",
      ".cursor/skills/locked": { link: "../../.claude/skills/locked" },
      ".claude/settings.json": json({ hooks: { ...settings.hooks, Stop: [{ hooks: [{ command: "true" }] }] } }),
      ".mcp.json": json({ mcpServers: { ...JSON.parse(box.read(".mcp.json")).mcpServers, own: { command: "x" } } }),
    });
  }

  it.each([false, true])(
    "nothing that was installed is unmanaged, and git is not asked (global: %s)",
    async (global) => {
      const session = await openSession({ ...(await installed({ global })).context, global });
      const ask = vi.spyOn(session.ignores, "ask");
      expect(await findUnmanaged(session, await openLock(session))).toEqual([]);
      expect(ask).not.toHaveBeenCalled();
    },
  );

  it("lists what was made by hand, unless git ignores it", async () => {
    const box = await installed();
    addByHand(box);
    const session = await openSession(box.context);
    expect(lines(await findUnmanaged(session, await openLock(session)))).toEqual([
      "command git/pull .claude/commands/git/pull.md",
      "hook Stop .claude/settings.json",
      "skill mine .claude/skills/mine/SKILL.md",
      "mcp-server own .mcp.json",
    ]);
  });

  it("finds a denied kind whether it is locked, nested or made by hand", async () => {
    const box = await installed({ hosts: ["claude-code"] });
    addByHand(box);
    const session = await openSession(box.context);
    session.scopeConfig.policy = { deny: ["hook"] };
    expect(lines(await findDenied(session, await openLock(session)))).toEqual([
      "hook source .claude/settings.json",
      "hook Stop .claude/settings.json",
      "skill locked .claude/skills/locked/SKILL.md",
      "skill locked .cursor/skills/locked/SKILL.md",
    ]);
  });
});
