import { join } from "node:path";
import { expect, test } from "vitest";
import { addSources, survey } from "../../src/index.js";
import { listDays } from "../../src/survey/count/history.js";
import { gitIn, gitRemote } from "../support/git-remote.js";
import { sandbox } from "../support/sandbox.js";
import { skillsWith, writeCorpus } from "../support/snapshot.js";

function grown(box) {
  const on = (date: string) => Object.assign(box.env, { GIT_COMMITTER_DATE: `${date}T12:00:00Z` });
  on("2025-01-10");
  const remote = gitRemote(box, skillsWith(["old: 1"]));
  on("2025-05-20");
  remote.commit(skillsWith(["", "tags: [a]"]));
  on("2025-10-31");
  return { ...remote, last: remote.commit(skillsWith(["tags: [a]", "tags: [a]", ""])) };
}

const lineOf = (history) => history.map(({ date, count, total }) => `${date} ${count}/${total}`);

test("the history counts each git source at earlier commits, and names the sources that have none", async () => {
  const box = sandbox();
  const { url, last, commit } = grown(box);
  commit(skillsWith(["after-the-pin: 1"]));
  gitIn(box.base, box.env, "clone", "--quiet", "--depth=2", url, "shallow");
  const folders = [box.pack(skillsWith([""])), join(box.base, "shallow")];
  writeCorpus(box, { sources: [{ git: url, commit: last }, ...folders.map((folder) => ({ folder }))] });
  const { kinds, history } = await survey({ ...box.context, history: true });
  expect(lineOf(kinds[0].fields.find(({ name }) => name === "tags").history)).toEqual([
    "2025-01-31 0/1",
    "2025-04-30 0/1",
    "2025-07-31 1/2",
    "2025-10-31 2/3",
  ]);
  expect(kinds[0].formerFields.map(({ name }) => name)).toEqual(["old"]);
  expect(history).toEqual({
    every: "3m",
    sources: [url],
    without: [
      { source: folders[0], reason: "it is in no git repository that has a commit" },
      { source: folders[1], reason: "it is a shallow clone" },
    ],
  });
});

test("a folder of a checkout has its history, at any step", () => {
  const box = sandbox();
  const from = join(grown(box).folder, "skills");
  expect(box.run(["survey", "--from", from, "--history", "--every", "6m"]).stdout).toMatch(
    /History +2025-04-30 +2025-10-31\n.*tags +0\/1 +2\/3/s,
  );
  expect(box.run(["survey", "--from", from, "--history", "--every", "soon"]).code).toBe(2);
});

test("a short commit id is found in a shallow clone", async () => {
  const box = sandbox();
  const { url, last } = grown(box);
  gitIn(box.base, box.env, "clone", "--quiet", "--depth=2", url, "shallow");
  const { sources } = await addSources({ ...box.context, sources: [`file://${box.base}/shallow#${last.slice(0, 9)}`] });
  expect(sources[0].commit).toBe(last);
});

test("the dates go back from the newest commit's day to the oldest's", () => {
  const days = listDays(Date.parse("2025-01-01T23:00Z"), Date.parse("2025-01-15T01:00Z"), "1w");
  expect(days).toEqual(["2025-01-01", "2025-01-08", "2025-01-15"].map(Date.parse));
});
