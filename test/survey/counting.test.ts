import { expect, test } from "vitest";
import { survey } from "../../src/index.js";
import { shareInterval } from "../../src/survey/count/interval.js";
import { WordCounter } from "../../src/survey/count/word-counter.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";
import { skillsWith, tableOf, writeCorpus } from "../support/snapshot.js";

async function surveyOf(files, kind = "skill", box = sandbox()) {
  return (await survey({ ...box.context, from: [box.pack(files)], kinds: [kind] })).kinds[0];
}

const field = (result, name) => result.fields.find((one) => one.name === name);

test("the floor, the total and the layer decide", async () => {
  const result = await surveyOf(skillsWith(["tags: [a]\nmodel: x", "tags: a, b\nmodel: x", "rare: 1\nmodel: x"]));
  expect(tableOf(result)).toEqual({
    name: "3 required",
    description: "3 required",
    tags: "2 optional",
    rare: "1 excluded",
    model: "3 excluded",
  });
  expect(field(result, "tags")).toMatchObject({
    types: { list: 1, string: 1 },
    shapes: { list: 1, "comma list": 1 },
    concentrated: true,
  });
  expect(field(result, "model").hosts).toEqual(["claude-code"]);
  expect(result.audit).toEqual([]);
});

test("copies count once towards the floor", async () => {
  const copy = markdown("same", "tags: [a]");
  const result = await surveyOf({ "skills/a/SKILL.md": copy, "skills/b/SKILL.md": copy, ...skillsWith(["", ""]) });
  expect(field(result, "tags")).toMatchObject({ count: 2, distinct: 1, decision: "excluded" });
});

test("a corpus may ask for owners, and a source may be a glob or a whole tree", async () => {
  const box = sandbox();
  box.write({ "one/skills/left-out/SKILL.md": markdown("left-out") });
  writeTree(`${box.project}/one`, skillsWith(["solo: 1\nshared: 1", "solo: 2\nshared: 2", "shared: 3"]));
  writeTree(`${box.project}/two`, skillsWith(["shared: 4"], "t"));
  const sources = [{ folder: "one", path: "skills/s*/*.md" }, { folder: "one", path: "skills/s0" }, { folder: "two" }];
  writeCorpus(box, { floor: { owners: 2 }, kinds: { skill: sources } });
  const [result] = (await survey(box.context)).kinds;
  expect(result).toMatchObject({ total: 4, owners: 2 });
  expect(tableOf(result)).toMatchObject({ solo: "2 excluded", shared: "4 required" });
  expect(field(result, "shared").largestOwner).toEqual({ name: "one", share: 0.75 });
});

test("unreadable files stay in the total, and a disagreement names its files", async () => {
  const result = await surveyOf({
    ...skillsWith(["", ""]),
    "skills/binary/SKILL.md": Buffer.from([0xff, 0, 1]),
    "skills/open/SKILL.md": "---\nname: open\n",
    "skills/flow/SKILL.md": "---\n{ name: flow, description: x }\n---\nBody\n",
  });
  expect(result).toMatchObject({ total: 5, statuses: { ok: 3, invalid: 1, unclosed: 1 } });
  expect(tableOf(result).name).toBe("3 optional");
  expect(result.disagreements.find((one) => one.field === "name")).toEqual({
    field: "name",
    parsed: 3,
    matched: 3,
    files: [expect.stringContaining("flow/SKILL.md"), expect.stringContaining("open/SKILL.md")],
  });
});

