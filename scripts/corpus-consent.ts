// How many corpus resources need consent or are refused on some host, and why. Each is planned alone, host by host.
//   DOTPACK_CORPUS=… npx tsx scripts/corpus-consent.ts

import { KINDS } from "../src/index.js";
import { groupBy, unique } from "../src/model/collections.js";
import { planCorpus } from "../test/support/corpus-plans.js";
import { openSandbox } from "../test/support/scratch.js";

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const count = (rows) => unique(rows.map(({ found }) => found)).length;

const causeOf = (command: string) =>
  /^in its prompt/.test(command) ? "shell line" : (/^([\w-]+): /.exec(command)?.[1] ?? "hook or server");

/** Each cause with the number of resources that have it, the commonest first. */
const tally = (rows, causesOf) =>
  [
    ...groupBy(
      rows.flatMap((one) => causesOf(one).map((cause) => ({ ...one, cause }))),
      ({ cause }) => cause,
    ),
  ]
    .map(([cause, own]) => [cause, count(own)])
    .sort((a, b) => b[1] - a[1])
    .map((pair) => pair.join(" "))
    .join(", ");

const box = openSandbox();
const { rows } = await planCorpus(box.context, KINDS);
box.dispose();
row("Kind", "Resources", "Need `--allow-exec`", "Why", "Refused on some host", "Why");
row(...Array(6).fill("---"));
for (const [kind, own] of groupBy(rows, ({ kind }) => kind)) {
  const running = own.filter(({ commands }) => commands.length > 0);
  const refused = own.filter(({ verdict }) => verdict === "refused");
  row(
    kind,
    count(own),
    count(running),
    tally(running, ({ commands }) => commands.map(causeOf)),
    count(refused),
    tally(refused, ({ widened }) => (widened.length > 0 ? widened : ["cannot load"])),
  );
}
