import * as fs from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import * as dotpack from "../../src/index.js";
import { gitIn, gitRemote } from "./git-remote.js";
import { markdown, sandbox, snapshot, writeTree } from "./sandbox.js";

export const LINES = "one\ntwo\nthree\nfour\nfive\n";
export const skill = (name: string, body = LINES, folder = "skills") => ({
  [`${folder}/${name}/SKILL.md`]: markdown(name, "", body),
});
export const server = (name: string, more = {}) => ({
  [`${name}/.mcp.json`]: JSON.stringify({ mcpServers: { [name]: { command: name, ...more } } }, null, 2),
});

export const PACK = {
  ...skill("a"),
  "skills/a/notes.md": "Notes.\n",
  ...skill("b"),
  "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
  ...skill("c", LINES, "kit/skills"),
  ...skill("d", LINES, "kit/skills"),
};

export const CONFIG = "version: 2\nhosts: [claude-code, codex]\n";

/** A project in git with the remote `acme/pack`, and each command as a call that acts on one of its clones. */
export function team(files: object = PACK, own: object = { "dotpack.yaml": CONFIG }) {
  const box = sandbox();
  const remote = gitRemote(box, files);
  const open = (folder: string) => {
    const read = (path: string) => fs.readFileSync(join(folder, path), "utf8");
    const git = (...args: string[]) => gitIn(folder, box.env, ...args);
    const call =
      (name: string) =>
      (options = {}) =>
        ({ ...dotpack })[name]({ ...box.context, cwd: folder, ...options });
    const commands = ["install", "update", "remove", "check", "list", "outdated", "disable", "enable", "sync"];
    return {
      ...Object.fromEntries(commands.map((name) => [name, call(name)])),
      folder,
      read,
      git,
      add: (only: string, more = {}) => call("install")({ source: "acme/pack", only, ...more }),
      write: (changed) => writeTree(folder, changed),
      edit: (path: string, from, to) => writeTree(folder, { [path]: read(path).replace(from, to) }),
      delete: (path: string) => fs.rmSync(join(folder, path), { recursive: true }),
      exists: (path: string) => fs.existsSync(join(folder, path)),
      snapshot: () => snapshot(folder),
      packages: () => parse(read("dotpack.yaml")).packages,
      skills: (at = ".claude/skills") => (fs.existsSync(join(folder, at)) ? fs.readdirSync(join(folder, at)) : []),
      errors: async () =>
        (await call("check")()).findings.flatMap(({ severity, check }) => (severity === "error" ? check : [])),
      commit() {
        git("add", "--all");
        git("commit", "--allow-empty", "--message=change");
      },
      /** Makes a change on each of two branches, and merges them. */
      async diverge(ours, theirs) {
        this.commit();
        git("switch", "--create", "theirs");
        await theirs();
        this.commit();
        git("switch", "main");
        await this.install({ allowExec: true });
        await ours();
        this.commit();
        try {
          return git("merge", "--no-edit", "theirs") && [];
        } catch {
          return git("diff", "--name-only", "--diff-filter=U").split("\n");
        }
      },
    };
  };
  const lead = open(box.write(own));
  lead.git("init", "--initial-branch=main");
  const clone = (name = "clone") => {
    lead.commit();
    gitIn(box.base, box.env, "clone", "project", name);
    return open(join(box.base, name));
  };
  /** Makes the remote and the cache unreachable. */
  const goOffline = () => {
    fs.renameSync(remote.folder, `${remote.folder}-gone`);
    fs.rmSync(join(box.home, ".dotpack/cache"), { recursive: true });
  };
  return { box, remote, lead, clone, goOffline };
}

export const IGNORING = { "dotpack.yaml": CONFIG, ".gitignore": ".claude/\n.agents/\n.codex/\n" };
