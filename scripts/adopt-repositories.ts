// Runs init, sync, install and check in whole repositories, and prints the size of each diff and what each real host
// gained. All that runs commands is deleted from a clone first, and no consent is given, so the hosts start none.
// Usage: DOTPACK_HOSTS=<folder> tsx scripts/adopt-repositories.ts <git URL>…
import { readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { gitIn } from "../test/support/git-remote.js";
import { askHost, REAL_HOSTS } from "../test/support/oracle.js";
import { openSandbox } from "../test/support/scratch.js";

/** The hosts' settings, hooks, servers and plugins, at any depth. */
const CONFIGS =
  /(^|\/)(\.?mcp(-config)?\.json|opencode\.jsonc?|\.(claude|gemini|codex|cursor|copilot|vscode)\/[^/]*\.(json|toml)|\.(claude|github)\/hooks\/.*|\.github\/copilot\/.*|\.opencode\/(plugin|tool)s?\/.*|\.\w+-plugin\/.*)$/;
/** A prompt with hooks or servers of its own, a shell line, or a pre-approval of the shell. */
const RUNS = /^(hooks|mcpServers|mcp-servers|permissionMode):|!`|!\{|^```!|^allowed-tools:.*(\n\s*-.*)*Bash/m;

const isPrompt = (path: string) => /(^|\/)\.\w+\/(skills|agents?|commands?)\/.*\.(md|toml)$/.test(path);

/** What a host lists, and how often its fullest request holds each line of the instructions. */
async function look(host: string, box) {
  const { skills = [], agents = [], commands = [], requests } = await askHost(host, box);
  const bodies = JSON.parse(requests).map(({ body }) => JSON.stringify(body ?? ""));
  const times = (line: string) =>
    Math.max(...bodies.map((body) => body.split(JSON.stringify(line).slice(1, -1)).length - 1));
  // A host may list one resource under two kinds.
  return { names: new Set([...skills, ...agents, ...commands].map((one) => one.name ?? one)), times };
}

async function adopt(url: string) {
  const box = openSandbox();
  const git = (...args: string[]) => String(gitIn(box.project, box.env, ...args));
  const commit = () => git("add", "--all") + git("commit", "--quiet", "--allow-empty", "--message=Step");
  const step = (...args: string[]) => {
    const result = box.run([...args, "--json"]);
    commit();
    const size = git("diff", "--shortstat", "HEAD~").trim() || "no change";
    console.log(`  ${args[0].padEnd(8)}exit ${result.code}, ${size}${result.code > 1 ? `\n${result.stderr}` : ""}`);
    return result.json;
  };
  const lookAtAll = async () => {
    const seen = [];
    for (const host of REAL_HOSTS) seen.push(await look(host, box));
    return seen;
  };

  git("clone", "--quiet", "--depth=1", url, ".");
  const isFile = (path: string) => statSync(join(box.project, path), { throwIfNoEntry: false })?.isFile();
  const running = git("ls-files", "-z")
    .split("\0")
    .filter((path) => CONFIGS.test(path) || (isPrompt(path) && isFile(path) && RUNS.test(box.read(path))));
  for (const path of running) rmSync(join(box.project, path));
  commit();
  console.log(
    `${basename(url.replace(/\/repo$/, ""))} at ${git("rev-parse", "--short", "HEAD~").trim()}, less ${running.length} files`,
  );

  const before = await lookAtAll();
  const { toAdopt } = step("init", "--host", REAL_HOSTS.join());
  const { results } = step("sync", ...toAdopt.flatMap((path: string) => ["--adopt", path]));
  step("install");
  const { findings = [] } = step("check");
  for (const { severity, path, message } of findings) if (severity === "error") console.log(`    ${path}: ${message}`);
  const after = await lookAtAll();

  const written = readFileSync(join(box.project, "AGENTS.md"), "utf8").replace(
    /<!-- dotpack:scope.*"globs"[\s\S]*?<!-- \/dotpack:scope -->/g,
    "",
  );
  const lines = written
    .split("\n")
    .filter((line) => line.length > 40 && !line.includes("<!--") && written.split(line).length === 2);
  for (const [at, host] of REAL_HOSTS.entries()) {
    const [old, now] = [before[at], after[at]];
    const count = ({ times }, test: (times: number) => boolean) => lines.filter((line) => test(times(line))).length;
    const held = results.filter((one) => one.host === host && ["skipped", "refused"].includes(one.status));
    const lost = [...old.names].filter((name) => !now.names.has(name));
    console.log(
      `  ${host.padEnd(12)}resources ${old.names.size} → ${now.names.size} (${lost.length} lost, ${held.length} held back);`,
      `of ${lines.length} lines ${count(old, (n) => n > 0)} → ${count(now, (n) => n > 0)},`,
      `twice ${count(old, (n) => n > 1)} → ${count(now, (n) => n > 1)}`,
    );
  }
  box.dispose();
}

for (const url of process.argv.slice(2)) await adopt(url);
