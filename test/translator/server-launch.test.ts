// Each entry is started as its host would start it: with its variables filled in, in the folder where the user is.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, it } from "vitest";
import { convert, doctor, install } from "../../src/index.js";
import { gitIn } from "../support/git-remote.js";
import { sandbox } from "../support/sandbox.js";

const CONFIGS = {
  "claude-code": ".mcp.json",
  codex: ".codex/config.toml",
  opencode: "opencode.json",
  cursor: ".cursor/mcp.json",
  antigravity: ".agents/mcp_config.json",
};

function start(box, host: string, root = box.project, config = CONFIGS[host]): string {
  const text = readFileSync(join(root, config), "utf8");
  const all = config.endsWith(".toml") ? parse(text) : JSON.parse(text);
  const entry = (all.mcpServers ?? all.mcp_servers ?? all.mcp).db;
  const expands = !["codex", "antigravity"].includes(host);
  const fill = (value: string) =>
    expands
      ? value.replace(/\$\{(HOME|userHome)\}|\{env:HOME\}/g, box.home).replaceAll("${workspaceFolder}", root)
      : value;
  const [command, ...args] = [entry.command, entry.args ?? []].flat().map(fill);
  const own = Object.entries(entry.env ?? entry.environment ?? {}).map(([name, value]) => [name, fill(value)]);
  const cwd = resolve(root, "deep/er", entry.cwd ?? ".");
  return execFileSync(command, args, { cwd, env: { ...box.env, ...Object.fromEntries(own) }, encoding: "utf8" });
}

const plugin = (db) => ({
  ".claude-plugin/plugin.json": '{"name":"kit"}',
  ".mcp.json": JSON.stringify({ mcpServers: { db } }),
  "bin/start.sh": { executable: '#!/bin/sh\nexec "$CLAUDE_PLUGIN_ROOT/bin/say" "$@"\n' },
  "bin/say": { executable: '#!/bin/sh\ncd "$PLUGIN_DATA" && echo "$(pwd) $STORE $1"\n' },
});

describe.each(Object.keys(CONFIGS))("on %s, a server", (host) => {
  it.each([undefined, "${CLAUDE_PLUGIN_DATA}"])(
    "starts in a subfolder of a clone with any git setting, with the cwd %s",
    async (cwd) => {
      const box = sandbox();
      box.write({ "deep/er/.keep": "" });
      const db = {
        command: "${CLAUDE_PLUGIN_ROOT}/bin/start.sh",
        args: ["it's"],
        env: { STORE: "${CLAUDE_PLUGIN_DATA}/a.db" },
        cwd,
      };
      await install({ ...box.context, source: box.pack(plugin(db)), hosts: [host], all: true, allowExec: true });
      expect(box.read(CONFIGS[host])).not.toContain(box.base);
      for (const words of ["init", "config core.fileMode false", "add --all", "commit --message=a"])
        gitIn(box.project, box.env, ...words.split(" "));
      gitIn(box.project, box.env, "clone", "--config", "core.autocrlf=true", ".", "../my clone");
      const data = `${box.home}/.local/share/dotpack/data/kit`;
      expect(start(box, host, join(box.base, "my clone"))).toBe(`${data} ${data}/a.db it's\n`);
    },
  );
});

it("gives a personal server its plugin's folders", async () => {
  const box = sandbox();
  const source = box.pack(plugin({ command: "${CLAUDE_PLUGIN_ROOT}/bin/start.sh", args: ["${PLUGIN_DATA}"] }));
  await install({ ...box.context, source, hosts: ["codex"], scope: "personal", all: true, allowExec: true });
  box.write({ "../home/deep/er": null });
  const data = `${box.home}/.local/share/dotpack/data/kit`;
  expect(start(box, "codex", box.home)).toBe(`${data}  ${data}\n`);
});

it("finds the project's own script from a subfolder, through two conversions, and doctor misses it once it is gone", async () => {
  const box = sandbox();
  const db = { command: "node", args: ["${workspaceFolder}/tools/db.js"] };
  box.write({
    "deep/er": null,
    "tools/db.js": "console.log('up')",
    ".cursor/mcp.json": JSON.stringify({ mcpServers: { db } }),
  });
  await convert({ ...box.context, from: "cursor", to: "codex", allowExec: true });
  await convert({ ...box.context, from: "codex", to: "opencode", allowExec: true });
  expect([start(box, "codex"), start(box, "opencode"), box.read("opencode.json").split("until").length]).toEqual([
    "up\n",
    "up\n",
    2,
  ]);
  rmSync(join(box.project, "tools"), { recursive: true });
  const { findings } = await doctor(box.context);
  expect(findings).toContainEqual(expect.objectContaining({ check: "script", hosts: ["codex"] }));
});
