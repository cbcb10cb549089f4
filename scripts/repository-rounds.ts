// Runs every command that writes twice, and undoes it, in whole repositories. Prettier, a rename of the project's folder
// and a merge come in between. Each repository installs the next one. No host is started.
// Usage: tsx scripts/repository-rounds.ts <prettier> <git URL>…
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gitIn } from "../test/support/git-remote.js";
import { openSandbox, snapshot } from "../test/support/scratch.js";

const [prettier, ...urls] = process.argv.slice(2);
const CONSENT = ["--allow-exec", "--allow-lossy"];
const HOSTS = "claude-code,gemini-cli,codex,opencode,copilot,cursor";
const totals = { repositories: urls.length, runs: 0, checks: 0, faults: 0 };

const unique = (all) => [...new Set(all)];
/** The record is the checkout's own, and notes what a formatter has done. */
const changed = (before, after) =>
  Object.keys({ ...before, ...after }).filter(
    (path) => before[path] !== after[path] && !path.endsWith("record/project.json"),
  );
const wordsOf = (text = "") => text.match(/[A-Za-z]{3,}/g) ?? [];

function tryRepository(url: string, other: string) {
  const box = openSandbox();
  let cwd = box.project;
  const git = (...args: string[]) => gitIn(cwd, box.env, ...args);
  const check = (what: string, faults: unknown[]) => {
    totals.checks++;
    if (faults.length === 0) return;
    totals.faults++;
    console.log(`${url}: ${what}: ${faults.length}, such as ${faults.slice(0, 3).join(", ")}`);
  };
  const run = (...args: string[]) => {
    totals.runs++;
    const result = box.run([...args, "--json"], { cwd });
    check(`${args[0]} could not run`, result.code > 1 ? [result.stderr] : []);
    return result;
  };
  const failures = ({ json }) =>
    [json.results, json.targets, json.resources?.results]
      .flat()
      .filter((one) => /refused|kept/.test(one?.status) || one?.action === "skipped");
  // A size in a reason follows what the file holds by now.
  const reasons = (result) => failures(result).map(({ reason }) => reason?.replace(/\d+ KiB/g, "so much"));
  const again = (first, ...args: string[]) => {
    const before = snapshot(cwd);
    const second = run(...args);
    check(`${args.join(" ")}, run again, changed files`, changed(before, snapshot(cwd)));
    check(
      `${args.join(" ")}, run again, refused more`,
      unique(reasons(second).filter((reason) => !reasons(first).includes(reason))),
    );
  };
  const twice = (...args: string[]) => {
    const first = run(...args);
    again(first, ...args);
    return first;
  };
  const commit = () => git("add", "--all") + git("commit", "--quiet", "--allow-empty", "--message=Step");
  /** Formats the Markdown and JSON that changed, merges a branch that edits the memory, and renames the folder. */
  const disturb = () => {
    const now = snapshot(cwd);
    const files = changed(original, now).filter(
      (path) => /\.(md|json)$/.test(path) && now[path] && !now[path].startsWith("link to"),
    );
    spawnSync(prettier, ["--write", "--no-config", "--", ...files], { cwd, env: box.env });
    commit();
    git("checkout", "--quiet", "-B", "side", start);
    appendFileSync(join(cwd, "MERGED.md"), "From a branch.\n");
    commit();
    git("checkout", "--quiet", "work");
    git("merge", "--quiet", "--no-edit", "side");
    renameSync(cwd, `${cwd}-x`);
    cwd += "-x";
  };
  const reset = () => git("reset", "--quiet", "--hard", start) + git("clean", "--quiet", "-dfx");
  const checkWords = (what: string, where = (path) => [path]) => {
    const now = snapshot(cwd);
    const lost = changed(original, now).filter((path) => {
      const kept = new Set(where(path).flatMap((one) => wordsOf(now[one])));
      return wordsOf(original[path]).some((word) => !kept.has(word));
    });
    check(`${what} lost the project's words`, lost);
  };

  git("clone", "--quiet", "--depth=1", url, ".");
  git("checkout", "--quiet", "-B", "work");
  appendFileSync(join(cwd, ".prettierignore"), "\n");
  commit();
  const [start, original] = [git("rev-parse", "HEAD"), snapshot(cwd)];

  const installing = ["install", other, "--all", "-a", HOSTS, ...CONSENT];
  twice(...installing);
  twice("update", ...CONSENT);
  twice("remove", "--all");
  check("remove left a difference", changed(original, snapshot(cwd)));

  const installed = run(...installing);
  disturb();
  again(installed, ...installing);
  check(
    "a restore failed",
    failures(twice("install", "--frozen")).map(({ reason }) => reason),
  );
  const [victim] = Object.keys(snapshot(cwd)).filter((path) => path.endsWith("SKILL.md") && !original[path]);
  if (victim) rmSync(join(cwd, victim));
  twice("doctor", "--fix", ...CONSENT);
  check("doctor restored nothing", victim && !existsSync(join(cwd, victim)) ? [victim] : []);
  twice("remove", "--all");
  check(
    "remove left files",
    Object.keys(snapshot(cwd)).filter((path) => !(path in original) && path !== "MERGED.md"),
  );
  checkWords("install and remove");

  reset();
  twice("init", "-a", HOSTS);
  const unmanaged = run("sync", "--check").json.targets?.filter(({ state }) => state === "unmanaged") ?? [];
  run("sync", ...unmanaged.flatMap(({ path }) => ["--adopt", path]), ...CONSENT);
  const synced = twice("sync", ...CONSENT);
  checkWords("init and sync", (path) => [path, `${path}.dotpack-backup`, "AGENTS.md"]);
  disturb();
  const drift = run("sync", "--check");
  check(
    "sync --check failed after formatting",
    drift.code > synced.code ? [drift.stdout.match(/"path": .*\n.*"state": "(?!current).*/)] : [],
  );
  twice("sync", ...CONSENT);

  reset();
  const converting = [
    "convert",
    "--from",
    [".claude", "CLAUDE.md"].some((path) => existsSync(join(cwd, path))) ? "claude-code" : "codex",
    "--to",
    "gemini-cli,opencode,cursor",
    ...CONSENT,
  ];
  const converted = twice(...converting);
  checkWords("convert");
  disturb();
  again(converted, ...converting);

  reset();
  twice("validate", "--fix");
  twice("translate", other, "--to", "codex", "--out", "translated", "--allow-lossy");
  twice("new", "skill", "trial-skill", "--force");
  box.dispose();
}

for (const [index, url] of urls.entries()) tryRepository(url, urls[(index + 1) % urls.length]);
console.log(totals);
process.exitCode = totals.faults > 0 ? 1 : 0;
