import { install } from "../../src/index.js";
import { markdown } from "./sandbox.js";

export const EXPLICIT = "disable-model-invocation: true";
export const skill = (more: string) => ({ ".claude/skills/a/SKILL.md": markdown("a", more) });
export const agent = (more: string) => ({ ".claude/agents/a.md": markdown("a", more) });
export const command = (more: string, body?: string) => ({ ".claude/commands/a.md": markdown("a", more, body) });
export const codexAgent = (more: string) => ({
  ".codex/agents/a.toml": `name = "a"\ndescription = "Looks"\ndeveloper_instructions = "Look."\n${more}\n`,
});
export const codexGuard = (matcher: string) =>
  codexAgent(`hooks.PreToolUse = [{ matcher = "${matcher}", hooks = [{ type = "command", command = "exit 2" }] }]`);
export const installing = (box, files, hosts: string, more = {}) =>
  install({ ...box.context, source: box.pack(files), all: true, hosts: hosts.split(","), ...more });
