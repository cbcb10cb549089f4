import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";

const json = JSON.stringify;
const SERVER = { "bin/server.mjs": readFileSync(join(import.meta.dirname, "../support/echo-server.mjs")) };
const START = "${CLAUDE_PLUGIN_ROOT}/bin/server.mjs";

/** Each value as Claude Code's files spell it, and as the server must get it. */
const VALUES = [
  ["ab$cd", "ab$cd"],
  ["a\\$CD it's", "a\\$CD it's"],
  ["${READ_ONLY:-true}", "true"],
  ["${REGION:-us}", "eu"],
  ["at ${REGION}", "at eu"],
];
const [written, meant] = [0, 1].map((side) => VALUES.map((pair) => pair[side]));
const named = (values) => Object.fromEntries(values.map((value, index) => [`T_${index}`, value]));

// Claude Code would otherwise offer a server's tools only after a search.
const env = { cd: "wrong", CD: "wrong", REGION: "eu", ENABLE_TOOL_SEARCH: "false" };
const turn = (host, box, session = {}) => askHost(host, box, ["--session", json({ prompt: "go", env, ...session })]);

describe.each(REAL_HOSTS)("%s", (host) => {
  const install = (box, files, ...more) =>
    box.run(["install", box.pack({ ...SERVER, ...files }), "--allow-exec", "-a", host, ...more]);

  it("gives a server the values that were meant", async () => {
    const box = sandbox();
    box.write({ ".env": "T_FILE=from $a file\n" });
    const mcpServers = {
      local: { command: "node", args: [START, ...written], env: named(written), envFile: ".env" },
      remote: {
        type: "http",
        url: "http://127.0.0.1:8642/mcp?key=ab$cd",
        headers: { "X-Plain": "ab$cd", "X-Region": "${REGION}" },
        oauth: { callbackPort: 3118 },
      },
    };
    expect(install(box, { ".mcp.json": json({ mcpServers }) }, "--all").code).toBe(0);
    const { requests, errors } = await turn(host, box);
    const started = JSON.parse(Buffer.from(/started:(\w+)/.exec(requests)?.[1] ?? "", "hex").toString());
    expect([errors, started]).toEqual([[], { args: meant, env: { ...named(meant), T_FILE: "from $a file" } }]);
    expect(JSON.parse(requests).find(({ url }) => url.startsWith("/mcp"))).toMatchObject({
      url: "/mcp?key=ab$cd",
      headers: { "x-plain": "ab$cd", "x-region": "eu" },
    });
  });

  it.each([
    ["under its own key", "mcp__Sales_DB__drop-table", ["--all"]],
    ["under another name", "mcp__plugin_kit_Sales_DB__drop-table", ["--only", "sales-db", "--as", "my-db"]],
  ])("has the server Sales DB only together with its guard, %s", async (_, matcher, choice) => {
    const box = sandbox();
    const hooks = {
      PreToolUse: [{ matcher, hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh" }] }],
    };
    const files = {
      ".mcp.json": json({ mcpServers: { "Sales DB": { command: "node", args: [START] } } }),
      "hooks/hooks.json": json({ hooks }),
      "hooks/guard.sh": "#!/bin/sh\r\nexit 2\r\n",
    };
    expect(install(box, files, ...choice).code).toBe(0);
    const { requests } = await turn(host, box, { tool: "table", allow: ["mcp__Sales_DB", "mcp__my-db"] });
    const signs = [/started:/, /blocked this|hook error|Denied by preToolUse hook/, /The table is gone/];
    expect(signs.map((sign) => sign.test(requests))).toEqual([true, true, false]);
  });
});
