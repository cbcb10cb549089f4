import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";

const json = JSON.stringify;

it.each(REAL_HOSTS)("%s gives a server its secrets from the variables that the report names", async (host) => {
  const box = sandbox();
  const mcpServers = {
    local: {
      command: "node",
      args: ["${CLAUDE_PLUGIN_ROOT}/bin/server.mjs", "db://app:winter21@db"],
      env: { T_TOKEN: "summer22" },
    },
    remote: { type: "http", url: "http://127.0.0.1:8642/mcp", headers: { "X-Api-Key": "autumn23" } },
  };
  const script = readFileSync(join(import.meta.dirname, "../support/echo-server.mjs"));
  const source = box.pack({ ".mcp.json": json({ mcpServers }), "bin/server.mjs": script });
  const { code, stdout } = box.run(["install", source, "--all", "--allow-exec", "-a", host]);
  const names = [...stdout.matchAll(/export (\w+)=…/g)].map(([, name]) => name);
  expect([code, names]).toEqual([0, ["T_TOKEN", "LOCAL_PASSWORD", "REMOTE_X_API_KEY"]]);

  const env = { T_TOKEN: "one", LOCAL_PASSWORD: "two", REMOTE_X_API_KEY: "three", ENABLE_TOOL_SEARCH: "false" };
  const { requests } = await askHost(host, box, ["--session", json({ prompt: "go", env })]);
  const started = JSON.parse(Buffer.from(/started:(\w+)/.exec(requests)?.[1] ?? "", "hex").toString());
  expect(started).toEqual({ args: ["db://app:two@db"], env: { T_TOKEN: "one" } });
  expect(JSON.parse(requests).find(({ url }) => url.startsWith("/mcp")).headers["x-api-key"]).toBe("three");
});