test.each([
  ["a BOM", (text) => `\uFEFF${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR alone", (text) => text.replaceAll("\n", "\r")],
  ["a long description", (text) => text.replace("Use when", "word ".repeat(900))],
  ["an unquoted colon", (text) => text.replace("Use when", "Use: when")],
  ["keys in the body", (text) => `${text}\n---\nlater: 1\n---\n`],
])("both counts see the same keys with %s", async (_, change) => {
  const text = change(markdown("one", "size: 1\nconstructor: 2\nmetadata:\n  inner: 1"));
  const result = await surveyOf({ "skills/one/SKILL.md": text });
  expect(Object.keys(tableOf(result))).toEqual(["name", "description", "size", "constructor", "metadata"]);
  expect(result.disagreements).toEqual([]);
});

test("servers are counted by entry, and chosen names and values go nowhere", async () => {
  const box = sandbox();
  const env = { MY_TOKEN: "hunter2-value" };
  const result = await surveyOf(
    {
      ".mcp.json": JSON.stringify({
        mcpServers: { a: { command: "x", env }, b: { url: "u", oauth: { clientId: "c" } } },
      }),
      ".codex/config.toml": 'model = "m"\n[mcp_servers."c.d"]\ncommand = "y"\n[mcp_servers."c.d".env]\nOTHER = "1"\n',
    },
    "mcp-server",
    box,
  );
  expect(result).toMatchObject({ total: 3, unit: "entries", disagreements: [] });
  expect(tableOf(result)).toEqual({ command: "2 optional", env: "2 optional", url: "1 excluded", oauth: "1 excluded" });
  expect([field(result, "env").nested, field(result, "oauth").nested[0].name]).toEqual([[], "clientId"]);
  expect(JSON.stringify(snapshot(box.project))).not.toContain("hunter2-value");
});

test("hooks are counted by handler, grouped or flat", async () => {
  const handler = (command) => ({ type: "command", command });
  const result = await surveyOf(
    {
      ".claude/settings.json": JSON.stringify({
        hooks: { Stop: [{ matcher: "", hooks: [handler("a"), handler("b")] }] },
      }),
      ".cursor/hooks.json": JSON.stringify({ version: 1, hooks: { stop: [{ command: "c" }] } }),
    },
    "hook",
  );
  expect(tableOf(result)).toEqual({ command: "3 required", type: "2 optional" });
  expect(result).toMatchObject({ dialects: { "claude-code": 2, cursor: 1 }, disagreements: [] });
});

test("the built-in runtime clusters spellings and headings", async () => {
  const box = sandbox();
  const result = await surveyOf(
    {
      "skills/a/SKILL.md": markdown(
        "a",
        "allowed-tools: x\nuser-invocable: true",
        "## 1. When to Use\n```\n## Code\n```\n",
      ),
      "skills/b/SKILL.md": markdown("b", "allowedTools: x\nuser-invokable: true", "## Triggers\n```\n## Code\n```\n"),
    },
    "skill",
    box,
  );
  expect(result.clusters).toEqual([
    { field: "allowed-tools", aliases: ["allowedTools"], proposedBy: "builtin" },
    { field: "user-invocable", aliases: ["user-invokable"], proposedBy: "builtin" },
  ]);
  expect(result.sections).toEqual([{ name: "when to use", count: 2, owners: 1 }]);
  expect(box.read(`${result.workdir}/output/clusters.md`)).toContain("`allowed-tools`, `allowedTools`");
});

test("the interval is Wilson's for independent files, and wider when owners repeat themselves", () => {
  const owners = (count, files) => new Map(Array.from({ length: count }, (_, n) => [`o${n}`, files]));
  const [low, high] = shareInterval(owners(30, 1), owners(100, 1));
  expect([low.toFixed(2), high.toFixed(2)]).toEqual(["0.22", "0.40"]);
  const [clusteredLow, clusteredHigh] = shareInterval(owners(3, 10), owners(10, 10));
  expect(clusteredHigh - clusteredLow).toBeGreaterThan(2 * (high - low));
  expect(shareInterval(owners(1, 500), owners(1, 500))[0]).toBeLessThan(0.25);
});

test("a word counter past its capacity keeps the common words", () => {
  const counter = new WordCounter(10);
  for (let n = 0; n < 1000; n++) for (const word of ["common", `rare ${n}`]) counter.add(word, `owner ${n % 3}`);
  expect(counter.commonest(99)[0]).toEqual({ name: "common", count: 1000, owners: 3 });
  expect(counter.commonest(99).length).toBeLessThanOrEqual(10);
});
