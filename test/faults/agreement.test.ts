import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { BUILT_IN_ADAPTERS } from "../../src/adapters/index.js";
import { allowPlugins, convert, install, sync, translate, update, validate } from "../../src/index.js";
import { markdown, openSandbox, writeTree } from "../support/sandbox.js";

/** A host whose folders, endings and memory file no built-in table knows. */
const ODD_HOST = `export default ({ agentSupport, allowList, checks, skillSupport, textFile }) => {
  const both = (path) => ({ project: [path], personal: ["~/" + path] });
  const folder = (path) => ({ project: path, personal: "~/" + path });
  const byHand = (path, emit) => ({ locations: both(path), rejections: () => [], emit(one, { scope }) {
    const output = emit(one);
    return { outputs: [{ ...output, path: (scope === "personal" ? "~/" : "") + output.path }], losses: [] };
  } });
  return { adapters: [{ id: "odd", label: "Odd", markers: both(".odd"), kinds: {
    skill: skillSupport({ label: "Odd", folder: folder(".odd/abilities"), rejects: [] }),
    agent: agentSupport({
      label: "Odd", folder: folder(".odd/crew"), extension: ".persona", promptKey: "orders",
      tools: allowList({ of: { Read: ["open"] } }), models: { known: /^odd-/ }, keys: {}, unknownKeys: "ignored",
      rejects: [checks.brokenSyntax],
    }),
    command: byHand(".odd/macros", ({ name, content }) => textFile(".odd/macros/" + name + ".txt", content)),
    rule: byHand(".odd/laws", ({ name, content }) => textFile(".odd/laws/" + name + ".md", content)),
    memory: byHand("ODD.md", ({ name, content }) => ({ type: "block", path: "ODD.md", id: name, text: content })),
    "mcp-server": byHand(".odd/wiring.json", ({ name, command, url }) =>
      ({ type: "entry", path: ".odd/wiring.json", key: ["mcpServers", name], value: { command: command ?? url } })),
  } }] };
};`;

const json = JSON.stringify;
const hook = (event, command) =>
  json({ hooks: { [event]: [{ matcher: "Bash", hooks: [{ type: "command", command }] }] } });

/** Each place of a Claude Code set-up, with what may stand there: sound, in need of repair, limited, or broken. */
const CHOICES = {
  ".claude/skills/plain/SKILL.md": [markdown("plain"), "# Plain\n\nDo it plainly.\n", markdown("plain", "model: opus")],
  ".claude/skills/manual/SKILL.md": [markdown("manual", "disable-model-invocation: true"), markdown("manual", "", "")],
  ".claude/skills/odd/skill.md": ["\uFEFF---\nname: Odd One\ndescription: Use when: asked.\n---\nGo.\n"],
  ".claude/agents/reader.md": ["tools: Read, Grep", "color: blue\nmaxTurns: 3", "tools: 3"].map((more) =>
    markdown("reader", more),
  ),
  ".claude/commands/git/fix.md": [
    "Fix $ARGUMENTS.\n",
    "---\nargument-hint: [a] [b]\n---\nTake $0 and $1.\n",
    "---\ndescription: None\n---\n",
  ],
  ".claude/rules/style.md": ["Be brief.\n", '---\npaths: ["src/**"]\n---\nUse tabs.\n'],
  ".claude/settings.json": [hook("PreToolUse", "exit 2"), hook("Notification", "true")],
  ".mcp.json": [{ command: "db", env: { A: "${A}" } }, { type: "sse", url: "http://127.0.0.1:9" }, { args: [] }].map(
    (db) => json({ mcpServers: { db } }),
  ),
};

const packages = fc
  .record(Object.fromEntries(Object.entries(CHOICES).map(([path, texts]) => [path, fc.constantFrom(...texts)])), {
    requiredKeys: [],
  })
  .filter((files) => Object.keys(files).length > 0);

const HOSTS = [...BUILT_IN_ADAPTERS.map(({ id }) => id), "odd"];

/** Runs `task` with a maker of fresh projects, each with the plugin allowed and the package in its folder `project`. */
async function withProjects(files, host: string, task) {
  const box = openSandbox();
  let count = 0;
  const project = (isInPlace = false) => {
    const cwd = writeTree(join(box.base, `${count++}/project`), { "odd.mjs": ODD_HOST });
    writeTree(cwd, { "dotpack.yaml": json({ plugins: ["odd.mjs"], hosts: [host], sync: { resources: "project" } }) });
    writeTree(isInPlace ? cwd : join(cwd, "project"), files);
    allowPlugins({ ...box.context, cwd });
    return { ...box.context, cwd };
  };
  await task(project).finally(box.dispose);
}

