import { describe, expect, it } from "vitest";
import { markdown } from "../support/sandbox.js";
import { IGNORING, LINES, PACK, server, skill, team } from "../support/team.js";

const [A, OTHER] = [".claude/skills/a/SKILL.md", ".agents/skills/a/SKILL.md"];
const newer = (from: string, to: string) => skill("a", LINES.replace(from, to));
const merge = { merge: true, allowExec: true };

async function edited(own?) {
  const all = team(PACK, own);
  await all.lead.add("a");
  all.lead.edit(A, "one", "mine");
  return all;
}

describe("update --merge", () => {
  it("puts an edit into every copy, and a teammate gets it", async () => {
    const { lead, remote, clone } = await edited(IGNORING);
    lead.edit(".agents/skills/a/notes.md", "Notes", "Our notes");
    remote.commit(newer("five", "theirs"));
    expect((await lead.update(merge)).results).toMatchObject([{ status: "updated", isMerged: true }]);
    for (const path of [A, OTHER]) expect(lead.read(path)).toMatch(/mine\ntwo[\s\S]*theirs/);
    expect([lead.read(".claude/skills/a/notes.md"), await lead.errors()]).toEqual(["Our notes.\n", []]);
    const mate = clone();
    await mate.install({ frozen: true });
    expect(mate.snapshot()).toEqual(lead.snapshot());
    expect(remote.git("apply", "--check", `${lead.folder}/.dotpack/patches/skill-a.patch`)).toBe("");
  });

  it("keeps the patch through updates and installs, and drops it once the source has the edit", async () => {
    const { lead, remote } = await edited();
    lead.write({ ".claude/skills/a/ours.md": "Added.\n" });
    await lead.update(merge);
    expect([lead.read(".agents/skills/a/ours.md"), await lead.errors()]).toEqual(["Added.\n", []]);
    remote.commit(newer("five", "theirs"));
    expect([(await lead.update()).ok, (await lead.add("a")).ok, lead.read(OTHER)]).toEqual([
      true,
      true,
      expect.stringMatching(/mine[\s\S]*theirs/),
    ]);
    remote.commit({ ...newer("one", "mine"), "skills/a/ours.md": "Added.\n" });
    expect((await lead.update()).results).toMatchObject([
      { status: "refused", reason: expect.stringContaining("--merge") },
    ]);
    expect([(await lead.update(merge)).ok, lead.exists(".dotpack/patches"), await lead.errors()]).toEqual([
      true,
      false,
      [],
    ]);
  });

  it.each([
    ["the source changed the same line", ({ remote }) => remote.commit(newer("one", "theirs"))],
    ["another copy has another edit", ({ lead }) => lead.edit(OTHER, "one", "other")],
    [
      "the source deleted an edited file",
      ({ lead, remote }) =>
        lead.edit(".claude/skills/a/notes.md", "N", "My n") && remote.commit({}, ["skills/a/notes.md"]),
    ],
    ["a binary file was added", ({ lead }) => lead.write({ ".claude/skills/a/x.png": Buffer.from([0, 255]) })],
  ])("changes nothing when %s", async (_, change) => {
    const all = await edited();
    change(all);
    const before = all.lead.snapshot();
    expect((await all.lead.update(merge)).results).toMatchObject([
      { status: "refused", reason: expect.stringContaining("cannot be merged") },
    ]);
    expect(all.lead.snapshot()).toEqual(before);
  });

  it.each([
    ["ignored", IGNORING],
    ["committed", undefined],
  ])("takes no pulled upgrade for a part of the edit, with outputs %s", async (layout, own) => {
    const { lead, remote, clone } = team(PACK, own);
    await lead.add("a");
    const mate = clone();
    await mate.install();
    remote.commit(newer("five", "theirs"));
    await lead.update();
    lead.commit();
    if (layout === "ignored") mate.edit(A, "one", "mine");
    mate.git("pull");
    if (layout === "committed") mate.edit(A, "one", "mine");
    expect([(await mate.install()).ok, (await mate.update(merge)).ok]).toEqual([false, true]);
    expect(mate.read(".dotpack/patches/skill-a.patch").match(/^[-+]\w+/gm)).toEqual(["-one", "+mine"]);
  });

  it("keeps the patch of a resource that is renamed", async () => {
    const { lead } = await edited();
    await lead.update(merge);
    lead.edit("dotpack.yaml", "only: [a]", "only: [a]\n    as: z");
    await lead.install();
    expect([lead.read(".claude/skills/z/SKILL.md"), await lead.errors()]).toEqual([
      expect.stringContaining("mine"),
      [],
    ]);
  });

  it("records no secret", async () => {
    const { lead } = await edited(IGNORING);
    lead.edit(A, "three", `ghp_${"Zq83kLm20PxW7vNb45RtYu19CdEf62GhJk0A"}`);
    const before = lead.snapshot();
    await expect(lead.update(merge)).rejects.toMatchObject({ code: "private" });
    expect(lead.snapshot()).toEqual(before);
  });

  const hook = {
    hooks: {
      PreToolUse: [
        { matcher: "Bash", hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/stop.sh", timeout: 10 }] },
      ],
    },
  };
  const HOOK = {
    "x/hooks/hooks.json": JSON.stringify(hook, null, 2),
    "x/stop.sh": { executable: "#!/bin/sh\necho five\n" },
  };

  it.each([
    [
      "an agent as TOML",
      { "agents/x.md": markdown("x", "", LINES) },
      ".codex/agents/x.toml",
      "five",
      "five, mine",
      ".claude/agents/x.md",
    ],
    [
      "an agent's field",
      { "agents/x.md": markdown("x", "", LINES) },
      ".claude/agents/x.md",
      "help with",
      "mine",
      ".codex/agents/x.toml",
    ],
    [
      "a command as a skill",
      { "commands/x.md": `---\ndescription: X\n---\n${LINES}` },
      ".codex/skills/x/SKILL.md",
      "one",
      "mine",
      ".claude/commands/x.md",
    ],
    ["a memory's block", { "x/CLAUDE.md": LINES }, "AGENTS.md", "three", "mine", "AGENTS.md"],
    ["a server", server("x", { args: ["five"] }), ".codex/config.toml", "five", "mine", ".mcp.json"],
    [
      "a hook's timeout",
      HOOK,
      ".claude/settings.json",
      '"timeout": 10',
      '"timeout": 10, "statusMessage": "mine"',
      ".claude/settings.json",
    ],
    ["a hook's arguments", HOOK, ".claude/settings.json", "stop.sh", "stop.sh mine", /^\.codex.*settings$/],
    ["a hook's matcher", HOOK, ".claude/settings.json", '"Bash"', '"Bash|mine"', ".claude/settings.json"],
    ["a hook's script", HOOK, /^\.claude.*stop\.sh$/, "five", "mine", /^\.codex.*stop\.sh$/],
  ])("carries an edit of %s back", async (_, files, copy, from, to, other) => {
    const { lead } = team({ ...files, ...skill("a") });
    await lead.add("x", { allowExec: true });
    const find = (path) => Object.keys(lead.snapshot()).find((one) => one === path || path.test?.(one));
    lead.edit(find(copy), from, to);
    expect(await lead.update(merge)).toMatchObject({ ok: true });
    expect([lead.read(find(copy)), lead.read(find(other)), await lead.errors()]).toEqual([
      expect.stringContaining("mine"),
      expect.stringContaining("mine"),
      [],
    ]);
  });

  it.each([
    ["claude,codex", false],
    ["claude", true],
  ])("merges with a folder that has changed, for %s", async (hosts, isCommitted) => {
    const { lead } = team(PACK, skill("a", LINES, "own"));
    await lead.install({ source: "./own", hosts });
    if (isCommitted) lead.commit();
    lead.edit(A, "one", "mine");
    lead.edit("own/a/SKILL.md", "five", "theirs");
    expect([(await lead.update(merge)).ok, lead.read(A), await lead.errors()]).toEqual([
      true,
      expect.stringMatching(/mine[\s\S]*theirs/),
      [],
    ]);
    expect(lead.read("own/a/SKILL.md")).not.toContain("mine");
  });
});

it("install follows a patch that is edited, and drops one that is missing only by force", async () => {
  const { lead } = await edited();
  await lead.update(merge);
  lead.edit(".dotpack/patches/skill-a.patch", "+mine", "+ours");
  expect([await lead.errors(), (await lead.install()).ok, lead.read(OTHER)]).toEqual([
    ["lock"],
    true,
    expect.stringContaining("ours"),
  ]);
  lead.delete(".dotpack/patches");
  const before = lead.snapshot();
  for (const run of [lead.install, lead.update, () => lead.update(merge), () => lead.add("a")])
    expect([(await run()).ok, lead.snapshot()]).toEqual([false, before]);
  expect([await lead.errors(), (await lead.install({ force: true })).ok, lead.read(OTHER)]).toEqual([
    ["lock"],
    true,
    expect.stringContaining(LINES),
  ]);
});

it("a long dry run is a summary until --diff asks for more", async () => {
  const { box, lead, remote } = team();
  await lead.add("a");
  remote.commit(skill("a", "A new line.\n".repeat(500)));
  const lines = (...more) =>
    box
      .run(["update", "--dry-run", ...more])
      .stdout.trim()
      .split("\n");
  expect(lines()).toEqual([
    "Would update: 1 skill (a).",
    expect.stringMatching(/skill a +1 file +\+500 -5/),
    expect.stringContaining("--diff"),
  ]);
  expect(lines("--diff").length).toBeGreaterThan(500);
});
