// Random commands over resources that refer to each other, and plugins that depend on each other.
import fc from "fast-check";
import { expect, it } from "vitest";
import { gitRemote } from "../support/git-remote.js";
import { CONFIG, skill, team } from "../support/team.js";

const RUNS = Number(process.env.DOTPACK_MODEL_RUNS ?? 4);
const SEED = Number(process.env.DOTPACK_MODEL_SEED ?? 15);

/** a, b and c are in no plugin, p holds d, q holds e, and the plugin `far` holds x in another repository. */
const FOLDERS = { a: "skills", b: "skills", c: "skills", d: "p/skills", e: "q/skills" };
const NAMES = Object.keys(FOLDERS);

const linking = (name: string, others: string[]) => {
  const up = name > "c" ? "../../.." : "../..";
  return skill(
    name,
    `Go.\n${others.map((one) => `See [it](${up}/${FOLDERS[one]}/${one}/SKILL.md).\n`).join("")}`,
    FOLDERS[name],
  );
};
const depending = (dependencies: string[]) => ({
  "p/.claude-plugin/plugin.json": JSON.stringify({ name: "p", dependencies }),
});
const PLUGINS = [
  { name: "p", source: "./p" },
  { name: "q", source: "./q" },
  { name: "far", source: { source: "github", repo: "acme/far" } },
];

const word = fc.constantFrom(...NAMES, "plugin:p", "plugin:q", "plugin:far");
const hosts = fc.constantFrom(undefined, undefined, undefined, "codex");
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ run: fc.constant("add"), word, hosts }) },
  { weight: 2, arbitrary: fc.record({ run: fc.constant("remove"), word, hosts }) },
  fc.record({ run: fc.constantFrom("disable", "enable", "update"), word }),
  fc.record({ run: fc.constant("link"), word: fc.constantFrom(...NAMES), to: fc.subarray(NAMES, { maxLength: 2 }) }),
  fc.record({ run: fc.constant("depend"), to: fc.subarray(["q", "far"]) }),
);

it.each(
  fc
    .sample(fc.array(step, { minLength: 12, maxLength: 12 }), { numRuns: RUNS, seed: SEED })
    .map((steps, at) => [at, steps]),
)("run %i leaves nothing for check or install, and nothing behind", async (at, steps) => {
  const files = Object.assign(
    { ".claude-plugin/marketplace.json": JSON.stringify({ name: "shop", plugins: PLUGINS }) },
    ...Object.entries({ a: ["b"], b: ["c", "a"], c: [], d: ["c"], e: [] }).map(([name, to]) => linking(name, to)),
    depending(["q", "far"]),
  );
  const { lead, box, remote } = team(
    files,
    at % 2 ? { "dotpack.yaml": CONFIG } : { "dotpack.yaml": "version: 2\n", ".claude/": null, ".codex/": null },
  );
  gitRemote(box, skill("x"), { name: "far" });
  for (const [index, { run, word, hosts, to }] of steps.entries()) {
    const story = JSON.stringify(steps.slice(0, index + 1));
    if (run === "link" || run === "depend") remote.commit(run === "link" ? linking(word, to) : depending(to));
    const call =
      run === "add"
        ? lead.add(word, { hosts })
        : lead[run]
          ? lead[run]({ names: word, ...(hosts && { hosts }) })
          : lead.update();
    const { ok, diagnostics } = await call.catch((error) => ({ ok: error.code === "not-found" }));
    // Only the user can say what is to become of a plugin that has lost all its members.
    if (diagnostics?.some(({ message }) => message.includes("nothing left"))) return;
    const findings = (await lead.check()).findings.filter(({ severity }) => severity === "error");
    const lock = lead.exists("dotpack.lock") && lead.read("dotpack.lock");
    expect([ok, findings], `${story}\n${lead.read("dotpack.yaml")}${JSON.stringify(diagnostics)}`).toEqual([true, []]);
    expect((await lead.install()).written.files, story).toBe(0);
    expect(lead.exists("dotpack.lock") && lead.read("dotpack.lock"), story).toBe(lock);
  }
  // The list alone must give what the commands did.
  const installed = [lead.skills(), lead.skills(".agents/skills")];
  if (lead.packages() && at % 2) {
    lead.delete("dotpack.lock");
    const { ok } = await lead.install();
    expect(
      [ok, lead.skills(), lead.skills(".agents/skills")],
      JSON.stringify(steps) + lead.read("dotpack.yaml"),
    ).toEqual([true, ...installed]);
  }
  await lead.remove({ all: true });
  expect([lead.skills(), lead.skills(".agents/skills"), lead.exists("dotpack.lock")]).toEqual([[], [], false]);
});