const evenIfGated = (call) => call.catch((error) => error.report ?? Promise.reject(error));

/** A rule may come with a setting that lets the model read its file, which is no resource. */
const ownPaths = ({ kind, paths }) => paths.filter((path) => kind !== "rule" || !path.endsWith(".json"));

const inPackage = (file: string) => file.replace(/^(\.\/)?project\//, "");

/** What a report says of each resource, less what depends on where the source lies. */
const gist = ({ results, diagnostics }) => ({
  results: results
    .map(({ kind, name, host, status, losses, reason }) => {
      // Only a source that stays beside its copy can be read twice, or be there already.
      const own = losses.filter(({ field }) => field !== "borrowed");
      return json([kind, name, host, status === "unchanged" ? "installed" : status, own, reason]);
    })
    .sort(),
  diagnostics: diagnostics.map(({ rule, file, line, message }) => json([rule, inPackage(file), line, message])).sort(),
});

it.each(HOSTS)("every command sees the same resources, repairs, losses and refusals for %s", (host) => {
  const property = fc.asyncProperty(packages, fc.boolean(), (files, allowLossy) =>
    withProjects(files, host, async (project) => {
      const consent = { allowExec: true, allowLossy };
      const listed = await install({ ...project(), source: "./project", list: true });
      const checked = await validate({ ...project(), paths: "./project" });
      expect(checked.resources.map(({ kind, name, file }) => [kind, name, inPackage(file)])).toEqual(
        listed.resources.map(({ kind, name, path }) => [kind, name, path]),
      );
      const installed = await evenIfGated(install({ ...project(), ...consent, source: "./project", all: true, host }));
      expect(installed.results).toHaveLength(listed.resources.length);
      const others = [
        evenIfGated(translate({ ...project(), ...consent, path: "./project", to: host })),
        evenIfGated(translate({ ...project(), ...consent, path: "./project", to: host, out: "out" })),
        sync({ ...project(), ...consent, host }),
        ...(host === "claude-code" ? [] : [convert({ ...project(true), ...consent, from: "claude-code", to: host })]),
      ];
      for (const report of await Promise.all(others)) expect(gist(report)).toEqual(gist(installed));
    }),
  );
  return fc.assert(property, { seed: 11, numRuns: 20 });
});

it.each(HOSTS.flatMap((host) => ["project", "personal"].map((scope) => [host, scope])))(
  "whatever is written for %s in the %s scope is found again",
  (host, scope) => {
    const property = fc.asyncProperty(packages, (files) =>
      withProjects({ ...files, "AGENTS.md": "Be kind.\n" }, host, async (project) => {
        const context = { ...project(), allowExec: true, allowLossy: true, scope };
        const home = writeTree(join(context.cwd, "../home"), { ".": null });
        const here = {
          ...context,
          home,
          env: { ...context.env, DOTPACK_HOME: join(context.home, ".dotpack") },
          force: true,
        };
        const { results } = await install({ ...here, source: "./project", all: true, host });
        const written = [...new Set(results.flatMap(ownPaths))].filter(
          // No host loads what lies in dotpack's own folders, and dotpack reads no plugin of OpenCode's.
          (path) => !/openai\.yaml$|\/\.?dotpack[/-](?!test-)/.test(path),
        );
        if (written.length === 0) return;
        const root = scope === "project" ? context.cwd : home;
        const found = await validate({ cwd: context.cwd, env: context.env, paths: [root] });
        expect(found.resources.map(({ file }) => file)).toEqual(expect.arrayContaining(written));
        expect(found.resources.filter(({ ok }) => !ok).map(({ file }) => file)).not.toContainEqual(
          expect.stringContaining(".odd/crew"),
        );
        const neutral = await convert({ ...here, from: host, to: "ir", dryRun: true });
        expect(neutral.neutral.resources).toBeGreaterThanOrEqual(written.length);
      }),
    );
    return fc.assert(property, { seed: 12, numRuns: 8 });
  },
);

it("update reports the repairs that install does", () =>
  withProjects({ "skills/a/SKILL.md": markdown("a") }, "claude-code", async (project) => {
    const context = project();
    await install({ ...context, source: "./project" });
    writeTree(context.cwd, { "project/skills/a/SKILL.md": "---\nname: a\n---\nDo it plainly.\n" });
    const repairs = ({ diagnostics }) => diagnostics.map(({ rule, message }) => [rule, message]);
    const expected = [["repair", expect.stringContaining("missing description")]];
    expect([repairs(await update(context)), repairs(await install({ ...context, source: "./project" }))]).toEqual([
      expected,
      expected,
    ]);
  }));
