import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseByPath } from "../../src/formats/read-document.js";
import { convert, sync, translate } from "../../src/index.js";
import { agent, codexAgent, codexGuard, command, EXPLICIT, installing, skill } from "../support/limited.js";
import { markdown, openSandbox, snapshot } from "../support/sandbox.js";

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
    (["claude-code", "copilot", "cursor", "antigravity"].includes(host) &&
      fields["disable-model-invocation"] === true) ||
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
      without("webfetch", /(WebFetch|web_fetch|read_url_content|\bweb),/),
    ],
    [
      agent("disallowedTools: WebFetch"),
      "claude-code",
      without("webfetch", /(WebFetch|web_fetch|read_url_content|\bweb),/),
    ],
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
          // A rule that no host loads by itself is kept by the pointer to it, which states its globs.
          const memory = ["AGENTS.md", "GEMINI.md"].flatMap((path) => (LOADS[host].test(path) && all[path]) || []);
          const read = memory.join().replace("@AGENTS.md", () => all["AGENTS.md"]);
          const isPointedTo = read.includes("`docs/**`, read `.dotpack/rules/a.md`");
          if (loaded.length === 0 && !isPointedTo && name !== "convert")
            expect(report.results).toContainEqual(expect.objectContaining({ host, reason: expect.any(String) }));
          seen[loaded.length > 0 || isPointedTo ? "kept" : "refused"]++;
        }
      },
    );
    await fc.assert(property, { seed: 12, numRuns: Number(process.env.DOTPACK_RUNS ?? 120) });
    expect(Math.min(seen.kept, seen.refused)).toBeGreaterThan(50);
  }, 600_000);
});
