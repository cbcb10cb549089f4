import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCompoundSchema } from "genson-js";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { BUILT_IN_ADAPTERS } from "../../src/adapters/index.js";
import { survey } from "../../src/index.js";
import { KINDS } from "../../src/model/kind.js";
import { HostLayouts } from "../../src/package/host-layouts.js";
import { GitIgnores } from "../../src/sources/git-ignores.js";
import { openPlainLocal } from "../../src/sources/plain-tree.js";
import { readSelection, select } from "../../src/survey/corpus/select.js";
import { count } from "../../src/survey/count/count.js";
import { isCountedByEntry, listEntries, observe } from "../../src/survey/count/observe.js";
import { CORPUS, corpusRepositories, corpusTable, NEEDS_CORPUS } from "../support/corpus.js";
import { ROOT, sandbox } from "../support/sandbox.js";
import { findingsOf } from "../support/snapshot.js";
import { startStandIn } from "../support/standin.js";

async function anonymousGitHub() {
  const github = await startStandIn(CORPUS, ["--limit", "60"]);
  onTestFinished(github.stop);
  return sandbox(github.env);
}

let reading: ReturnType<typeof readCorpus>;

/** Every file that the survey finds at the newest commits, by kind and path. */
async function readCorpus() {
  const files = new Map();
  const hosts = new HostLayouts(BUILT_IN_ADAPTERS);
  for (const { repo, commit, folder } of corpusRepositories()) {
    // As on GitHub, the tree goes by its repository's name.
    const tree = { ...openPlainLocal(folder, folder, new GitIgnores(process.env)), lead: repo.split("/").slice(1) };
    for await (const file of readSelection(tree, await select(tree, { repo, commit, at: [] }, KINDS, hosts), hosts)) {
      const values = isCountedByEntry(file.kind)
        ? listEntries(file).map(({ value }) => value)
        : [file.document.strictFields];
      const { kind, document } = file;
      files.set(`${kind} ${repo}/${commit}/${file.path}`, {
        kind,
        keys: Object.keys(document.fields),
        examples: observe(file),
        values,
      });
    }
  }
  return files;
}

/** Where discovery departs on purpose from the path rules that made keys.tsv. docs/census.md lists the same. */
const EXPLAINED = [
  /^(missing rule|extra memory) .*\/copilot-instructions\.md$/,
  /^extra hook .*\/marketplace\.json$/,
  /^extra mcp-server .*\/categories\/.*\.toml$/,
  /^missing skill .*\/test-data\//,
  /^missing command .*\/references\/.* none$/,
];

describe.skipIf(!CORPUS)(`the survey of the corpus${NEEDS_CORPUS}`, () => {
  test("the skill and agent sources are exactly the baseline", () => {
    const { kinds } = parse(readFileSync(join(ROOT, "schema-corpus.yaml"), "utf8"));
    const listed = ["skill", "agent"].flatMap((kind) => kinds[kind].map((source) => ({ kind, ...source })));
    expect(listed).toEqual(
      corpusTable("baseline.tsv").map(({ kind, repo, commit, path }) => ({ kind, repo, commit, path })),
    );
  });

  test("all seven kinds fit in 60 requests, and give the recorded counts", async () => {
    const { context } = await anonymousGitHub();
    // Dialects are the adapters' judgement, which may improve after the evidence was recorded.
    const counts = ({ kinds }) =>
      kinds.map(({ total, fields, sections }) => ({
        total,
        sections,
        fields: fields.map(({ dialects: _, ...field }) => field),
      }));
    const live = await survey(context);
    expect(counts(live)).toEqual(counts(await survey({ ...context, offline: true })));
    expect(live.kinds.flatMap(({ drift, disagreements }) => [...drift, ...disagreements])).toEqual([]);
  });

  test("an update fits too, and finds that keywords is gone", async () => {
    const { code, json } = await (await anonymousGitHub()).start(["survey", "--update", "--check", "--json"]);
    expect([code, json.kinds.flatMap(({ drift }) => findingsOf(drift))]).toEqual([
      1,
      [expect.stringMatching(/^keywords: Lost: went from 1\/10 to 0\/10\. In [\w-]+\/[\w-]+ \(-1\)\.$/)],
    ]);
  });

  test("each file's keys agree with keys.tsv, or the difference is explained", async () => {
    reading ??= readCorpus();
    const files = await reading;
    const newest = new Set(corpusRepositories().map(({ commit }) => commit));
    const rows = corpusTable("keys.tsv").filter(
      ({ kind, path }) => kind !== "manifest" && newest.has(path.split("/")[2]),
    );
    const listed = new Set(rows.map(({ kind, path }) => `${kind} ${path}`));
    const differences = [
      ...[...files.keys()].filter((key) => !listed.has(key)).map((key) => `extra ${key}`),
      ...rows.flatMap(({ kind, path, status, keys = "" }) => {
        const file = files.get(`${kind} ${path}`);
        if (!file) return `missing ${kind} ${path}${kind === "command" ? ` ${status}` : ""}`;
        const ours = isCountedByEntry(kind) ? file.keys : file.examples[0].fields.map(({ name }) => name);
        return ours.join() === keys ? [] : `keys ${kind} ${path}`;
      }),
    ];
    expect(differences.filter((one) => !EXPLAINED.some((pattern) => pattern.test(one)))).toEqual([]);
    expect(rows.length - differences.length).toBeGreaterThan(7300);
  });

  test.each(KINDS)("keys, types and the always-present set of %s agree with genson-js", async (kind) => {
    reading ??= readCorpus();
    const strict = [...(await reading).values()]
      .filter((file) => file.kind === kind)
      .flatMap(({ examples, values }) => examples.map((example, index) => ({ example, value: values[index] })))
      .filter(({ example }) => example.status === "ok");
    const { fields, total } = count(strict.map(({ example }) => example));
    const theirs = createCompoundSchema(strict.map(({ value }) => value));
    const NAMES = { array: "list", object: "map", integer: "number" };
    const typesOf = (schema) => [
      ...new Set((schema.anyOf ?? [schema]).flatMap(({ type }) => type).map((type) => NAMES[type] ?? type)),
    ];
    expect(total).toBeGreaterThan(0);
    expect(Object.fromEntries(fields.map(({ name, types }) => [name, Object.keys(types).sort()]))).toEqual(
      Object.fromEntries(Object.entries(theirs.properties).map(([name, schema]) => [name, typesOf(schema).sort()])),
    );
    const always = fields.filter((field) => field.count === total).map(({ name }) => name);
    expect(always.sort()).toEqual((theirs.required ?? []).sort());
  });
});
