// How many hook files and MCP files the survey finds, against a count that shares no code with it:
//   npx tsx scripts/survey-recall.ts <git folder>…
// The other count is `git grep` over every file of HEAD but prose and source code, whatever its name. Each file
// that only one of the two has is printed, to be read. Exit 1 means that a file was missed without a word.
//
// docs/census.md has the result for 01capitain/jira-release-manager, 0xHoneyJar/construct-k-hole, 1natsu172/dotfiles,
// 392fyc/Mercury, BastiDood/drap, ChrisWiles/claude-code-showcase, Couple-T/workspace, Fukuemon/depwalk,
// Mino777/aidy-architect, MinoruSoga/cc-template, Miragon/miragon-ai, centminmod/my-claude-code-setup,
// coleam00/context-engineering-intro, disler/claude-code-hooks-mastery, rohitg00/awesome-claude-code-toolkit.

import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { addSources, survey } from "../src/index.js";
import { openSandbox } from "../test/support/scratch.js";

const EVENTS =
  "PreToolUse|PostToolUse|SessionStart|SessionEnd|UserPromptSubmit|Stop|BeforeTool|AfterTool|afterFileEdit";

/** A file must match every pattern of its kind. */
const PATTERNS = {
  hook: [`("(${EVENTS})"\\s*:\\s*\\[|hooks\\.(${EVENTS})\\])`, `("(command|bash|prompt)"\\s*:|^command\\s*=)`],
  "mcp-server": [
    `("(mcp_?Servers|context_servers|mcp|servers)"\\s*:\\s*\\{|^\\[mcp_servers|^\\s*mcp_?Servers:)`,
    `\\b(command|url|serverUrl|httpUrl)"?\\s*[:=]`,
  ],
};

const NOT_DATA = "md mdc mdx txt rst html xml ts tsx js mjs cjs py sh ps1 rs go java kt rb svelte vue jsonl".split(" ");

function grep(folder: string, patterns: string[]): string[] {
  const args = ["grep", "-zliIE", "--all-match", ...patterns.flatMap((one) => ["-e", one]), "HEAD", "--"];
  const { stdout } = spawnSync("git", ["-C", folder, ...args, ...NOT_DATA.map((one) => `:!*.${one}`)]);
  return [...String(stdout).matchAll(/HEAD:([^\0]+)/g)].map(([, path]) => path);
}

const box = openSandbox();
const folders = process.argv.slice(2).map((folder) => resolve(folder));
const urlOf = (folder: string) => pathToFileURL(folder).href;
box.write({ "schema-corpus.yaml": "version: 1\n" });
await addSources({ ...box.context, sources: folders.map(urlOf) });
const { passedOver } = await survey({ ...box.context, kinds: Object.keys(PATTERNS), export: "rows.jsonl" });
const rows = box
  .read("rows.jsonl")
  .trim()
  .split("\n")
  .map((row) => JSON.parse(row));
box.dispose();

const reasons = new Map(
  passedOver.flatMap(({ reason, files }) => files.map((one) => [`${one.source}/${one.path}`, reason])),
);
for (const [kind, patterns] of Object.entries(PATTERNS)) {
  const theirs = folders.flatMap((folder) => grep(folder, patterns).map((path) => `${urlOf(folder)}/${path}`));
  const ours = new Set(rows.filter((row) => row.kind === kind).map(({ source, path }) => `${source}/${path}`));
  const missed = theirs.filter((file) => !ours.has(file));
  console.log(`${kind}: ${theirs.length - missed.length} of ${theirs.length} files in ${folders.length} repositories`);
  for (const file of missed) console.log(`  ${reasons.get(file) ?? "MISSED"} ${file}`);
  for (const file of ours) if (!theirs.includes(file)) console.log(`  only the survey: ${file}`);
  if (missed.some((file) => !reasons.has(file))) process.exitCode = 1;
}
