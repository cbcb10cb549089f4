import { describe, expect, it } from "vitest";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { markdown, sandbox, writeTree } from "../support/sandbox.js";

const INSTRUCTION = "Name every branch after a river.";
const SCOPED = "Name every table after a lake.";
const AGENTS = `# Project\n\n${INSTRUCTION}\n`;

/** How often the host's fullest request holds each text. */
const timesIn = (requests: string, ...texts: string[]) =>
  texts.map((text) =>
    Math.max(...JSON.parse(requests).map(({ body }) => JSON.stringify(body ?? "").split(text).length - 1)),
  );

function synced(hosts: string[], files = {}) {
  const box = sandbox();
  box.write({ "AGENTS.md": AGENTS, "dotpack.yaml": `hosts: [${hosts}]\n`, ...files });
  expect(box.run(["sync"]).code).toBe(0);
  return box;
}

describe.each(REAL_HOSTS)("after a sync, %s", (host) => {
  it.each([
    ["alone", [host]],
    ["among all five", REAL_HOSTS],
  ])("gets the instructions once %s, though one person has a CLAUDE.local.md", async (_, hosts) => {
    const box = synced(hosts, { "CLAUDE.local.md": "Mine.\n" });
    expect(timesIn((await askHost(host, box)).requests, INSTRUCTION)).toEqual([1]);
  });

  it("gets a scoped section at the start only if it reads all of AGENTS.md", async () => {
    const scope = `<!-- dotpack:scope globs: *.sql -->\n${SCOPED}\n<!-- /dotpack:scope -->\n`;
    const { requests } = await askHost(host, synced(REAL_HOSTS, { "AGENTS.md": `${AGENTS}\n${scope}` }));
    expect(timesIn(requests, INSTRUCTION, SCOPED)).toEqual([1, host === "claude-code" ? 0 : 1]);
  });

  it("gets a person's instructions once with -g, and the skill that only Claude Code had", async () => {
    const box = sandbox();
    writeTree(box.home, { ".claude/CLAUDE.md": AGENTS, ".claude/skills/mine/SKILL.md": markdown("mine") });
    const { toAdopt } = box.run(["init", "-g", "-a", REAL_HOSTS.join(), "--json"]).json;
    expect(box.run(["sync", "-g", "--adopt", toAdopt.join()]).code).toBe(0);
    const { requests, skills } = await askHost(host, box);
    expect([timesIn(requests, INSTRUCTION), JSON.stringify(skills)]).toEqual([[1], expect.stringContaining("mine")]);
  });
});
