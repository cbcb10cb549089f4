import { spawnSync } from "node:child_process";
import { posix } from "node:path";
import { describe, expect, it } from "vitest";
import { sandbox, snapshot } from "../support/sandbox.js";
import { translated } from "../support/translated.js";

const mcp = (entry) => ({ ".mcp.json": JSON.stringify({ mcpServers: { db: entry } }) });
const entryFor = async (files, host) => Object.values((await translated(files, host)).fields)[0].db;
const remote = mcp({
  type: "http",
  url: "https://db.test/mcp",
  headers: { Authorization: "Bearer ${TOKEN}", "X-Team": "${TEAM}" },
});
const local = mcp({ command: "db", args: ["-v"], env: { KEY: "${KEY}", MODE: "fast" } });

describe("variable references take each host's syntax, and come back", () => {
  it.each([
    ["gemini", remote, { headers: { Authorization: "Bearer ${TOKEN}" } }],
    ["codex", remote, { bearer_token_env_var: "TOKEN", env_http_headers: { "X-Team": "TEAM" } }],
    ["opencode", remote, { type: "remote", headers: { Authorization: "Bearer {env:TOKEN}" } }],
    ["cursor", remote, { headers: { Authorization: "Bearer ${env:TOKEN}" } }],
    ["antigravity", mcp({ type: "http", url: "https://db.test/mcp" }), { url: "https://db.test/mcp" }],
    ["codex", local, { command: "db", env: { MODE: "fast" }, env_vars: ["KEY"] }],
    ["opencode", local, { type: "local", command: ["db", "-v"], environment: { KEY: "{env:KEY}" } }],
  ])("%s %#", async (host, files, expected) => {
    expect(await entryFor(files, host)).toMatchObject(expected);
    expect(await entryFor((await translated(files, host)).texts, "claude")).toEqual(
      JSON.parse(files[".mcp.json"]).mcpServers.db,
    );
  });

  it("through a shell for Codex, with the other arguments still literal", async () => {
    const { command, args, env_vars } = await entryFor(
      mcp({ command: "printf", args: ["%s|", "${A}", "$(id) 'x'", "${B:-b}"] }),
      "codex",
    );
    expect(env_vars).toEqual(["A", "B"]);
    expect(spawnSync(command, args, { env: { PATH: process.env.PATH, A: "a; a" }, encoding: "utf8" }).stdout).toBe(
      "a; a|$(id) 'x'|b|",
    );
  });
});

it.each([
  ["SSE", { type: "sse", url: "https://db.test" }, "codex"],
  ["a server that is switched off", { command: "db", disabled: true }, "gemini"],
  ["a limit on its tools", { command: "db", excludeTools: ["drop"] }, "opencode"],
  ["a variable in a header", { type: "http", url: "https://db.test", headers: { A: "${A}" } }, "antigravity"],
  ["text that would read a file", { command: "db", args: ["{file:~/.ssh/id}"] }, "opencode"],
])("refuses %s where the host cannot keep it", async (_, entry, host) => {
  expect((await translated(mcp(entry), host)).status).toBe("refused");
});

it("gives a bare URL the type that Claude Code needs, and a timeout its unit", async () => {
  expect(await entryFor(mcp({ url: "https://db.test" }), "claude")).toEqual({ type: "http", url: "https://db.test" });
  const gemini = {
    ".gemini/settings.json": JSON.stringify({ mcpServers: { db: { command: "db", timeout: 30_000, trust: true } } }),
  };
  expect(await entryFor(gemini, "codex")).toEqual({ command: "db", tool_timeout_sec: 30 });
});

