import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { convert, DotpackError, init, install, sync } from "../../src/index.js";
import { markdown, openSandbox, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const PRIVATE = "only-mine";
const SHARED = "Use pnpm.";
const HOSTS = ["claude", "gemini", "codex", "opencode", "copilot", "cursor"];
const IGNORED = ".env\nnotes/\n*.mine.md\n.claude/rules/mine.md\n";

/** Each plants private text, and says how a shared file imports it, if one does. */
const PLANTS: Record<string, { files: object; line?: string; ignores?: string }> = {
  "an ignored file": { files: { ".env": PRIVATE }, line: "Keys are in @.env here" },
  "an ignored folder": { files: { "notes/a.md": PRIVATE }, line: "@notes/a.md" },
  "a nested import": {
    files: { "docs/a.md": "@b.md", "docs/b.md": "@b.mine.md", "docs/b.mine.md": PRIVATE },
    line: "@docs/a.md",
  },
  "a link": { files: { "notes/l.md": PRIVATE, "l.md": { link: "notes/l.md" } }, line: "@l.md" },
  "a linked folder": { files: { "notes/f/a.md": PRIVATE, f: { link: "notes/f" } }, line: "@f/a.md" },
  "a personal file": { files: { "CLAUDE.local.md": PRIVATE }, line: "@CLAUDE.local.md", ignores: "CLAUDE.local.md" },
  "a file in the home": { files: { "../home/.claude/my.md": PRIVATE }, line: "@~/.claude/my.md" },
  "git's own folder": { files: { ".git/mine": PRIVATE }, line: "@.git/mine" },
  "an ignored rule": { files: { ".claude/rules/mine.md": PRIVATE } },
  "a rule's import": { files: { ".claude/rules/r.md": "@../../r.mine.md", "r.mine.md": PRIVATE } },
  "a linked rule": { files: { ".claude/rules/l.md": { link: "../../notes/r.md" }, "notes/r.md": PRIVATE } },
  "an ignored memory": { files: { "GEMINI.md": PRIVATE }, ignores: "/GEMINI.md" },
  "a nested memory": { files: { "notes/AGENTS.md": PRIVATE, "notes/CLAUDE.md": PRIVATE } },
  "an ignored nested source": { files: { "app/AGENTS.md": PRIVATE }, ignores: "app/AGENTS.md" },
  "a linked nested source": { files: { "lib/AGENTS.md": { link: "../s.mine.md" }, "s.mine.md": PRIVATE } },
  "a file in an own skill": { files: { "ai/skills/s/.env": PRIVATE, "ai/skills/s/a.mine.md": PRIVATE } },
  "an own memory's import": { files: { "ai/CLAUDE.md": "Ours. @x.mine.md", "ai/x.mine.md": PRIVATE } },
  "an ignored own agent": { files: { "ai/agents/a.mine.md": markdown("a", "", PRIVATE) } },
};

type Box = ReturnType<typeof openSandbox>;
const git = (box: Box, ...args: string[]) =>
  String(execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "pipe" }));
const append = (box: Box, path: string, text: string) =>
  box.exists(path) && box.write({ [path]: box.read(path) + text });

const COMMANDS: Record<string, (box: Box) => Promise<unknown>> = {
  sync: (box) => sync(box.context),
  "sync --adopt": (box) => sync({ ...box.context, adopt: ["CLAUDE.md", "GEMINI.md"] }),
  "sync --force": async (box) => {
    // What a person adds to a file that git ignores is theirs too.
    if (git(box, "ls-files", "-oi", "--exclude-standard", "GEMINI.md")) append(box, "GEMINI.md", `\n${PRIVATE}\n`);
    return sync({ ...box.context, force: true });
  },
  "sync --reverse": async (box) => {
    await sync(box.context);
    append(box, ".github/copilot-instructions.md", "\nAn edit.\n");
    return sync({ ...box.context, reverse: ".github/copilot-instructions.md" });
  },
  install: (box) => install({ ...box.context, source: ".", all: true, hosts: HOSTS, allowLossy: true }),
  convert: (box) => convert({ ...box.context, from: "claude", to: ["gemini", "codex", "copilot"], allowLossy: true }),
  "convert to ir": (box) => convert({ ...box.context, from: "claude", to: "ir" }),
};

/** The files that `git add` would take, with their text. A link gives only its name. */
function taken(box: Box): [path: string, text: string][] {
  return git(box, "ls-files", "-z", "--others", "--exclude-standard")
    .split("\0")
    .filter((path) => path && lstatSync(join(box.project, path)).isFile())
    .map((path) => [path, readFileSync(join(box.project, path), "utf8")]);
}

it("no private text reaches a file that git would take, whatever is run", async () => {
  let copied = 0;
  const property = fc.asyncProperty(
    fc.subarray(Object.keys(PLANTS), { minLength: 6 }),
    fc.boolean(),
    fc.array(fc.constantFrom(...Object.keys(COMMANDS)), { minLength: 2, maxLength: 3 }),
    async (names, startsWithInit, commands) => {
      const box = openSandbox();
      try {
        git(box, "init");
        const plants = names.map((name) => PLANTS[name]);
        const text = [SHARED, ...plants.flatMap(({ line }) => line ?? [])].join("\n\n");
        box.write({ ".gitignore": [IGNORED, ...plants.map(({ ignores }) => ignores)].join("\n") });
        box.write({ "CLAUDE.md": text, "ai/skills/s/SKILL.md": markdown("s") });
        for (const { files } of plants) writeTree(box.project, files);
        if (startsWithInit) await init({ ...box.context, hosts: HOSTS });
        else box.write({ "AGENTS.md": text });
        box.write({ "dotpack.yaml": `hosts: [${HOSTS}]\nsync:\n  resources: ai\n` });
        for (const command of commands) {
          // A refusal is a right answer, and a crash is none.
          await COMMANDS[command](box).catch((error) => expect(error).toBeInstanceOf(DotpackError));
          expect(taken(box).flatMap(([path, own]) => (own.includes(PRIVATE) ? path : []))).toEqual([]);
        }
        // The commands did their work: the shared text is in more than the two files that it began in.
        if (Object.values(snapshot(box.project)).filter((own) => own.includes(SHARED)).length > 2) copied++;
      } finally {
        box.dispose();
      }
    },
  );
  const numRuns = Number(process.env.DOTPACK_RUNS ?? 10);
  await fc.assert(property, { seed: 12, numRuns, endOnFailure: true });
  expect(copied).toBeGreaterThan(numRuns * 0.8);
}, 600_000);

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
  const [adopted] = backupsIn(box.run(["sync", "--adopt", "CLAUDE.md"]));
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
