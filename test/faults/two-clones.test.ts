// Two clones of one project, or two machines with one dotfiles repository, doing things at random.
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import * as dotpack from "../../src/index.js";
import { gitIn, gitRemote } from "../support/git-remote.js";
import { markdown, openSandbox, snapshot, writeTree } from "../support/sandbox.js";

const RUNS = Number(process.env.DOTPACK_MODEL_RUNS ?? 6);
const SEED = Number(process.env.DOTPACK_MODEL_SEED ?? 14);

/** Each resource's file in the source. The plugin `kit` is c and d. */
const FILES = {
  a: "skills/a/SKILL.md",
  b: "skills/b/SKILL.md",
  c: "kit/skills/c/SKILL.md",
  d: "kit/skills/d/SKILL.md",
  r: "agents/r.md",
  s: "s/.mcp.json",
  t: "t/.mcp.json",
};
const NAMES = Object.keys(FILES);
const HOSTS = ["claude-code", "codex"];
const SLOTS = 4;

/** Edits go into slots that lie apart from each other and from the version, so that most of them can be merged. */
const textOf = (name: string, version: number) =>
  FILES[name].endsWith(".json")
    ? JSON.stringify({ mcpServers: { [name]: { command: "server", args: [`version ${version}.`] } } }, null, 2)
    : markdown(
        name,
        "",
        `${Array.from({ length: SLOTS }, (_, at) => `slot ${at}\n\n-\n\n`).join("")}It is version ${version}.\n`,
      );

const copyOf = (name: string, host: string, isPersonal: boolean) => {
  const isClaude = host === "claude-code";
  if (name === "r") return isClaude ? ".claude/agents/r.md" : ".codex/agents/r.toml";
  if (FILES[name].endsWith(".json"))
    return isClaude ? (isPersonal ? ".claude.json" : ".mcp.json") : ".codex/config.toml";
  return `${isClaude ? ".claude" : ".agents"}/skills/${name}/SKILL.md`;
};

/** What the runs came across, so that a change which makes them miss the hard cases fails. */
const seen = new Map<string, number>();
const count = (what: string) => seen.set(what, (seen.get(what) ?? 0) + 1);

const editsIn = (texts: string[]) => new Set(texts.join().match(/EDIT\d+!/g));

class Team {
  readonly box = openSandbox();
  readonly versions = Object.fromEntries(NAMES.map((name) => [name, 0]));
  readonly remote = gitRemote(this.box, {
    ...Object.fromEntries(NAMES.map((name) => [FILES[name], textOf(name, 0)])),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/a/notes.md": "Notes.\n",
  });
  /** The edits that some patch has held. From then on they are the team's, and a pull may take them away. */
  readonly recorded = new Set<string>();
  readonly clones: Clone[];
  edits = 0;

  constructor(readonly layout: string) {
    const first = writeTree(join(this.box.base, "first"), {
      ".gitignore": layout === "ignored" ? "/.claude/\n/.agents/\n/.codex/\n/.mcp.json\n" : "",
      "dotpack.yaml": `# The team's.\nversion: 2\nhosts: [${HOSTS.join(", ")}]\npackages: []\n`,
    });
    for (const words of [
      "init --initial-branch=main",
      "add --all",
      "commit --message=start",
      "clone --bare . ../origin",
    ])
      gitIn(first, this.box.env, ...words.split(" "));
    this.clones = ["one", "two"].map((name) => new Clone(this, name));
  }
}

class Clone {
  readonly folder: string;
  readonly outputs: string;
  readonly isPersonal: boolean;
  readonly options;

  constructor(
    readonly team: Team,
    name: string,
  ) {
    const { base, env } = team.box;
    const home = writeTree(join(base, `${name}-home`), {
      ".gitconfig": fs.readFileSync(join(team.box.home, ".gitconfig")),
    });
    this.folder = join(base, name);
    this.isPersonal = team.layout === "personal";
    gitIn(base, env, "clone", "origin", name);
    if (this.isPersonal) fs.symlinkSync(this.folder, join(home, ".dotpack"));
    this.outputs = this.isPersonal ? home : this.folder;
    this.options = {
      cwd: this.isPersonal ? team.box.project : this.folder,
      home,
      env: { ...env, HOME: home },
      global: this.isPersonal,
    };
  }

  git(...args: string[]) {
    try {
      return gitIn(this.folder, this.team.box.env, ...args);
    } catch {
      return undefined;
    }
  }

  read = (path: string) =>
    fs.existsSync(join(this.outputs, path)) ? fs.readFileSync(join(this.outputs, path), "utf8") : undefined;

  copies = () =>
    Object.entries(snapshot(this.outputs)).filter(([path]) => /^\.(claude|agents|codex|mcp).*[^/]$/.test(path));

  patches() {
    const folder = join(this.folder, this.isPersonal ? "patches" : ".dotpack/patches");
    return fs.existsSync(folder) ? snapshot(folder) : {};
  }

