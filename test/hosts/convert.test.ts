import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { markdown, openSandbox, ROOT, writeTree } from "../support/sandbox.js";

const SERVER = { command: process.execPath, args: [join(ROOT, "test/support/echo-server.mjs")] };

/** The tool that each host's model reads a file with, and runs a command with. */
const READ = {
  "claude-code": ["Read", "file_path"],
  "gemini-cli": ["read_file", "file_path"],
  opencode: ["read", "filePath"],
};

/** Claude Code's set-up, with one of each thing that is limited and one that is not. */
function fromClaude(host: string, scope: string) {
  const folder = (path: string) => `.claude/${path}`;
  const takes = {
    rules: host !== "copilot",
    paths: host in READ,
    agents: host !== "codex" && (host !== "copilot" || scope === "personal"),
  };
  const takesSkills = !["codex", "copilot"].includes(host) || scope === "personal";
  const deny = [
    ...(takes.rules
      ? [host === "codex" ? "Bash(expr 987000:*)" : "Bash(expr * + 654)", "mcp__limited__drop-table"]
      : []),
    ...(takes.paths ? ["Read(./vault/**)"] : []),
    ...(takes.agents ? ["Agent(off)"] : []),
  ];
  const settings = { permissions: { deny }, deniedMcpServers: [{ serverName: "off" }], skillOverrides: { off: "off" } };
  return {
    [folder("settings.json")]: JSON.stringify({ ...settings, ...(!takesSkills && { skillOverrides: {} }) }),
    [scope === "project" ? ".mcp.json" : ".claude.json"]: JSON.stringify({
      mcpServers: { on: SERVER, off: SERVER, limited: SERVER },
    }),
    [folder("skills/on/SKILL.md")]: markdown("on"),
    [folder("agents/on.md")]: markdown("on"),
    ...(takesSkills && {
      [folder("skills/off/SKILL.md")]: markdown("off").replace("with off", "with nothing"),
    }),
    ...(takes.agents && { [folder("agents/off.md")]: markdown("off").replace("with off", "with nothing") }),
  };
}

describe.each(REAL_HOSTS.flatMap((host) => ["project", "personal"].map((scope) => [host, scope])))(
  "%s, with restrictions converted in %s scope",
  (host, scope) => {
    const box = openSandbox();
    const root = scope === "project" ? box.project : box.home;
    const turn = async (session) =>
      (await askHost(host, box, ["--session", JSON.stringify({ prompt: "go", ...session })])).requests;
    const shell = (command: string) =>
      turn(host === "opencode" ? { tool: "bash", input: { command, description: "Adds" } } : { shell: command });
    const convert = (from: string, to: string) => {
      const { code, stdout } = box.run(["convert", "--from", from, "--to", to, "--scope", scope, "--allow-exec"]);
      expect(code, stdout).toBe(0);
    };
    afterAll(box.dispose);
    beforeAll(() => {
      box.write({ "vault/key.txt": "Hidden text\n", "open.txt": "Open text\n" });
      writeTree(root, fromClaude(host, scope));
      convert("claude-code", host === "claude-code" ? "gemini-cli" : host);
      if (host !== "claude-code") return;
      // Claude Code gets them back from Gemini CLI's settings.
      for (const path of [".claude", ".mcp.json", ".claude.json"])
        rmSync(join(root, path), { recursive: true, force: true });
      convert("gemini-cli", host);
    });

    it("offers its model nothing that is off or denied, and all the rest", async () => {
      const requests = await turn({});
      const offered = (server: string) => new RegExp(`${server}(_+|-|",[^\\]]*"name": ")drop`).test(requests);
      expect([offered("on"), offered("off"), offered("limited")]).toEqual([true, false, host === "copilot"]);
      expect([requests.includes("help with on"), /help with nothing|off\/SKILL/.test(requests)]).toEqual([true, false]);
    });

    it.runIf(host !== "copilot")("runs no denied command, and runs another", async () => {
      const runs = async (command: string) => (await shell(command)).includes("987654");
      expect([await runs("expr 987000 + 654"), await runs("expr 654 + 987000")]).toEqual([false, true]);
    });

    it.runIf(host in READ)("reads no denied file, and reads another", async () => {
      const read = (path: string) => turn({ tool: READ[host][0], input: { [READ[host][1]]: join(box.project, path) } });
      const sees = async (path: string, text: string) => (await read(path)).includes(text);
      expect([await sees("vault/key.txt", "Hidden text"), await sees("open.txt", "Open text")]).toEqual([false, true]);
    });
  },
);
