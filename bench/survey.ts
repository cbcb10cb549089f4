// The survey's speed and memory, as whole processes of the built CLI: tsx bench/survey.ts [corpus] [scale] [million] [wide]
// `corpus` and `wide` need DOTPACK_CORPUS. Exit 1 means that a target was missed.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { CORPUS, corpusFiles, corpusRepositories } from "../test/support/corpus.js";
import { BIN, openSandbox, writeTree } from "../test/support/scratch.js";
import { startStandIn } from "../test/support/standin.js";
import { timeAndMemory, verdict } from "./timing.js";

const RUNS = 7;

const box = openSandbox();

function measure(args: string[], env = {}) {
  const { status, stdout, stderr, seconds, megabytes } = timeAndMemory(box, args, { env });
  assert.equal(status, 0, stderr);
  return { seconds, megabytes, json: JSON.parse(stdout) };
}

const surveySkills = (folders: string[]) => measure([BIN, "survey", "skill", "--json", "--from", ...folders]);

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

function corpus(): void {
  const folders = corpusRepositories().map(({ folder }) => folder);
  const pairs = Array.from({ length: RUNS }, () => ({
    floor: measure([join(import.meta.dirname, "survey-floor.mjs"), ...folders]),
    ours: surveySkills(folders),
  }));
  const skills = corpusFiles("skill").length;
  const counted = pairs.map(({ floor, ours }) => [floor.json.total, ours.json.kinds[0].total]);
  // Discovery leaves out a skill that lies among test data, which the plain script cannot tell.
  for (const total of counted.flat()) assert(Math.abs(total - skills) <= 5, `counted ${total} of ${skills}`);
  const [floor = 0, ours = 0] = (["floor", "ours"] as const).map((who) =>
    median(pairs.map((pair) => pair[who].seconds)),
  );
  verdict(
    `${counted[0]?.[1]} skills: ${ours.toFixed(2)} s against ${floor.toFixed(2)} s, ${(ours / floor).toFixed(2)}x (at most 2x; medians of ${RUNS}, interleaved)`,
    ours <= 2 * floor,
  );
}

/** Each file has its own name, hash and headings, which is the worst case for memory. */
function generate(name: string, files: number, paragraphs: number): string {
  const folder = join(box.base, name);
  const prose = "Some words about what to do next, and why that matters to the task. ".repeat(15);
  for (let n = 0; n < files; n++) {
    const more = ["license: MIT", "metadata:\n  version: 1", "allowed-tools: Read, Grep", `key-${n % 500}: true`][
      n % 4
    ];
    const headings = ["Overview", `The first step of number ${n}`, `The second step of number ${n}`];
    const body = headings.map((heading) => `## ${heading}\n\n${`${prose}\n\n`.repeat(paragraphs)}`).join("");
    writeTree(folder, {
      [`group-${n % 100}/skills/skill-${n}/SKILL.md`]: `---\nname: skill-${n}\ndescription: Use for task ${n}.\n${more}\n---\n${body}`,
    });
  }
  return folder;
}

function surveyGenerated(files: number, paragraphs: number) {
  const folder = generate(`${files}-${paragraphs}`, files, paragraphs);
  const runs = [1, 2, 3].map(() => surveySkills([folder]));
  const bytes = readFileSync(join(folder, "group-0/skills/skill-0/SKILL.md")).length * files;
  rmSync(folder, { recursive: true });
  for (const { json } of runs) assert.deepEqual([json.kinds[0].total, json.kinds[0].distinct], [files, files]);
  const [seconds, megabytes] = [median(runs.map((run) => run.seconds)), Math.max(...runs.map((run) => run.megabytes))];
  console.log(`       ${files} files, ${Math.round(bytes / 1e6)} MB: ${seconds.toFixed(2)} s, peak ${megabytes} MB`);
  return { seconds, megabytes };
}

function scale(): void {
  const small = surveyGenerated(10_000, 1);
  const large = surveyGenerated(100_000, 1);
  const heavy = surveyGenerated(10_000, 30);
  const growth = large.seconds / small.seconds;
  verdict(`ten times the files take ${growth.toFixed(1)}x the time (at most 11x)`, growth <= 11);
  verdict(`100,000 files peak at ${large.megabytes} MB (under 400)`, large.megabytes < 400);
  const extra = heavy.megabytes / small.megabytes;
  verdict(`thirty times the bytes take ${extra.toFixed(2)}x the memory (at most 1.5x)`, extra <= 1.5);
}

/** One run of each, since one takes minutes. DOTPACK_BENCH_FILES gives another size, and the time limit follows it. */
function million(): void {
  const files = Number(process.env.DOTPACK_BENCH_FILES ?? 1_000_000);
  const started = performance.now();
  const folder = generate("million", files, 1);
  console.log(`       wrote ${files} files in ${Math.round((performance.now() - started) / 1000)} s`);
  const ours = surveySkills([folder]);
  assert.deepEqual([ours.json.kinds[0].total, ours.json.kinds[0].distinct], [files, files]);
  const most = (300 * files) / 1_000_000;
  verdict(`${files} files take ${ours.seconds.toFixed(0)} s (at most ${most})`, ours.seconds <= most);
  verdict(`${files} files peak at ${ours.megabytes} MB (under 1000)`, ours.megabytes < 1000);
  const floor = measure([join(import.meta.dirname, "survey-floor.mjs"), folder]);
  assert.equal(floor.json.total, files);
  const ratio = (ours.seconds / floor.seconds).toFixed(2);
  console.log(`       ${ratio}x the floor script, which takes ${floor.seconds.toFixed(0)} s and ${floor.megabytes} MB`);
}

async function wide(): Promise<void> {
  const github = await startStandIn(CORPUS ?? "");
  try {
    for (const cache of ["cold", "warm"]) {
      const before = await github.requests();
      const { seconds, megabytes, json } = measure(
        [BIN, "survey", "--json", "--corpus", "schema-corpus.wide.yaml"],
        github.env,
      );
      const examples = json.kinds.reduce((sum: number, { total }: { total: number }) => sum + total, 0);
      const requests = (await github.requests()) - before;
      console.log(
        `       wide, ${cache} cache: ${examples} examples, ${seconds.toFixed(1)} s, peak ${megabytes} MB, ${requests} requests`,
      );
    }
  } finally {
    github.stop();
  }
}

const wanted = process.argv.slice(2);
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
try {
  for (const [name, run] of Object.entries({ corpus, scale, million, wide })) {
    if (wanted.length > 0 && !wanted.includes(name)) continue;
    if (CORPUS || name === "scale" || name === "million") await run();
    else console.log(`skipped ${name}: DOTPACK_CORPUS is not set`);
  }
} finally {
  box.dispose();
}