  unrecorded() {
    for (const edit of editsIn(Object.values(this.patches()))) this.team.recorded.add(edit);
    return [...editsIn(this.copies().map(([, text]) => text))].filter((edit) => !this.team.recorded.has(edit));
  }

  /** Runs a command, and holds it to the promise that no edit is lost. */
  async run(command: string, options = {}) {
    const before = this.unrecorded();
    const consent = ["remove"].includes(command) ? {} : { allowExec: true };
    const report = await { ...dotpack }[command]({ ...this.options, ...consent, ...options }).catch((error) => {
      if (!["not-found", "refused"].includes(error.code)) throw error;
    });
    const after = editsIn(this.copies().map(([, text]) => text));
    expect(
      before.filter((edit) => !after.has(edit)),
      `edits lost by ${command}`,
    ).toEqual([]);
    this.unrecorded();
    return report;
  }

  commit() {
    this.git("add", "--all");
    this.git("commit", "--message=change");
    expect(this.git("ls-files")).not.toMatch(/record|consents|cache|backups/);
  }

  /** Leaves conflicts to dotpack, and takes one side of a file only where dotpack names it. */
  async merge(words: string, side: string) {
    this.commit();
    if (this.git(...words.split(" ")) !== undefined) return;
    const conflicted = (this.git("diff", "--name-only", "--diff-filter=U") ?? "").split("\n").filter(Boolean);
    for (const path of conflicted) count(`conflict in ${path.startsWith("dotpack") ? path : "another file"}`);
    const take = (path: string) =>
      this.git("checkout", `--${side}`, "--", path) ?? this.git("rm", "--force", "--", path);
    for (const path of conflicted.filter((one) => one.endsWith(".patch"))) take(path);
    const isNamed = (error) => /merge conflict/.test(error.message);
    await dotpack.list(this.options).catch((error) => (isNamed(error) ? take("dotpack.yaml") : Promise.reject(error)));
    await this.run("install").catch((error) => (isNamed(error) ? undefined : Promise.reject(error)));
    const left = conflicted.filter(
      (path) =>
        fs.existsSync(join(this.folder, path)) && /^<{7}/m.test(fs.readFileSync(join(this.folder, path), "utf8")),
    );
    for (const path of left) expect(fs.readFileSync(join(this.folder, path), "utf8"), path).toMatch(/EDIT/);
    for (const path of left) take(path);
    this.commit();
  }

  /** What `dotpack.yaml` asks for, worked out without dotpack. */
  declared() {
    const { hosts: usual, packages = [] } = parse(fs.readFileSync(join(this.folder, "dotpack.yaml"), "utf8"));
    const expand = (words = []) =>
      words.flatMap((word) => (word === "plugin:kit" ? ["c", "d"] : word.replace(/.*:/, "")));
    const off = (packages ?? []).flatMap(({ disabled }) => expand(disabled));
    const pairs = (packages ?? []).flatMap(({ only = NAMES, except, hosts = usual }) =>
      expand(only)
        .filter((name) => ![...expand(except), ...off].includes(name))
        .flatMap((name) => hosts.map((host) => `${name} ${host}`)),
    );
    return new Set(pairs);
  }

  async converge() {
    const report = await this.run("install");
    const hasEdit = (name: string) =>
      this.copies().some(
        ([path, text]) =>
          path.match(`/${name}[/.]`) &&
          [...editsIn([text])].some((edit) => !Object.values(this.patches()).join().includes(edit)),
      );
    const edited = NAMES.filter(hasEdit);
    count(edited.length > 0 ? "install with an edit" : "install with no edit");
    if (Object.keys(this.patches()).length > 0) count("install with a patch");
    if (report?.withdrawn.length) count("install that removes");
    const { findings } = await dotpack.check(this.options);
    const isOfEdit = ({ message }) =>
      edited.some((name) => new RegExp(`"${name}"|:${name}\\b|/${name}[/.]`).test(message));
    expect(findings.filter((one) => one.severity === "error" && !isOfEdit(one))).toEqual([]);
    if (edited.length === 0) expect(report, JSON.stringify(report)).toMatchObject({ ok: true });

    const wanted = this.declared();
    const { resources } = await dotpack.list(this.options);
    for (const name of NAMES.filter((one) => !edited.includes(one))) {
      const commit = resources.find((one) => one.name === name)?.commit;
      const [version] = commit ? /version \d+\./.exec(this.team.remote.git("show", `${commit}:${FILES[name]}`)) : [];
      const patch = Object.entries(this.patches()).find(([file]) => file.endsWith(`-${name}.patch`))?.[1] ?? "";
      for (const host of HOSTS) {
        const text = this.read(copyOf(name, host, this.isPersonal));
        const own = FILES[name].endsWith(".json")
          ? new RegExp(`(?:"${name}": |servers\\.${name}\\])[^]*?version \\d+\\.`).exec(text ?? "")?.[0]
          : text;
        expect(own !== undefined, `${name} on ${host}`).toBe(wanted.has(`${name} ${host}`));
        if (own) expect(own).toContain(version);
        if (own && name !== "a")
          expect([...editsIn([own])].sort()).toEqual([...editsIn(patch.match(/^\+.*/gm) ?? [])].sort());
      }
    }
    const settled = snapshot(this.folder);
    if (edited.length === 0) expect((await this.run("install", { frozen: true })).written.files).toBe(0);
    expect(snapshot(this.folder)).toEqual(settled);
    expect(fs.readFileSync(join(this.folder, "dotpack.yaml"), "utf8")).toContain("# The team's.");
  }
}

