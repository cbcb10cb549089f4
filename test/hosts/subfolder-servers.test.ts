import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { install } from "../../src/index.js";
import { play, REAL_HOSTS } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";

const ECHO = readFileSync(join(import.meta.dirname, "../support/echo-server.mjs"));
const START =
  '#!/bin/sh\ncd "$CLAUDE_PLUGIN_DATA" && T_DATA=$(pwd) exec node "$CLAUDE_PLUGIN_ROOT/bin/server.mjs" "$@"\n';

it.each(REAL_HOSTS)(
  "%s starts a plugin's server with its folders, in a subfolder unless that is reported",
  async (host) => {
    const box = sandbox();
    box.write({ ".git/HEAD": "ref: refs/heads/main\n", ".git/objects": null, ".git/refs": null, "deep/er": null });
    const db = { command: "${CLAUDE_PLUGIN_ROOT}/bin/start.sh", args: ["${CLAUDE_PLUGIN_DATA}/a.db"] };
    const source = box.pack({
      ".claude-plugin/plugin.json": '{"name":"kit"}',
      ".mcp.json": JSON.stringify({ mcpServers: { db } }),
      "bin/start.sh": { executable: START },
      "bin/server.mjs": ECHO,
    });
    const { results } = await install({ ...box.context, source, hosts: [host], all: true, allowExec: true });
    const isReported = results[0].losses.some(({ message }) => message.includes("subfolder"));
    const turn = { prompt: "go", steps: [], cwd: isReported ? undefined : "deep/er" };
    const { requests } = await play(host, box, { ...turn, env: { ENABLE_TOOL_SEARCH: "false" } });
    const data = `${box.home}/.local/share/dotpack/data/kit`;
    const started = JSON.parse(Buffer.from(/started:(\w+)/.exec(requests)?.[1] ?? "", "hex").toString());
    expect([isReported, started]).toEqual([
      ["gemini-cli", "copilot"].includes(host),
      { args: [`${data}/a.db`], env: { T_DATA: data } },
    ]);
  },
);
