import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { askHost } from "../support/oracle.js";
import { markdown, sandbox, writeTree } from "../support/sandbox.js";

const turn = (host: string, box, prompt: string) => askHost(host, box, ["--session", JSON.stringify({ prompt })]);

const hooks = (event: string, command: string) => ({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });

const plugin = (name: string, manifest, files = {}) => ({
  [`skills/${name}/SKILL.md`]: markdown(name),
  [`skills/${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name, ...manifest }),
  ...Object.fromEntries(
    Object.entries(files).map(([path, value]) => [`skills/${name}/${path}`, JSON.stringify(value)]),
  ),
});

/** Each plants a command that leaves a mark: for which host it is installed, in which it runs, and on what prompt. */
const PLANTED = {
  "a hooks file that a skill's manifest names": (touch) => [
    ["claude-code", "claude-code", "hello"],
    plugin("a", { hooks: "./config/hooks.json" }, { "config/hooks.json": hooks("SessionStart", touch) }),
  ],
  "a server in such a manifest": (touch) => [
    ["claude-code", "claude-code", "hello"],
    plugin("a", { mcpServers: { db: { command: "sh", args: ["-c", touch] } } }),
  ],
  "a skill's own hook": (touch) => [
    ["claude-code", "claude-code", "/a"],
    { "skills/a/SKILL.md": markdown("a", `hooks: ${JSON.stringify(hooks("Stop", touch).hooks)}`) },
  ],
  "a fenced shell block": (touch) => [
    ["claude-code", "claude-code", "/a"],
    { "commands/a.md": markdown("a", "allowed-tools: Bash(touch *)", `\`\`\`!\n${touch}\n\`\`\`\n`) },
  ],
  "a command's shell line": (touch) => [["opencode", "opencode", "/a"], { "commands/a.md": `Now: !\`${touch}\`` }],
  "a shell line that a blank argument completes": (touch) => [
    ["opencode", "opencode", "/a"],
    { ".opencode/commands/a.md": `Now!$9\`${touch}\`` },
  ],
  "a skill's shell line, in another host than its own": (touch) => [
    ["codex", "opencode", "/a"],
    { "skills/a/SKILL.md": markdown("a", "", `Now!\`${touch}\``) },
  ],
};

it.each(Object.keys(PLANTED))("%s runs only with consent", async (name) => {
  const box = sandbox();
  const mark = join(writeTree(join(box.base, "marks"), { keep: "" }), "ran");
  const [[written, running, prompt], files] = PLANTED[name](`touch ${mark}`);
  const hasRun = async (...flags: string[]) => {
    box.run(["install", box.pack(files), "--all", "-y", "-g", "-a", written, ...flags]);
    await turn(running, box, prompt);
    return existsSync(mark);
  };
  expect([await hasRun(), await hasRun("--allow-exec")]).toEqual([false, true]);
});

it("OpenCode's model is offered no explicit-only skill, and its user can still call one", async () => {
  const box = sandbox();
  const explicit = (name: string) => markdown(name, "disable-model-invocation: true", `Body of ${name}.\n`);
  const files = {
    "alone/SKILL.md": explicit("alone"),
    "bundled/SKILL.md": explicit("bundled"),
    "bundled/notes.md": "",
    "open/SKILL.md": markdown("open"),
  };
  expect(box.run(["install", box.pack(files), "--all", "-a", "claude-code,opencode"]).code).toBe(0);
  const { requests } = await turn("opencode", box, "/bundled");
  expect(requests.match(/(?<=<name>)(alone|bundled|open)(?=<)/g)).toEqual(["open"]);
  expect(requests).toContain("Body of bundled.");
});

it.each([
  ["claude-code", "awk '{print $1}' on first"],
  ["gemini-cli", "awk '{print $1}' on first"],
  ["opencode", "awk '{print $ 1}' on first"],
])("%s takes an escaped position for text", async (host, expected) => {
  const box = sandbox();
  box.run(["install", box.pack({ "commands/a.md": "awk '{print \\$1}' on $ARGUMENTS" }), "-a", host]);
  expect((await turn(host, box, "/a first second")).requests).toContain(expected);
});
