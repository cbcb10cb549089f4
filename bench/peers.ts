// Install and validate against the peers, and at ten times the size: npm run bench -- [peers] [scale] [settled]
// Needs DOTPACK_CORPUS, and DOTPACK_PEERS from bench/install-peers. Exit 1 means that a target was missed.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, networkInterfaces } from "node:os";
import { basename, dirname, join } from "node:path";
import { corpusFiles } from "../test/support/corpus.js";
import { gitIn, gitRemote } from "../test/support/git-remote.js";
import { BIN, openSandbox } from "../test/support/scratch.js";
import { compare, type Job, medians, run } from "./timing.js";

assert.deepEqual(Object.keys(networkInterfaces()), [], "Run it with npm run bench, which takes the network away.");

const NODE = process.execPath;
const PEERS = process.env.DOTPACK_PEERS ?? "";
const skills = corpusFiles("skill").filter(({ repo }) => repo === "wshobson/agents");
const dotpack = (...args: string[]) => [NODE, BIN, ...args];

/** The skills side by side in one folder, which every tool can read, `copies` times under distinct names. */
function layOut(folder: string, copies: number): string {
  for (const { file } of skills) {
    for (let copy = 0; copy < copies; copy++) {
      const name = basename(dirname(file)) + (copy ? `-${copy}` : "");
      const place = join(folder, "skills", name);
      cpSync(dirname(file), place, { recursive: true });
      if (copy)
        writeFileSync(join(place, "SKILL.md"), readFileSync(file, "utf8").replace(/^name:.*/m, `name: ${name}`));
    }
  }
  return folder;
}

const holds =
  (count: number): Job["check"] =>
  (box) => {
    for (const folder of [".claude/skills", ".agents/skills"].map((path) => join(box.project, path))) {
      const names = existsSync(folder) ? readdirSync(folder) : [];
      assert.equal(names.filter((name) => existsSync(join(folder, name, "SKILL.md"))).length, count, folder);
    }
  };

const says =
  (pattern: RegExp): Job["check"] =>
  (_, { output }) =>
    assert.match(output, pattern);

const installing = (source: string) =>
  dotpack("install", source, "--all", "-y", "--allow-lossy", "-a", "claude-code,agents-cli");

function peers(source: string) {
  const gh = join(PEERS, "env/bin/gh");
  const skillsAdd = [join(PEERS, "env/bin/node"), join(PEERS, "node_modules/skills/bin/cli.mjs"), "add", source];
  const [one] = readdirSync(join(source, "skills"));
  const took = medians(
    {
      install: { commands: [installing(source)], check: holds(skills.length) },
      skillsAdd: {
        commands: [[...skillsAdd, "-y", "-s", "*", "-a", "claude-code", "gemini-cli", "codex"]],
        check: holds(skills.length),
      },
      ghInstall: {
        commands: ["claude-code", "codex"].map((agent) => [
          gh,
          "skill",
          "install",
          source,
          "--from-local",
          "--all",
          "--agent",
          agent,
        ]),
        check: holds(skills.length),
      },
      validate: { commands: [dotpack("validate", source)], check: says(new RegExp(`${skills.length} resources`)) },
      ghValidate: {
        commands: [[gh, "skill", "publish", source, "--dry-run"]],
        check: says(new RegExp(readdirSync(join(source, "skills")).at(-1))),
      },
      validateOne: { commands: [dotpack("validate", join(source, "skills", one))], check: says(/1 resource\b/) },
      node: { commands: [[NODE, "-e", ""]], check: (_, { status }) => assert.equal(status, 0) },
    },
    11,
  );
  compare(`install ${skills.length} skills`, took.install, "skills add", took.skillsAdd, 0.25);
  compare(`install ${skills.length} skills`, took.install, "gh skill install", took.ghInstall, 1);
  compare(`validate ${skills.length} skills`, took.validate, "gh skill publish --dry-run", took.ghValidate, 1.5);
  compare("validate one skill", took.validateOne, "an empty Node process", took.node, 2.5);
}

/** Every skill changes between the install and the update. */
function lifeOf(source: string, count: number): Record<string, Job> {
  const installed = (box) => run(box, installing(source));
  const touch = () => {
    for (const name of readdirSync(join(source, "skills")))
      appendFileSync(join(source, "skills", name, "SKILL.md"), "\nMore.\n");
  };
  return {
    [`install ${count}`]: { commands: [installing(source)], check: holds(count) },
    [`update ${count}`]: {
      before: (box) => [installed(box), touch()],
      commands: [dotpack("update", "-y")],
      check: says(new RegExp(`Updated: ${count} skills`)),
    },
    [`remove ${count}`]: {
      before: installed,
      commands: [dotpack("remove", "--all", "-y")],
      check: (box, last) => [holds(0)(box, last), says(new RegExp(`${count} skills`))(box, last)],
    },
  };
}

function scale(small: string, large: string) {
  const [few, many] = [skills.length, skills.length * 10];
  const took = medians({ ...lifeOf(small, few), ...lifeOf(large, many) }, 3);
  for (const verb of ["install", "update", "remove"])
    compare(`${verb} ${many} skills`, took[`${verb} ${many}`], `that of ${few}`, took[`${verb} ${few}`], 12);
}

/** The commands that CI and a checkout's hooks run, on 200 skills from a repository that is then taken away. */
function settled(source: string) {
  const project = openSandbox();
  const names = readdirSync(join(source, "skills")).slice(0, 200);
  const remote = gitRemote(project, {});
  for (const name of names)
    cpSync(join(source, "skills", name), join(remote.folder, "skills", name), { recursive: true });
  remote.commit({});
  gitIn(project.project, project.env, "init");
  run(project, [...installing(remote.url), "--allow-exec"]);
  for (const folder of [remote.folder, join(project.home, ".dotpack/cache")]) rmSync(folder, { recursive: true });
  const took = medians(
    {
      install: { box: project, commands: [dotpack("install")], check: says(/^Unchanged: 200 skills/) },
      check: { box: project, commands: [dotpack("check")], check: says(/^No drift in 200/) },
      node: { box: project, commands: [[NODE, "-e", ""]], check: (_, { status }) => assert.equal(status, 0) },
    },
    21,
  );
  project.dispose();
  for (const verb of ["install", "check"])
    compare(`${verb} of 200 settled skills`, took[verb], "an empty Node process", took.node, 3);
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : ["peers", "scale", "settled"];
const box = openSandbox();
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
try {
  const source = layOut(join(box.base, "small"), 1);
  if (parts.includes("peers")) peers(source);
  if (parts.includes("scale")) scale(source, layOut(join(box.base, "large"), 10));
  if (parts.includes("settled")) settled(layOut(join(box.base, "double"), 2));
} finally {
  box.dispose();
}
