import * as fs from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { check, init, install, sync, update } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { sandbox, snapshot, writeTree } from "../support/sandbox.js";
import { LINES, skill } from "../support/team.js";

const HOOK = {
  "hooks/hooks.json": JSON.stringify({
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/guard.sh" }] }] },
  }),
  "guard.sh": { executable: "#!/bin/sh\nexit 2\n" },
};
const SETTINGS = ".claude/settings.json";

/** Two homes at different paths. `share` gives the second what git would bring it from the first one's dotfiles. */
function machines(files: object = HOOK) {
  const box = sandbox();
  const { url } = gitRemote(box, files);
  const [a, b] = ["a", "b"].map((name) => {
    const home = writeTree(join(box.base, name), { ".claude": null, ".codex": null });
    const read = (path: string) => fs.readFileSync(join(home, path), "utf8");
    return { home, read, options: { ...box.context, home, env: { ...box.env, HOME: home }, global: true } };
  });
  const shared = (home: string) =>
    Object.fromEntries(
      Object.entries(snapshot(join(home, ".dotpack"))).filter(
        ([path]) => !/^(record|cache|consents|backups)|\/$/.test(path),
      ),
    );
  const share = () =>
    fs.cpSync(join(a.home, ".dotpack"), join(b.home, ".dotpack"), {
      recursive: true,
      filter: (path) => !/record|cache|consents/.test(path),
    });
  return { box, a, b, url, share, shared };
}

it.each([
  ["its record is gone", (_, b) => fs.rmSync(join(b.home, ".dotpack/record"), { recursive: true })],
  [
    "it has the other's config",
    (a, b) => {
      fs.rmSync(join(b.home, ".dotpack/record"), { recursive: true });
      fs.cpSync(join(a.home, SETTINGS), join(b.home, SETTINGS));
    },
  ],
])("a second machine gets one hook that names its own home, when %s", async (_, disturb) => {
  const { a, b, url, share, shared } = machines();
  await install({ ...a.options, source: url, allowExec: true });
  share();
  await install({ ...b.options, allowExec: true });
  const own = b.read(SETTINGS);
  expect([own.includes(b.home), shared(b.home)]).toEqual([true, shared(a.home)]);
  for (const force of [false, true]) {
    disturb(a, b);
    expect((await check(b.options)).findings.filter(({ severity }) => severity === "error")).toMatchObject([
      { check: "stale" },
    ]);
    expect([(await install({ ...b.options, allowExec: true, force })).ok, b.read(SETTINGS)]).toEqual([true, own]);
    expect([(await check(b.options)).ok, shared(b.home)]).toEqual([true, shared(a.home)]);
  }
});

it("what one machine keeps in a host's own place is no business of the other's", async () => {
  const { a, b, share, shared } = machines();
  writeTree(a.home, skill("mine", LINES, ".claude/skills"));
  await init(a.options);
  await sync(a.options);
  expect([a.read(".agents/skills/mine/SKILL.md"), (await check(a.options)).ok]).toEqual([
    expect.stringContaining(LINES),
    true,
  ]);
  expect((await init({ ...a.options, dryRun: true })).resources).toMatchObject([{ lacking: [] }]);
  writeTree(b.home, skill("mine", LINES, ".agents/skills"));
  share();
  await install(b.options);
  expect([b.read(".agents/skills/mine/SKILL.md"), shared(b.home)]).toEqual([
    expect.stringContaining(LINES),
    shared(a.home),
  ]);
  fs.rmSync(join(a.home, ".claude/skills/mine"), { recursive: true });
  await sync(a.options);
  expect(fs.existsSync(join(a.home, ".agents/skills/mine"))).toBe(false);
});

it("sync leaves the lock as it is on the second machine", async () => {
  const { a, b, share, shared } = machines();
  writeTree(join(a.home, ".dotpack/ai"), HOOK);
  writeTree(a.home, { ".dotpack/dotpack.yaml": "hosts: [claude-code]\nsync:\n  resources: ai\n" });
  await sync({ ...a.options, allowExec: true });
  share();
  for (const run of [install, sync]) expect((await run({ ...b.options, allowExec: true })).ok).toBe(true);
  expect([b.read(SETTINGS).includes(b.home), shared(b.home)]).toEqual([true, shared(a.home)]);
});

it("a patch lies beside a lock that is a link into the dotfiles", async () => {
  const { box, a, url } = machines(skill("a"));
  await install({ ...a.options, source: url });
  const lock = join(a.home, ".dotpack/dotpack.lock");
  fs.renameSync(lock, join(box.source, "dotpack.lock"));
  fs.symlinkSync(join(box.source, "dotpack.lock"), lock);
  fs.appendFileSync(join(a.home, ".claude/skills/a/SKILL.md"), "Mine.\n");
  await update({ ...a.options, merge: true });
  expect([Object.keys(snapshot(box.source)), (await check(a.options)).ok]).toEqual([
    ["dotpack.lock", "patches/", "patches/skill-a.patch"],
    true,
  ]);
});
