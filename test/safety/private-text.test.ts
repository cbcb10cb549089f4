import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { init, install, sync } from "../../src/index.js";
import { append, git, IGNORED, PRIVATE, SHARED, taken } from "../support/private-text.js";
import { markdown, sandbox } from "../support/sandbox.js";

function repository(files) {
  const box = sandbox();
  git(box, "init");
  box.write(files);
  return box;
}

it("a memory is installed without its ignored import", async () => {
  const box = repository({
    ".gitignore": IGNORED,
    "pkg/CLAUDE.md": `${SHARED} See @notes/a.md\n`,
    "pkg/notes/a.md": PRIVATE,
  });
  const { ok } = await install({ ...box.context, source: "./pkg", hosts: ["codex"] });
  expect([ok, box.read("AGENTS.md")]).toEqual([true, expect.stringContaining(`${SHARED} See @notes/a.md\n<!--`)]);
});

it("a render is the same in a checkout that lacks the ignored file", async () => {
  const files = {
    ".gitignore": "key\n",
    "AGENTS.md": "See @key here.\n",
    "dotpack.yaml": "hosts: [gemini, copilot]\n",
  };
  const boxes = [repository(files), repository({ ...files, key: PRIVATE })];
  for (const box of boxes) expect((await sync(box.context)).ok).toBe(true);
  expect(taken(boxes[0])).toEqual(taken(boxes[1]));
});

it("a team may have git ignore what sync writes", async () => {
  const box = repository({
    ".gitignore": "CLAUDE.md\n.claude/\n",
    "dotpack.yaml": "hosts: [claude]\nsync:\n  resources: ai\n",
    ...{ "AGENTS.md": "A\n", "app/AGENTS.md": "B\n", "ai/skills/s/SKILL.md": markdown("s") },
  });
  await sync(box.context);
  expect(["app/CLAUDE.md", ".claude/skills/s"].map(box.exists)).toEqual([true, true]);
  expect((await sync({ ...box.context, check: true })).ok).toBe(true);
  rmSync(join(box.project, "app/AGENTS.md"));
  await sync(box.context);
  expect(box.exists("app/CLAUDE.md")).toBe(false);
});

it("an ignored AGENTS.md is rendered only to files that are ignored too", async () => {
  const box = repository({ ".gitignore": "AGENTS.md\nCLAUDE.md\n", "AGENTS.md": PRIVATE });
  const { ok, targets } = await sync({ ...box.context, hosts: ["claude", "gemini"] });
  expect([ok, targets.map(({ action }) => action)]).toEqual([false, ["written", "skipped"]]);
});

it("the backup of an ignored file, or of an edited copy of an own skill, is its owner's alone and is named", () => {
  const box = repository({
    ...{ ".gitignore": "CLAUDE.md\n", "dotpack.yaml": "hosts: [claude]\nsync:\n  resources: ai\n" },
    ...{ "AGENTS.md": "A\n", "CLAUDE.md": PRIVATE, "ai/skills/s/SKILL.md": markdown("s") },
  });
  const backupsIn = ({ stdout }) =>
    [...new Set(stdout.match(/[^\s:]*backups\S*\.md/g))].map((path) => path.replace(/^~/, box.home));
  const [adopted] = backupsIn(box.run(["sync", "--adopt", "CLAUDE.md", "--force"]));
  expect([box.read(adopted), statSync(adopted).mode & 0o077]).toEqual([PRIVATE, 0]);
  append(box, ".claude/skills/s/SKILL.md", "An edit.\n");
  expect(backupsIn(box.run(["sync", "--force"])).map(box.read)).toEqual([expect.stringContaining("An edit.")]);
});

it("init keeps a rule's private import as an import, which holds from the root", async () => {
  const box = repository({ ".gitignore": IGNORED, ".claude/rules/r.md": "@../../r.mine.md\n", "r.mine.md": PRIVATE });
  const { toAdopt } = await init(box.context);
  expect([box.read("AGENTS.md"), (await sync({ ...box.context, adopt: toAdopt })).ok]).toEqual([
    expect.stringContaining("\n@r.mine.md\n"),
    true,
  ]);
});

it("init leaves an ignored memory out, and makes no target of it", async () => {
  const box = repository({ ".gitignore": "CLAUDE.md\n", "CLAUDE.md": PRIVATE, "GEMINI.md": `${SHARED}\n` });
  const { toAdopt } = await init(box.context);
  expect([box.read("AGENTS.md"), toAdopt]).toEqual([`${SHARED}\n`, ["GEMINI.md"]]);
  expect(box.read("dotpack.yaml")).not.toContain("CLAUDE.md");
});
