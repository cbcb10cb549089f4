import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { install } from "../../src/index.js";
import { markdown } from "./sandbox.js";
import { writeTree } from "./scratch.js";

// Whole set-ups for `convert`, in each host's own files, with restrictions to plant in them.

export const gitInit = (box) => execFileSync("git", ["init", "-q", box.project], { env: box.env });

/** Each host's files, for a project and for the home. */
export const FILES = {
  "claude-code": {
    memory: ["CLAUDE.md", ".claude/CLAUDE.md"],
    settings: [".claude/settings.json", ".claude/settings.json"],
    skills: [".claude/skills", ".claude/skills"],
  },
  "gemini-cli": {
    memory: ["GEMINI.md", ".gemini/GEMINI.md"],
    settings: [".gemini/settings.json", ".gemini/settings.json"],
    skills: [".gemini/skills", ".gemini/skills"],
  },
  codex: {
    memory: ["AGENTS.md", ".codex/AGENTS.md"],
    settings: [".codex/config.toml", ".codex/config.toml"],
    skills: [".codex/skills", ".codex/skills"],
  },
  opencode: {
    memory: ["AGENTS.md", ".config/opencode/AGENTS.md"],
    settings: ["opencode.json", ".config/opencode/opencode.json"],
    skills: [".opencode/skills", ".config/opencode/skills"],
  },
  copilot: {
    memory: [".github/copilot-instructions.md", ".copilot/copilot-instructions.md"],
    settings: [".github/copilot/settings.json", ".copilot/settings.json"],
    skills: [".github/skills", ".copilot/skills"],
  },
  cursor: {
    memory: ["AGENTS.md"],
    settings: [".cursor/cli.json", ".cursor/cli-config.json"],
    skills: [".cursor/skills", ".cursor/skills"],
  },
  antigravity: {
    memory: ["AGENTS.md", ".gemini/GEMINI.md"],
    settings: [undefined, ".gemini/antigravity-cli/settings.json"],
    skills: [".agent/skills", ".gemini/config/skills"],
  },
};

export const HOSTS = Object.keys(FILES);

/**
 * Each restriction bears a marker word. `skill`, `agent` and `server` name the resource that they switch off.
 * A value is merged into the host's settings, and a pair is a file of its own beside them.
 */
export const PLANTS = {
  "claude-code": {
    zapcmd: { permissions: { deny: ["Bash(zapcmd now:*)"] } },
    askcmd: { permissions: { ask: ["Bash(askcmd *)"] } },
    zapfile: { permissions: { deny: ["Read(./.zapfile)"] } },
    zapdir: { permissions: { deny: ["Edit(/zapdir/**)"] } },
    zapsite: { permissions: { deny: ["WebFetch(domain:zapsite.example)"] } },
    zaptool: { permissions: { deny: ["mcp__marked-server__zaptool"] } },
    zapnew: { permissions: { zapnew: ["anything"] } },
    skill: { skillOverrides: { "marked-skill": "off" } },
    agent: { permissions: { deny: ["Agent(marked-agent)"] } },
    server: { disabledMcpjsonServers: ["marked-server"] },
  },
  "gemini-cli": {
    zapcmd: { tools: { exclude: ["run_shell_command(zapcmd)"] } },
    askcmd: [
      "policies/a.toml",
      '[[rule]]\ntoolName="run_shell_command"\ncommandPrefix="askcmd"\ndecision="ask_user"\n',
    ],
    zaparg: ["policies/b.toml", '[[rule]]\ntoolName="read_file"\nargsPattern="zaparg"\ndecision="deny"\n'],
    zaptool: { mcpServers: { "marked-server": { excludeTools: ["zaptool"] } } },
    zapnew: { security: { zapnew: true } },
    skill: { skills: { disabled: ["marked-skill"] } },
    agent: { agents: { overrides: { "marked-agent": { enabled: false } } } },
    server: { mcp: { allowed: ["another"] } },
  },
  codex: {
    zapcmd: [
      "rules/a.rules",
      'prefix_rule(\n  pattern = ["zapcmd", ["a", "b"],], # both\n  decision = "forbidden",\n)\n',
    ],
    askcmd: ["rules/b.rules", "prefix_rule(pattern=['askcmd'], decision='prompt')\n"],
    zaptool: { mcp_servers: { "marked-server": { disabled_tools: ["zaptool"] } } },
    "read-only": { sandbox_mode: "read-only" },
    skill: { skills: { config: [{ path: "/x/skills/marked-skill/SKILL.md", enabled: false }] } },
    server: { mcp_servers: { "marked-server": { enabled: false } } },
  },
  opencode: {
    zapcmd: { permission: { bash: { "zapcmd *": "deny" } } },
    askcmd: { permission: { bash: { "askcmd *": "ask" } } },
    zapfile: { permission: { read: { "*.zapfile": "deny" } } },
    zaptool: { tools: { "marked-server_zaptool": false } },
    skill: { permission: { skill: { "marked-*": "deny" } } },
    agent: { agent: { "marked-agent": { disable: true } } },
    server: { mcp: { "marked-server": { enabled: false } } },
  },
  copilot: {
    zapsite: { deniedUrls: ["https://zapsite.example"] },
    skill: { disabledSkills: ["marked-skill"] },
    agent: { subagents: { disabledSubagents: ["marked-agent"] } },
    server: { disabledMcpServers: ["marked-server"] },
  },
  cursor: {
    zapcmd: { permissions: { deny: ["Shell(zapcmd)"] } },
    zapfile: { permissions: { deny: ["Read(.zapfile*)"] } },
    zaptool: { permissions: { deny: ["Mcp(marked-server:zaptool)"] } },
  },
  antigravity: { zapcmd: { permissions: { deny: ["command(zapcmd)"] } } },
};