describe("an install", () => {
  const args = (box, files) => ["install", box.pack(files), "-a", "claude,agents-cli,opencode", "--allow-exec"];

  it("never reads a variable, and warns of a literal secret without printing it", () => {
    const box = sandbox({ TOKEN: "value-of-the-variable" });
    const files = mcp({
      command: "db",
      args: ["--api-key", "literal0secret1"],
      env: { TOKEN: "${TOKEN}", DB_PASSWORD: "literal0secret2" },
    });
    const output = [["--dry-run", "--json"], []].map((more) => box.run([...args(box, files), ...more]).stdout).join();
    expect(output).toContain("literal secret");
    expect(output).not.toContain("literal0secret");
    expect(JSON.stringify(snapshot(box.base)) + output).not.toContain("value-of-the-variable");
  });

  it("stops before the first write at a config that does not parse", () => {
    const box = sandbox();
    const before = snapshot(box.write({ ".codex/config.toml": "a = 1\nb = [\n" }));
    const { code, stderr } = box.run(args(box, local));
    expect([code, snapshot(box.project)]).toEqual([2, before]);
    expect(stderr).toMatch(/\.codex\/config\.toml:\d+: This is not valid TOML/);
  });

  it("leaves the user's server of that name, their other bytes and their home alone", () => {
    const box = sandbox();
    const theirs = {
      ".mcp.json": '{"mcpServers":{"db":{"command":"mine"}}}',
      "opencode.jsonc": '{\n\t// mine\n\t"mcp": {},\n}',
    };
    const before = snapshot(box.write(theirs));
    expect(box.run(args(box, local)).code).toBe(1);
    expect([box.read(".mcp.json"), box.read("opencode.jsonc")]).toEqual([
      theirs[".mcp.json"],
      expect.stringContaining('"db"'),
    ]);
    expect(Object.keys(snapshot(box.home)).filter((path) => !path.startsWith(".dotpack"))).toEqual([]);
    box.run(["remove", "db"]);
    expect(snapshot(box.project)).toEqual(before);
  });
});

it("gives paths as a server sees them from its own working folder", async () => {
  const root = "${CLAUDE_PLUGIN_ROOT}";
  const files = { ...mcp({ command: "node", args: [`${root}/bin/s.js`], cwd: `${root}/bin` }), "bin/s.js": "" };
  const { cwd, args } = (await translated(files, "gemini", { file: "settings.json" })).fields.mcpServers.db;
  expect(Object.keys((await translated(files, "gemini")).texts)).toContain(posix.join(cwd, args[0]));
});

it("does not turn a transport that it does not know into HTTP", async () => {
  const out = await translated(mcp({ type: "ws", url: "wss://db.test" }), "gemini");
  expect([out.status, out.reason]).toEqual(["refused", expect.stringContaining('"ws"')]);
});

it("prints no value that its name marks as a secret", () => {
  const box = sandbox();
  const source = box.pack(mcp({ command: "db", env: { DB_PASSWORD: "two plain words", PIN_PASSWORD: "83749201" } }));
  for (const args of [
    ["translate", source, "--to", "gemini,codex"],
    ["translate", source, "--to", "codex", "--json"],
    ["install", source, "--dry-run"],
  ]) {
    const { stdout, stderr } = box.run(args);
    expect(stdout).toContain("DB_PASSWORD");
    expect(stdout + stderr).not.toContain("plain words");
    expect(stdout + stderr).not.toContain("83749201");
  }
});

it("keeps a reference as text in a server that was written for Codex", async () => {
  const config = '[mcp_servers.db]\ncommand = "sh"\nargs = ["-c", "serve ${PORT}"]\nenv_vars = ["KEY"]\n';
  expect(await translated({ ".codex/config.toml": config }, "codex")).toMatchObject({ text: config, losses: [] });
});

it("takes no number, blank or plain setting for a secret", () => {
  const box = sandbox();
  const env = { MAX_TOKENS: "100000", TOKENIZER: "cl100k_base", SORT_KEY: "created_at", API_KEY: "REPLACE_WITH_KEY" };
  const { stdout, stderr } = box.run(["translate", box.pack(mcp({ command: "db", env })), "--to", "cursor"]);
  expect([JSON.parse(stdout).mcpServers.db.env, stderr]).toEqual([env, expect.not.stringContaining("secret")]);
});
