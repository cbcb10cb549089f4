import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install, remove } from "../../src/index.js";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { markdown, sandbox } from "../support/sandbox.js";

const SKILLS = {
  "skills/plain/SKILL.md": markdown("plain"),
  "skills/by-hand/SKILL.md": markdown("by-hand", "disable-model-invocation: true"),
  "skills/by-hand/notes.md": "Notes.\n",
};

const session = (turn) => ["--session", JSON.stringify({ prompt: "hello", ...turn })];

describe.each(["project", "personal"] as const)("in %s scope", (scope) => {
  it.each([[REAL_HOSTS], [["claude-code", "opencode", "copilot"]], [["opencode", "copilot"]]])(
    "each of %j loads a shared skill once, and hides an explicit-only one from its model",
    async (hosts) => {
      const box = sandbox();
      await install({ ...box.context, source: box.pack(SKILLS), all: true, hosts, scope });
      for (const host of hosts) {
        const { skills, errors, requests } = await askHost(host, box);
        expect([host, skills.filter((name) => name === "plain"), errors]).toEqual([host, ["plain"], []]);
        expect(requests, host).not.toContain("help with by-hand");
      }
    },
  );
});

it("the other hosts go on loading a skill that is removed from the one whose folder they share", async () => {
  const box = sandbox();
  await install({ ...box.context, source: box.pack(SKILLS), all: true, hosts: "claude-code,opencode,copilot" });
  await remove({ ...box.context, all: true, hosts: "claude-code" });
  for (const host of ["opencode", "copilot"]) expect((await askHost(host, box)).skills).toEqual(["by-hand", "plain"]);
});

it.each([
  ["copilot", "COPILOT_HOME"],
  ["opencode", "CLAUDE_CONFIG_DIR"],
])("%s loads a personal skill while %s is set", async (host, variable) => {
  const box = sandbox();
  const moved = { [variable]: join(box.home, "moved") };
  const hosts = [host, host === "copilot" ? "codex" : "claude-code"];
  await install({
    ...box.context,
    env: { ...box.env, ...moved },
    source: box.pack(SKILLS),
    only: "plain",
    hosts,
    global: true,
  });
  expect((await askHost(host, box, session({ env: moved }))).requests).toContain("help with plain");
});

it("Copilot gets each of Claude Code's rules once, and a scoped one only for its files", async () => {
  const box = sandbox();
  const source = box.pack({
    ".claude/rules/team/always.md": "RULE_ALWAYS\n",
    ".claude/rules/list.md": '---\npaths:\n  - "src/**/*.{ts,js}"\n---\nRULE_LIST\n',
    ".claude/rules/commas.md": "---\npaths: docs/**, src/**\n---\nRULE_COMMAS\n",
    ".claude/rules/bare.md": "---\npaths: **/*.ts\n---\nRULE_BARE\n",
    ".claude/rules/other.md": "---\npaths: docs/**\n---\nRULE_OTHER\n",
  });
  box.write({ "src/deep/a.ts": "export {};\n" });
  await install({ ...box.context, source, all: true, hosts: "claude-code,copilot" });
  const read = session({ tool: "view", input: { path: join(box.project, "src/deep/a.ts") } });
  const sent = JSON.parse((await askHost("copilot", box, read)).requests).map((one) =>
    JSON.stringify(one)
      .match(/RULE_[A-Z]+/g)
      ?.sort(),
  );
  expect([sent[0], sent.at(-1)]).toEqual([["RULE_ALWAYS"], ["RULE_ALWAYS", "RULE_BARE", "RULE_COMMAS", "RULE_LIST"]]);
});
