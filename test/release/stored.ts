import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/model/hash.js";
import { gitRemote } from "../support/git-remote.js";
import { snapshot, writeTree } from "../support/scratch.js";

/** Fixed dates give the repository the same commit id on every machine. */
export const FIXED_DATES = { GIT_AUTHOR_DATE: "2026-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z" };

export const LINT_SKILL =
  "---\nname: lint\ndescription: Use when the user asks to lint the code.\n---\nRun the linter.\n";

/** The repository `acme/pack`, with the tag v1. */
export function openRemote(box) {
  const remote = gitRemote(box, { "skills/lint/SKILL.md": LINT_SKILL });
  remote.git("tag", "v1");
  return remote;
}

export const fixturePath = (name: string) => join(import.meta.dirname, "fixtures", `${name}.json`);

/** Consents are filed under the project's place on this machine, so that place is a blank in a fixture. */
const blanksIn = (box) => [
  ["<base>", box.base],
  ["<project-id>", sha256(box.project).slice(0, 24)],
  ["<home-id>", sha256(join(box.home, ".dotpack")).slice(0, 24)],
];

/** All that a sandbox holds, less what a user would not keep. */
export function store(box): string {
  const isKept = ([path]) => !/\/$|^remotes|\.gitconfig|\/cache\/|\.dotpack-workdirs/.test(path);
  const text = JSON.stringify(Object.fromEntries(Object.entries(snapshot(box.base)).filter(isKept)), null, 1);
  return `${blanksIn(box).reduce((all, [blank, value]) => all.replaceAll(value, blank), text)}\n`;
}

export function unpack(box, name: string) {
  const stored = readFileSync(fixturePath(name), "utf8");
  const files = JSON.parse(blanksIn(box).reduce((all, [blank, value]) => all.replaceAll(blank, value), stored));
  const specs = Object.entries(files).map(([path, text]) => [
    path,
    text.startsWith("executable ") ? { executable: text.slice("executable ".length) } : Buffer.from(text, "latin1"),
  ]);
  writeTree(box.base, Object.fromEntries(specs));
  return { ...box, delete: (path: string) => rmSync(join(box.project, path), { recursive: true }) };
}
