import { expect, test } from "vitest";
import { survey } from "../../src/index.js";
import { markdown, sandbox } from "../support/sandbox.js";
import { skillsWith } from "../support/snapshot.js";

const json = JSON.stringify;
const server = { command: "npx", args: ["-y", "docs-mcp"] };
const events = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "./check.sh" }] }] };
const TOKEN = `ghp_${"R7kq2Zx9Lm4Tb8Vn1Hc6Wd3Yf5Gs0Pj7Ae2Ku"}`;

async function exported(files, file = "rows.jsonl") {
  const box = sandbox();
  const report = await survey({ ...box.context, from: [box.pack(files)], export: file });
  const text = box.read(file);
  const rows = file.endsWith(".jsonl")
    ? text
        .trim()
        .split("\n")
        .map((row) => JSON.parse(row))
    : [];
  return { ...report, text, rows };
}

const SERVERS = {
  "examples/claude_desktop_config.json": json({ mcpServers: { docs: server } }),
  ".mcp.json.example": json({ mcpServers: { docs: server } }),
  "skills/s0/assets/tools.json": json({ servers: { docs: { type: "http", url: "https://example.com/" } } }),
  ".devcontainer/devcontainer.json": json({ customizations: { vscode: { mcp: { servers: { docs: server } } } } }),
  "editor.json": json({ context_servers: { docs: server } }),
  "config/chat.yaml": "mcpServers:\n  - name: docs\n    command: npx\n    args:\n      - docs\n",
  "profiles/work.toml": '[mcp_servers.docs]\ncommand = "npx"\n',
  "mcp/docs.json": json(server),
  "templates/broken.json": '{ "mcpServers": { {{ servers }} } }',
};

const HOOKS = {
  "templates/strict.json": json({ hooks: events }),
  "snippets/guard.json": json(events),
  "presets.jsonc": `// Ours.\n${json({ strict: { settings: { hooks: events } } })}`,
};

const NEITHER = {
  ".huskyrc": json({ hooks: { "pre-commit": "npm test" } }),
  "git-hooks.json": json({ hooks: { "pre-push": [{ command: "make" }] } }),
  "asyncapi.json": json({ servers: { live: { url: "amqp://example.com" } }, info: "Has webhooks." }),
  "locales/en.json": json({ mcp: { form: { command: "Command", url: "URL" } } }),
};

test("hooks and servers are known by content, and what is passed over is listed", async () => {
  const { rows, kinds, passedOver } = await exported({
    ...skillsWith([""]),
    ...SERVERS,
    ...HOOKS,
    ...NEITHER,
    "test/fixtures/servers.json": json({ mcpServers: { docs: server } }),
    "test/fixtures/skills/x/SKILL.md": markdown("x"),
    "skills/s0/agents/helper.md": markdown("helper"),
    "empty.json": json({ mcpServers: {} }),
  });
  const pathsOf = (kind) => rows.flatMap((row) => (row.kind === kind ? row.path : [])).sort();
  expect([pathsOf("mcp-server"), pathsOf("hook")]).toEqual([SERVERS, HOOKS].map((one) => Object.keys(one).sort()));
  expect(kinds.flatMap(({ disagreements }) => disagreements)).toEqual([]);
  expect(Object.fromEntries(passedOver.map(({ reason, files }) => [reason, files.map(({ path }) => path)]))).toEqual({
    "test-data": ["test/fixtures/skills/x/SKILL.md", "test/fixtures/servers.json"],
    bundled: ["skills/s0/agents/helper.md"],
    "no-entry": ["git-hooks.json", "empty.json"],
  });
});

test("values are counted by item, bounded, and free of secrets", async () => {
  const extras = ["model: opus\ntools: Read, Bash(a, b)", "model: opus\ntools: [Read]", `model: 7\nnote: ${TOKEN}`];
  const result = await exported(skillsWith([...extras, ...Array(40).fill("")]));
  const field = (name) => result.kinds[0].fields.find((one) => one.name === name);
  const values = (name) => field(name).values.map(({ value, count }) => [value, count]);
  expect(["model", "tools", "note", "name", "description"].map(values)).toEqual([
    [
      ["opus", 2],
      [7, 1],
    ],
    [
      ["Read", 2],
      ["Bash(a, b)", 1],
    ],
    [["<secret>", 1]],
    [],
    [],
  ]);
  expect([field("name").otherValues, field("model").alongside]).toEqual([
    43,
    { name: 3, description: 3, tools: 2, note: 1 },
  ]);
  expect(json(result)).not.toContain(TOKEN);
});

test("a folder that several hosts read is no one host's, and hosts read an agent's fields", async () => {
  const { rows, kinds } = await exported({
    ".agents/skills/a/SKILL.md": markdown("a"),
    ".agent/skills/b/SKILL.md": markdown("b"),
    ".claude/agents/c.md": markdown("c", "permissionMode: plan"),
  });
  expect(rows.map(({ dialect }) => dialect).sort()).toEqual(["antigravity", "claude-code", "shared"]);
  expect(kinds[1].fields.find(({ name }) => name === "permissionMode").hosts).toEqual(["claude-code"]);
});

test("a row holds one example's fields, and no cell of a CSV starts a formula", async () => {
  const files = {
    "=1+1/SKILL.md": markdown("a", `note: '=HYPERLINK("x")'`),
    ".mcp.json": json({ mcpServers: { docs: { command: "x", args: ["--token", TOKEN] } } }),
    "other/SKILL.md": markdown("b"),
  };
  const { rows } = await exported(files);
  expect(rows.find(({ kind }) => kind === "mcp-server")).toEqual({
    kind: "mcp-server",
    source: expect.stringMatching(/source$/),
    path: ".mcp.json",
    hash: expect.stringMatching(/^[0-9a-f]{64}$/),
    dialect: "claude-code",
    fields: { command: "x", args: ["--token", "<secret>"] },
  });
  const [header, , first] = (await exported(files, "rows.csv")).text.split("\r\n");
  expect(header).toBe("kind,source,path,hash,dialect,fields");
  const cells = [...first.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) => cell.replaceAll('""', '"'));
  expect([cells[2], JSON.parse(cells[5]).note]).toEqual(["'=1+1/SKILL.md", '=HYPERLINK("x")']);
  await expect(exported(files, "rows.xlsx")).rejects.toThrow("names no format");
});