const merged = (a, b) =>
  Array.isArray(a)
    ? [...a, ...b]
    : typeof a === "object"
      ? { ...a, ...Object.fromEntries(Object.keys(b).map((key) => [key, merged(a[key], b[key])])) }
      : b;

export function plant(root: string, settings: string, planted) {
  if (Array.isArray(planted)) return writeTree(root, { [join(settings, "..", planted[0])]: planted[1] });
  const [read, write] = settings.endsWith(".toml") ? [parse, stringify] : [JSON.parse, JSON.stringify];
  const now = existsSync(join(root, settings)) ? read(readFileSync(join(root, settings), "utf8")) : {};
  return writeTree(root, { [settings]: write(merged(now, planted)) });
}

/** One of each kind, each of which mentions or links to another. Returns the scope's root. */
export async function writeSetUp(box, host: string, scope: "project" | "personal"): Promise<string> {
  const at = Number(scope === "personal");
  const [root, memory, skills] = [at ? box.home : box.project, FILES[host].memory[at], FILES[host].skills[at]];
  const body = `See ${at ? "~/" : ""}${memory} and ${at ? "~/" : ""}${skills}/marked-skill/notes.md.\n\n* One\n* Two\n`;
  box.pack({
    "agents/marked-agent.md": markdown("marked-agent", "", body),
    "commands/fix.md": `---\ndescription: Fixes ${memory}\n---\nFix it. ${body}`,
    "rules/style.md": `Use tabs. ${body}`,
    "hooks/hooks.json": '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo done"}]}]}}',
    ".mcp.json": '{"mcpServers":{"marked-server":{"command":"serve"}}}',
  });
  await install({ ...box.context, source: box.source, all: true, hosts: [host], scope, allowExec: true });
  for (const name of [".dotpack", "dotpack.lock", "dotpack.yaml"])
    rmSync(join(root, name), { recursive: true, force: true });
  const installed = memory && existsSync(join(root, memory)) ? `\n${readFileSync(join(root, memory), "utf8")}` : "";
  return writeTree(root, {
    ...(memory && { [memory]: `Be brief. Read ${skills}/marked-skill/SKILL.md first.\n${installed}` }),
    [`${skills}/marked-skill/SKILL.md`]: markdown("marked-skill", "", body),
    [`${skills}/marked-skill/notes.md`]: body,
  });
}
