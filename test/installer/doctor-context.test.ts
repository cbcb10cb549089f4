import { expect, it } from "vitest";
import { doctor, init, install, sync } from "../../src/index.js";
import { markdown, sandbox, writeTree } from "../support/sandbox.js";

const HOSTS = ["claude-code", "gemini-cli", "codex", "opencode", "copilot"];
const declare = (box) => box.write({ "dotpack.yaml": `hosts: [${HOSTS}]\n` });
const counts = ({ context }, kind: string) =>
  Object.fromEntries(context.map(({ host, kinds }) => [host, kinds[kind].count]));

it("counts a skill once for each host that offers it to its model, from any folder and scope", async () => {
  const box = sandbox();
  declare(box);
  box.write({
    ".claude/skills/a/SKILL.md": markdown("a"),
    ".agents/skills/a/SKILL.md": markdown("a"),
    ".claude/skills/quiet/SKILL.md": markdown("quiet", "disable-model-invocation: true"),
    "opencode.json": JSON.stringify({ permission: { skill: { quiet: "deny" } } }),
    ".codex/skills/asked/SKILL.md": markdown("asked"),
    ".codex/skills/asked/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
  });
  writeTree(box.home, { ".claude/skills/mine/SKILL.md": markdown("mine") });
  const report = await doctor(box.context);
  expect(counts(report, "skill")).toEqual({ "claude-code": 2, "gemini-cli": 1, codex: 1, opencode: 2, copilot: 1 });
  expect(report.listings).toContainEqual(expect.objectContaining({ host: "opencode", skills: 2 }));
});

it("measures memory with its imports, and the rules that are always on", async () => {
  const box = sandbox();
  declare(box);
  box.write({
    "CLAUDE.md": "@docs/style.md\n",
    "docs/style.md": `${"s".repeat(3_985)}\n@../CLAUDE.md\n`,
    ".claude/rules/always.md": "r".repeat(400),
    ".claude/rules/scoped.md": `---\npaths: ["src/**"]\n---\n${"x".repeat(9_000)}`,
  });
  writeTree(box.home, { ".claude/CLAUDE.md": "p".repeat(800) });
  const report = await doctor(box.context);
  expect(report.context[0]).toMatchObject({ host: "claude-code", characters: 15 + 4_000 + 400 + 800 });
  expect(report.context[0].costliest.slice(0, 3)).toMatchObject([
    { kind: "memory", name: "style.md", tokens: 1_000 },
    { path: `${box.home}/.claude/CLAUDE.md` },
    { kind: "rule", name: "always" },
  ]);
  expect(counts(report, "rule")).toMatchObject({ copilot: 1, codex: 0 });
  expect(box.run(["doctor"]).stdout).toMatch(/claude-code +1304 .*Costliest:\n +memory docs\/style.md +1000\n/s);
});

it("names the variables that servers need and lack, in every host's spelling, and no value", async () => {
  const box = sandbox({ IS_SET: "a-private-value" });
  const variable = (text: string) => `\${${text}}`;
  const env = { KEY: variable("DB_KEY"), A: variable("IS_SET"), LEVEL: variable("LEVEL:-info") };
  const servers = {
    db: { command: "db", args: [variable("PORT:-1"), variable("CLAUDE_PROJECT_DIR")], env },
    docs: { type: "http", url: "https://docs.test", headers: { Key: variable("DOCS_KEY:-") } },
    web: { type: "http", url: "https://web.test", headers: { Authorization: `Bearer ${variable("WEB_KEY")}` } },
  };
  const source = box.pack({ ".mcp.json": JSON.stringify({ mcpServers: servers }) });
  await install({ ...box.context, source, all: true, hosts: HOSTS, allowExec: true });
  const own = { mine: { command: "x", env: { K: "$MY_KEY" } } };
  writeTree(box.home, { ".gemini/settings.json": JSON.stringify({ mcpServers: own }) });
  const report = await doctor(box.context);
  expect(report.variables).toEqual([
    { name: "DB_KEY", servers: ["db"], hosts: HOSTS },
    { name: "MY_KEY", servers: ["mine"], hosts: ["gemini-cli"] },
    { name: "WEB_KEY", servers: ["web"], hosts: HOSTS },
  ]);
  expect(report.findings.filter(({ check }) => check === "variable")).toHaveLength(3);
  expect([report.ok, JSON.stringify(report).includes("a-private-value")]).toEqual([true, false]);
});

it.each([[undefined], [HOSTS]])("a new project has no warning (hosts: %s)", async (hosts) => {
  const box = sandbox();
  await init({ ...box.context, hosts });
  await sync(box.context);
  expect((await doctor(box.context)).findings.filter(({ severity }) => severity !== "info")).toEqual([]);
});