const source = "acme/pack";
const sideOf = (host: string) => (host === "codex" ? "ours" : "theirs");

const ACTIONS = {
  publish: ({ team }, name) => team.remote.commit({ [FILES[name]]: textOf(name, ++team.versions[name]) }),
  install: (clone, name) => clone.run("install", { source, only: [name] }),
  installForOne: (clone, name, host) => clone.run("install", { source, only: [name], host }),
  installMany: (clone, name) =>
    clone.run("install", name < "c" ? { source, all: true } : { source, only: ["plugin:kit"] }),
  remove: (clone, name) => clone.run("remove", { names: [name === "d" ? "plugin:kit" : name] }),
  removeFromOne: (clone, name, host) => clone.run("remove", { names: [name], host }),
  update: (clone, name) => clone.run("update", { names: name < "c" ? [name] : [] }),
  mergeEdits: (clone) => clone.run("update", { merge: true }),
  disable: (clone, name) => clone.run("disable", { names: [name] }),
  enable: (clone, name) => clone.run("enable", { names: [name] }),
  edit(clone, name, host) {
    const path = copyOf(name, host, clone.isPersonal);
    const [text, number] = [clone.read(path), ++clone.team.edits];
    if (text?.includes("slot"))
      writeTree(clone.outputs, { [path]: text.replace(`slot ${number % SLOTS}`, `$& EDIT${number}!`) });
  },
  setHosts(clone, name) {
    const file = join(clone.folder, "dotpack.yaml");
    fs.writeFileSync(
      file,
      fs.readFileSync(file, "utf8").replace(/^hosts: .*/m, `hosts: [${name < "c" ? HOSTS[0] : HOSTS.join(", ")}]`),
    );
  },
  commit: (clone) => clone.commit(),
  async share(clone, _, host) {
    await clone.merge("pull --no-rebase --no-edit origin main", sideOf(host));
    clone.git("push", "origin", "HEAD:main");
  },
  switchBranch(clone) {
    clone.commit();
    const other = clone.git("branch", "--show-current") === "main" ? "topic" : "main";
    if (clone.git("switch", other) === undefined) clone.git("switch", "--create", other);
  },
  mergeBranch: (clone, _, host) =>
    clone.merge(`merge --no-edit ${clone.git("branch", "--show-current") === "main" ? "topic" : "main"}`, sideOf(host)),
  async revert(clone, _, host) {
    clone.commit();
    if (Number(clone.git("rev-list", "--count", "HEAD")) > 1)
      await clone.merge("revert --no-edit --mainline 1 HEAD", sideOf(host));
  },
  converge: (clone) => clone.converge(),
};

const MORE_OFTEN =
  "install install installMany share share share publish publish update edit edit edit mergeEdits converge converge".split(
    " ",
  );

it.each(["committed", "ignored", "personal"])(
  "two clones converge and lose no edit, with %s outputs",
  async (layout) => {
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(ACTIONS), ...MORE_OFTEN),
      fc.constantFrom(0, 1),
      fc.constantFrom(...NAMES),
      fc.constantFrom(...HOSTS),
    );
    const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 40 }), async (steps) => {
      const team = new Team(layout);
      const done = [];
      try {
        for (const [action, which, name, host] of [...steps, ["converge", 0], ["converge", 1]]) {
          done.push(`${which} ${action} ${name} ${host}`);
          await ACTIONS[action](team.clones[which], name, host);
        }
      } catch (error) {
        throw new Error(
          `${error.message}\n${JSON.stringify(error.actual)}\nKept in ${team.box.base}, after:\n${done.join("\n")}`,
          { cause: error },
        );
      }
      team.box.dispose();
    });
    await fc.assert(property, {
      seed: SEED + layout.length,
      numRuns: RUNS,
      unbiased: true,
      endOnFailure: true,
      includeErrorInReport: true,
    });
  },
  3_000_000,
);

it("those runs met conflicts, edits, patches and removals", () => {
  console.log(Object.fromEntries([...seen].sort()));
  expect(seen.size).toBe(7);
});
