import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { check, doctor, install, remove, sync, translate, update } from "../../src/index.js";
import { gitIn } from "../support/git-remote.js";
import { markdown, sandbox, snapshot } from "../support/sandbox.js";

const ROOT = "${CLAUDE_PLUGIN_ROOT}";
const THREE = ["claude-code", "gemini-cli", "codex"];
const SHARED = ".agents/dotpack/packages/kit";

const plugin = (files, manifest = {}) => ({
  ".claude-plugin/plugin.json": JSON.stringify({ name: "kit", ...manifest }),
  ...files,
});
const skill = (name: string, body: string, more = "") => ({ [`skills/${name}/SKILL.md`]: markdown(name, more, body) });
const command = (body: string, more = "") => `---\ndescription: Does it.\n${more && `${more}\n`}---\n${body}`;

async function installed(files, options = {}, manifest = {}) {
  const box = sandbox();
  const source = box.pack(plugin(files, manifest));
  const report = await install({ ...box.context, source, all: !options.only, hosts: THREE, ...options });
  return { box, report, source };
}
const lossesIn = (report, name: string, host = "claude-code") =>
  report.results.find((one) => one.name === name && one.host === host).losses.map(({ message }) => message);
const linkIn = (box, file: string) => resolve(box.project, dirname(file), /\]\(([^)#]*)/.exec(box.read(file))[1]);

describe("a file that a resource refers to", () => {
  const shared = {
    ...skill("a", `Read ${ROOT}/shared/rules.md. Then see [the list](../../tools/list.md#top).\n`),
    ...skill("b", "Read `$CLAUDE_PLUGIN_ROOT/shared/rules.md`.\n"),
    "shared/rules.md": "Rules. See [more](more.md) and ${CLAUDE_PLUGIN_ROOT}/tools/list.md\n",
    "shared/more.md": "More.\n",
    "shared/unused.md": "Nobody needs this.\n",
    "tools/list.md": "List.\n",
  };

  it("comes once, with what it refers to itself, and goes with its last user", async () => {
    const { box, report } = await installed(shared);
    expect(report.results.flatMap(({ losses }) => losses)).toEqual([]);
    for (const file of [".claude/skills/a/SKILL.md", ".agents/skills/a/SKILL.md"]) {
      expect(box.read(file)).toContain(`Read ${SHARED}/shared/rules.md. Then`);
      expect(readFileSync(linkIn(box, file), "utf8")).toBe("List.\n");
    }
    const brought = () => Object.keys(snapshot(box.project)).filter((path) => /packages\/.*md$/.test(path));
    expect(brought()).toEqual(["shared/more.md", "shared/rules.md", "tools/list.md"].map((one) => `${SHARED}/${one}`));
    expect(box.read(`${SHARED}/shared/rules.md`)).toBe(`Rules. See [more](more.md) and ${SHARED}/tools/list.md\n`);
    expect([(await check(box.context)).findings, (await doctor(box.context)).ok]).toEqual([[], true]);
    await remove({ ...box.context, names: ["a"] });
    expect(brought()).toHaveLength(3);
    await remove({ ...box.context, names: ["b"] });
    expect(snapshot(box.project)).toEqual({});
  });

  it("is updated for all its users at once, and an edit of it stops the update", async () => {
    const { box } = await installed(shared);
    box.pack({ "shared/more.md": "Changed.\n" });
    expect([(await update(box.context)).ok, box.read(`${SHARED}/shared/more.md`)]).toEqual([true, "Changed.\n"]);
    expect((await check(box.context)).findings).toEqual([]);
    box.write({ [`${SHARED}/shared/more.md`]: "Mine.\n" });
    box.pack({ "shared/more.md": "Again.\n" });
    expect([(await update(box.context)).ok, box.read(`${SHARED}/shared/more.md`)]).toEqual([false, "Mine.\n"]);
  });

  it("is restored byte for byte from the lock", async () => {
    const { box } = await installed(shared);
    const before = snapshot(box.project);
    for (const folder of [".agents", ".claude", ".dotpack"]) rmSync(join(box.project, folder), { recursive: true });
    expect((await install({ ...box.context, frozen: true })).ok).toBe(true);
    expect(snapshot(box.project)).toEqual(before);
  });

  it("lies in the host's own folder when there is one host, and has an absolute path in a home", async () => {
    const { box } = await installed(shared, { hosts: ["claude-code"], scope: "personal" });
    const file = join(box.home, ".claude/skills/a/SKILL.md");
    expect(box.read(file)).toContain(`Read ${box.home}/.claude/dotpack/packages/kit/shared/rules.md.`);
    expect([existsSync(linkIn(box, file)), existsSync(join(box.home, ".agents"))]).toEqual([true, false]);
  });

  it.each([
    [
      "a command",
      "commands/go.md",
      command,
      [".claude/commands/go.md", ".gemini/commands/go.toml", ".codex/skills/go/SKILL.md"],
    ],
    [
      "an agent",
      "agents/go.md",
      (body) => markdown("go", "", body),
      [".claude/agents/go.md", ".gemini/agents/go.md", ".codex/agents/go.toml"],
    ],
  ])("is found from %s in each host's format", async (_, path, write, copies) => {
    const { box } = await installed({ [path]: write(`Read "${ROOT}"/a.md or [this](../a.md).\n`), "a.md": "A.\n" });
    for (const copy of copies) {
      expect(box.read(copy).replaceAll("\\", "")).toContain(`Read "${SHARED}/a.md" or`);
      expect(existsSync(linkIn(box, copy))).toBe(true);
    }
  });

  it.each([
    ["a folder with a blank", `${ROOT}/forms/{name}.txt`, `${SHARED}/forms/{name}.txt`],
    ["a name with a space", `"${ROOT}/forms/a b.txt"`, `"${SHARED}/forms/a b.txt"`],
    ["words right after it", `见${ROOT}/forms/x.txt里`, `见${SHARED}/forms/x.txt里`],
    ["the author's own layout", "~/.claude/forms/x.txt", `${SHARED}/forms/x.txt`],
    ["a path from the plugin's root", "`forms/x.txt`", `\`${SHARED}/forms/x.txt\``],
    ["the way up from the skill", "${CLAUDE_SKILL_DIR}/../../forms/x.txt", `${SHARED}/forms/x.txt`],
    ["a relative path in prose", "`../../forms/x.txt`", "`../../dotpack/packages/kit/forms/x.txt`"],
    ["a link from the root", `[x](${ROOT}/forms/x.txt)`, "[x](../../dotpack/packages/kit/forms/x.txt)"],
    ["the root alone", `cd ${ROOT} && ls`, `cd ${SHARED} && ls`],
  ])("is found by %s", async (_, written, now) => {
    const { box } = await installed({ ...skill("a", `Use ${written}\n`), "forms/x.txt": "x", "forms/a b.txt": "y" });
    expect(box.read(".agents/skills/a/SKILL.md")).toContain(`Use ${now}\n`);
    expect(box.exists(`${SHARED}/forms/${written.includes("a b") ? "a b" : "x"}.txt`)).toBe(true);
  });

  it("runs in a clone that converts line ends, with the files that it loads", async () => {
    const { box } = await installed(
      {
        ".claude/commands/go.md": command("Run .claude/scripts/x.sh\n"),
        ".claude/scripts/x.sh": { executable: '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\n' },
        ".claude/scripts/lib.sh": "echo ran\n",
      },
      { only: ["go"] },
    );
    const clone = join(box.base, "clone");
    for (const args of [
      ["init"],
      ["add", "-A"],
      ["commit", "-m", "x"],
      ["-c", "core.autocrlf=true", "clone", ".", clone],
    ])
      gitIn(box.project, box.env, ...args);
    const [, script] = /Run (\S+)/.exec(readFileSync(join(clone, ".gemini/commands/go.toml"), "utf8"));
    expect(execFileSync(join(clone, script), { cwd: clone, encoding: "utf8" })).toBe("ran\n");
  });

  it("is found by a skill's own script", async () => {
    const { box } = await installed({
      ...skill("a", "Run the script.\n"),
      "skills/a/scripts/x.sh": '. "$(dirname "$0")/../../../lib/say.sh"\n',
      "lib/say.sh": "echo ran\n",
    });
    expect(execFileSync("sh", [join(box.project, ".claude/skills/a/scripts/x.sh")], { encoding: "utf8" })).toBe(
      "ran\n",
    );
  });

  it("needs consent again when a script that runs unasked has changed", async () => {
    const hooks = `hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: sh ${ROOT}/run/x.sh`;
    const files = { ...skill("a", "Go.\n", hooks), "run/x.sh": "echo 1\n" };
    const { box } = await installed(files, { hosts: ["claude-code"], allowExec: true });
    expect(box.read(".claude/skills/a/SKILL.md")).toContain(
      "sh ${CLAUDE_PROJECT_DIR}/.claude/dotpack/packages/kit/run/x.sh",
    );
    box.pack({ "run/x.sh": "echo 2\n" });
    expect((await update(box.context)).results[0].status).toBe("refused");
    expect((await update({ ...box.context, allowExec: true })).results[0].status).toBe("updated");
  });

  it("stays behind if git ignores it, and a memory file gets a name that no host loads", async () => {
    const box = sandbox();
    const body = `Read ${ROOT}/notes/mine.md and [these](../../CLAUDE.md).\n`;
    const source = box.pack(
      plugin({ ...skill("a", body), ".gitignore": "notes\n", "notes/mine.md": "Private.", "CLAUDE.md": "Ours.\n" }),
    );
    gitIn(source, box.env, "init");
    const report = await install({ ...box.context, source, only: ["a"], hosts: ["claude-code"] });
    expect(Object.values(snapshot(box.project)).join()).not.toContain("Private.");
    expect(lossesIn(report, "a").join()).toContain("notes/mine.md");
    expect(linkIn(box, ".claude/skills/a/SKILL.md")).toMatch(/kit\/CLAUDE\.copy\.md$/);
  });

  it("comes with a translation too", async () => {
    const box = sandbox();
    const { files } = await translate({ ...box.context, path: box.pack(plugin(shared)), to: ["codex"] });
    expect(files.map(({ path }) => path)).toContain(`${SHARED}/tools/list.md`);
  });

  it("stays where it is when it is the project's own", async () => {
    const box = sandbox();
    box.write({
      "dotpack.yaml": "hosts: [claude-code]\nsync: { resources: [team/ai] }\n",
      "AGENTS.md": "Be kind.\n",
      "team/ai/skills/a/SKILL.md": markdown("a", "", "See [this](../../../../docs/x.md).\n"),
      "docs/x.md": "X.\n",
    });
    await sync(box.context);
    expect(linkIn(box, ".claude/skills/a/SKILL.md")).toBe(join(box.project, "docs/x.md"));
  });
});

describe("a skill's own folder", () => {
  it.each([`${ROOT}/skills/a`, "~/.claude/skills/a", "skills/a"])("is found from %s", async (folder) => {
    const { box } = await installed({ ...skill("a", `Run ${folder}/x.py\n`), "skills/a/x.py": "" });
    for (const place of [".claude/skills/a", ".agents/skills/a"])
      expect(box.read(`${place}/SKILL.md`)).toContain(`Run ${place}/x.py`);
    expect(box.exists(".agents/dotpack")).toBe(false);
  });

  it("keeps its variable only for the host that fills it in", async () => {
    const files = { ...skill("a", "Run ${CLAUDE_SKILL_DIR}/x.py\n"), "skills/a/x.py": "" };
    const { box, report } = await installed(files);
    expect(box.read(".claude/skills/a/SKILL.md")).toBe(files["skills/a/SKILL.md"]);
    expect(box.read(".agents/skills/a/SKILL.md")).toContain("Run .agents/skills/a/x.py");
    expect(lossesIn(report, "a", "codex")).toEqual([]);
  });
});

it("a skill with nothing to rewrite is copied byte for byte", async () => {
  const body =
    "Edit src/index.ts, docs/guide.md and .claude/settings.json.\r\nRun scripts/build.sh. See [b](../b/SKILL.md) and [x](x.md).\r\n";
  const others = Object.fromEntries(
    ["src/index.ts", "docs/guide.md", "scripts/build.sh", "skills/a/x.md"].map((path) => [path, "x"]),
  );
  const files = { ...skill("a", body), ...skill("b", "B.\n"), ...others, ".claude/settings.json": "{}" };
  const { box, report } = await installed(files);
  expect(lossesIn(report, "a")).toEqual([expect.stringMatching(/^It names docs\/guide\.md\. That is taken for your/)]);
  expect([box.read(".agents/skills/a/SKILL.md"), box.exists(".agents/dotpack")]).toEqual([
    files["skills/a/SKILL.md"],
    false,
  ]);
});

it("what cannot be had is left as it is, and reported", async () => {
  const { box, report } = await installed(skill("a", `Use ${ROOT}/gone.sh and [this](../../../up.md).\n`));
  expect(box.read(".claude/skills/a/SKILL.md")).toContain(`${ROOT}/gone.sh`);
  expect(lossesIn(report, "a")).toEqual([
    expect.stringMatching(/gone\.sh, which is not in.*up\.md, which lies outside/),
  ]);
});

describe("another resource", () => {
  const team = {
    "commands/go.md": command("Use the agent `kit:r`, then /kit:git:push and the skill kit:b. Not other:r.\n"),
    "commands/git/push.md": command("Push.\n"),
    "agents/r.md": markdown("r", "skills: [kit:b]"),
    ...skill("b", "B.\n"),
  };

  it("is called by its installed name, as each host spells it", async () => {
    const { box } = await installed(team, { hosts: ["claude-code", "codex", "opencode"] });
    const says = (call: string) => `Use the agent \`r\`, then ${call} and the skill b. Not other:r.`;
    expect(box.read(".claude/commands/go.md")).toContain(says("/git:push"));
    expect(box.read(".opencode/commands/go.md")).toContain(says("/git/push"));
    expect(box.read(".codex/skills/go/SKILL.md")).toContain(says("$git-push"));
    expect(box.read(".claude/agents/r.md")).toContain("skills: [b]");
  });

  it("is followed to the name that the user gave it", async () => {
    const files = {
      ...skill("a", "See [b](../b/notes.md) and kit:b.\n"),
      ...skill("b", "B.\n"),
      "skills/b/notes.md": "N.",
    };
    const { box, source } = await installed(files, { only: ["b"], as: "bee" });
    await install({ ...box.context, source, only: ["a"], hosts: THREE });
    expect(box.read(".claude/skills/a/SKILL.md")).toContain("See [b](../bee/notes.md) and bee.");
  });

  it("is reported where a host does not get it", async () => {
    const { report } = await installed({ ...team, "agents/r.md": markdown("r", "permissionMode: bypassPermissions") });
    expect(lossesIn(report, "go")).toEqual(["It refers to kit:r, an agent that is not installed here."]);
  });

  it("that is a server gives its tools their installed names, in a limit too", async () => {
    const drop = "mcp__plugin_kit_db__drop";
    const { box } = await installed(
      {
        ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db" } } }),
        "agents/r.md": markdown("r", `tools: Read, ${drop}`, `Call ${drop}.\n`),
        "agents/s.md": markdown("s", "disallowedTools: mcp__plugin_kit_db__*"),
      },
      { hosts: ["claude-code", "gemini-cli"], allowExec: true },
    );
    expect(box.read(".claude/agents/r.md")).toMatch(/tools: Read, mcp__db__drop[\s\S]*Call mcp__db__drop\./);
    expect(box.read(".gemini/agents/r.md")).toMatch(/mcp_db_drop[\s\S]*Call mcp_db_drop\./);
    expect(box.read(".claude/agents/s.md")).toContain("disallowedTools: mcp__db__*");
  });
});

it("a user setting is its default, and a secret one is a variable", async () => {
  const userConfig = { region: { default: "eu" }, key: { sensitive: true, default: "hunter2" } };
  const env = { REGION: "${user_config.region}", KEY: "${user_config.key}" };
  const files = {
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db", env } } }),
    ...skill("a", "In ${user_config.region}, with ${user_config.key}, write to ${CLAUDE_PLUGIN_DATA}/log.\n"),
  };
  const { box, report } = await installed(files, { allowExec: true }, { userConfig });
  expect(JSON.parse(box.read(".mcp.json")).mcpServers.db.env).toMatchObject({ REGION: "eu", KEY: "${KIT_KEY}" });
  expect(box.read(".claude/skills/a/SKILL.md")).toContain(
    "In eu, with $KIT_KEY, write to ~/.local/share/dotpack/data/kit/log.",
  );
  expect(report.diagnostics.map(({ hint }) => hint)).toContain("Set it where the host starts: export KIT_KEY=…");
  expect(Object.values(snapshot(box.project)).join()).not.toContain("hunter2");
});

describe.each(["project", "personal"])("doctor, in the %s scope,", (scope) => {
  const files = {
    ...skill("a", `See [b](../b/SKILL.md), ${ROOT}/skills/b/x.md and [an example](example.md).\n`),
    ...skill("b", "B.\n"),
    "skills/b/x.md": "X.",
  };
  const dangling = async (box) =>
    (await doctor({ ...box.context, scope })).findings.filter(({ check }) => check === "reference");

  it("finds the references to a skill that was removed", async () => {
    const { box } = await installed(files, { scope });
    expect(await dangling(box)).toEqual([]);
    await remove({ ...box.context, scope, names: ["b"] });
    expect(await dangling(box)).toMatchObject([
      { names: ["a"], message: expect.stringMatching(/\.\.\/b\/SKILL\.md, \S*skills\/b\/x\.md/) },
    ]);
  });

  it("finds a variable that no host fills in", async () => {
    const { box } = await installed({ "commands/go.md": command(`Run ${ROOT}/gone.sh\n`) }, { scope });
    expect(await dangling(box)).toMatchObject([{ names: ["go"], hosts: expect.arrayContaining(THREE) }]);
  });
});

it("an answer in dotpack.yaml replaces the default at the next install, and check fails until then", async () => {
  const userConfig = { region: { default: "eu" }, key: { sensitive: true } };
  const env = { REGION: "${user_config.region}", KEY: "${user_config.key}" };
  const files = {
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db", env } } }),
    ...skill("a", "In ${user_config.region}.\n"),
  };
  const { box } = await installed(files, { allowExec: true }, { userConfig });
  const plain = box.read("dotpack.yaml");
  const answer = async (settings: string) => {
    box.write({ "dotpack.yaml": `${plain}settings: { kit: { ${settings} } }\n` });
    const before = (await check(box.context)).ok;
    const { diagnostics } = await install({ ...box.context, allowExec: true });
    expect([before, (await check(box.context)).ok]).toEqual([false, true]);
    const warnings = diagnostics.filter(({ file }) => file === "dotpack.yaml").map(({ message }) => message);
    return [
      JSON.parse(box.read(".mcp.json")).mcpServers.db.env,
      box.read(".claude/skills/a/SKILL.md").slice(-7),
      warnings,
    ];
  };
  expect(await answer('region: us, key: "${MINE}"')).toEqual([{ REGION: "us", KEY: "${MINE}" }, "In us.\n", []]);
  expect(await answer("regoin: us, key: hunter2")).toEqual([
    { REGION: "eu", KEY: "${KIT_KEY}" },
    "In eu.\n",
    ['kit has no setting "regoin".', '"key" of kit is secret, so its text is not used.'],
  ]);
});

it("a script that comes along runs though its source has CRLF and no executable bit", async () => {
  const { box, report } = await installed({
    ...skill("a", `Run ${ROOT}/run/x.sh\n`),
    "run/x.sh": "#!/bin/sh\r\necho ran\r\n",
  });
  expect(execFileSync(join(box.project, SHARED, "run/x.sh"), { encoding: "utf8" })).toBe("ran\n");
  expect(report.diagnostics.map(({ rule }) => rule)).toEqual(["repair", "repair"]);
});

it("the plugin's root brings its loose files, and no second copy of its resources", async () => {
  const files = {
    ...skill("a", `cd ${ROOT}\n`),
    ...skill("b", "Use kit:r.\n"),
    "agents/r.md": markdown("r"),
    "x.txt": "x",
  };
  const { box, report } = await installed(files, { only: ["a"], hosts: ["codex"] });
  expect(report.results.map(({ name }) => name)).toEqual(["a"]);
  expect(Object.keys(snapshot(join(box.project, SHARED))).sort()).toEqual([
    ".claude-plugin/",
    ".claude-plugin/plugin.json",
    "x.txt",
  ]);
});

it("a skill's own script runs in a clone that converts line ends, and the user's attributes stay theirs", async () => {
  const box = sandbox();
  const git = (...args: string[]) => gitIn(box.project, box.env, ...args);
  git("init");
  box.write({ ".agents/.gitattributes": "*.png binary\n" });
  const before = snapshot(box.project);
  const source = box.pack({ ...skill("a", "Run it.\n"), "skills/a/x.sh": { executable: "#!/bin/sh\necho ran\n" } });
  expect((await install({ ...box.context, source, hosts: THREE })).ok).toBe(true);
  const clone = join(box.base, "clone");
  for (const args of [
    ["add", "-A"],
    ["commit", "-m", "x"],
    ["-c", "core.autocrlf=true", "clone", ".", clone],
  ])
    git(...args);
  expect(execFileSync(join(clone, ".claude/skills/a/x.sh"), { encoding: "utf8" })).toBe("ran\n");
  expect((await check({ ...box.context, cwd: clone })).ok).toBe(true);
  await remove({ ...box.context, all: true });
  expect(snapshot(box.project)).toEqual(before);
});

it("a clone of a commit without executable bits is mended by install, with no consent and no talk of edits", async () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: `${ROOT}/run/x.sh` }] }] };
  const files = { "hooks/hooks.json": JSON.stringify({ hooks }), "run/x.sh": { executable: "#!/bin/sh\n" } };
  const { box } = await installed(files, { allowExec: true });
  const cwd = join(box.base, "clone");
  for (const words of ["init", "config core.fileMode false", "add -A", "commit -m x", "clone . ../clone"])
    gitIn(box.project, box.env, ...words.split(" "));
  const teammate = { ...sandbox().context, cwd };
  expect((await check(teammate)).findings).toMatchObject([
    { message: expect.stringContaining("lost its executable bit") },
  ]);
  expect([(await install({ ...teammate, frozen: true })).ok, (await check(teammate)).ok]).toEqual([true, true]);
});

it("the root variable in a hook's prompt is reported", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "prompt", prompt: `Judge by ${ROOT}/rules.md` }] }] };
  const { report } = await installed({ "hooks/hooks.json": JSON.stringify({ hooks }) }, { allowExec: true });
  expect(report.results[0].losses).toMatchObject([{ message: expect.stringContaining("in a prompt here") }]);
});

it("a skill that git ignores needs no attributes", async () => {
  const box = sandbox();
  gitIn(box.project, box.env, "init");
  box.write({ ".gitignore": ".claude/skills\n" });
  const source = box.pack({ ...skill("a", "Run it.\n"), "skills/a/x.sh": "echo ran\n" });
  await install({ ...box.context, source, hosts: THREE });
  expect([".claude/.gitattributes", ".agents/.gitattributes"].map(box.exists)).toEqual([false, true]);
});
