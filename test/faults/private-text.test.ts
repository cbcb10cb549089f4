import fc from "fast-check";
import { expect, it } from "vitest";
import { convert, DotpackError, init, install, KINDS, sync } from "../../src/index.js";
import { append, type Box, git, IGNORED, PRIVATE, SHARED, taken } from "../support/private-text.js";
import { markdown, openSandbox, snapshot, writeTree } from "../support/sandbox.js";

const HOSTS = ["claude", "gemini", "codex", "opencode", "copilot", "cursor"];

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
  "a file that an own skill refers to": {
    files: {
      "ai/skills/r/SKILL.md": markdown("r", "", "See [this](../../more/a.mine.md) and ${CLAUDE_PLUGIN_ROOT}/more/.\n"),
      "ai/more/a.mine.md": PRIVATE,
    },
  },
  "an own memory's import": { files: { "ai/CLAUDE.md": "Ours. @x.mine.md", "ai/x.mine.md": PRIVATE } },
  "an ignored own agent": { files: { "ai/agents/a.mine.md": markdown("a", "", PRIVATE) } },
};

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
    append(box, "GEMINI.md", "\nAn edit.\n");
    return sync({ ...box.context, reverse: "GEMINI.md" });
  },
  install: (box) =>
    install({ ...box.context, source: ".", all: true, kinds: [...KINDS], hosts: HOSTS, allowLossy: true }),
  convert: (box) => convert({ ...box.context, from: "claude", to: ["gemini", "codex", "copilot"], allowLossy: true }),
  "convert to ir": (box) => convert({ ...box.context, from: "claude", to: "ir" }),
};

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
        // The commands did their work: the shared text is imported, or in more than the two files that it began in.
        const all = Object.values(snapshot(box.project));
        if (all.filter((own) => own.includes(SHARED) || own.includes("dotpack:sync")).length > 2) copied++;
      } finally {
        box.dispose();
      }
    },
  );
  const numRuns = Number(process.env.DOTPACK_RUNS ?? 10);
  await fc.assert(property, { seed: 12, numRuns, endOnFailure: true });
  expect(copied).toBeGreaterThan(numRuns * 0.8);
}, 600_000);
