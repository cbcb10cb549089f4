import { expect, it } from "vitest";
import { sandbox, snapshot } from "../support/sandbox.js";

const WRITTEN = {
  "CLAUDE.md": "# Guide\n\n## Style\n\nUse tabs.\n\n## Tests\n\nRun them.\n",
  "GEMINI.md": "# Guide\r\n\r\n## Style\r\n\r\nUse tabs.\r\n\r\nKeep lines short.\r\n",
  "CLAUDE.local.md": "My own.\n",
  ".cursor/rules/sql.mdc": "---\nglobs: *.sql\nalwaysApply: false\n---\nUse indexes.\n",
  ".cursor/rules/manual.mdc": "---\nalwaysApply: false\n---\nOnly when asked.\n",
};

it("makes AGENTS.md from what is written, each thing once, and changes no file", () => {
  const box = sandbox();
  const before = snapshot(box.write(WRITTEN));
  const { json } = box.run(["init", "--json"]);
  expect(json.hosts).toEqual(["claude-code", "gemini-cli", "cursor"]);
  expect(snapshot(box.project)).toMatchObject(before);
  expect(box.read("AGENTS.md")).toBe(
    `${WRITTEN["CLAUDE.md"]}\n## Style\n\nKeep lines short.\n\n<!-- dotpack:scope v1 {"name":"sql","globs":["*.sql"]} -->\nUse indexes.\n<!-- /dotpack:scope -->\n`,
  );
  expect(box.run(["sync", "--adopt", json.toAdopt.join(",")]).code).toBe(0);
  expect(box.run(["sync", "--check", "--json"]).json.targets.filter(({ state }) => state !== "current")).toEqual([]);
});

it("leaves an AGENTS.md that exists, and names the files that say more", () => {
  const box = sandbox();
  box.write({ ...WRITTEN, "AGENTS.md": WRITTEN["CLAUDE.md"] });
  const { json } = box.run(["init", "--force", "--json"]);
  expect([box.read("AGENTS.md"), json.toAdopt]).toEqual([WRITTEN["CLAUDE.md"], ["CLAUDE.md", "GEMINI.md"]]);
  expect(json.sources).toContainEqual({ path: "GEMINI.md", isCovered: false });
});

it("makes the chosen hosts the default", () => {
  const box = sandbox();
  box.run(["init", "--host", "opencode"]);
  const { results } = box.run(["install", box.pack({ "commands/a.md": "Do it" }), "--json"]).json;
  expect(results.map(({ host }) => host)).toEqual(["opencode"]);
});

it("keeps a paragraph that recurs under another heading", () => {
  const box = sandbox();
  box.write({
    "CLAUDE.md": "## Tests\n\nAsk first.\n",
    "GEMINI.md": "## Tests\n\nAsk first.\n\n## Deploys\n\nAsk first.\n",
  });
  box.run(["init"]);
  expect(box.read("AGENTS.md")).toBe(box.read("GEMINI.md"));
});
