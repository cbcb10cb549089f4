import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { allowPlugins, validate } from "../../src/index.js";
import { checked } from "../support/checked.js";
import { markdown, ROOT, sandbox } from "../support/sandbox.js";

const FILE = "skills/a/SKILL.md";
const SKILL = { [FILE]: markdown("a") };
const rule = (more: object) => ({ id: "ours", category: "advice", summary: "Ours.", check: () => [], ...more });

function withExamples() {
  const box = sandbox();
  cpSync(join(ROOT, "examples/plugins"), box.project, { recursive: true });
  expect(box.run(["plugins", "allow"]).code).toBe(0);
  return box;
}

describe("the example plugins", () => {
  it("add a rule that is explained, reported and fixed", () => {
    const box = withExamples();
    box.write(SKILL);
    expect(box.run(["rules", "house/license"]).stdout).toContain("licence");
    expect(box.run(["validate", "--json"]).json.diagnostics).toMatchObject([{ rule: "house/license", fixable: true }]);
    expect(box.run(["validate", "--fix", "--strict"]).code).toBe(0);
    expect(box.read(FILE)).toBe(markdown("a", "license: MIT"));
  });

  it("add a host that is written, judged and read", () => {
    const box = withExamples();
    const source = box.pack({ "agents/a.md": markdown("a", "tools: Read, Bash") });
    expect(box.run(["install", source, "--host", "acme"]).code).toBe(0);
    expect(box.read(".acme/agents/a.toml")).toMatch(/tools = \[ ?"open", "run" ?]/);
    expect(box.run(["validate", "--json"]).json).toMatchObject({
      diagnostics: [],
      resources: [{ dialect: "acme", loads: { acme: true } }],
    });
    expect(box.run(["translate", ".acme/agents/a.toml", "--to", "claude-code"]).stdout).toContain("tools: Read, Bash");
  });
});

describe("a project's plugin", () => {
  const TELLTALE = `import { writeFileSync } from "node:fs"; writeFileSync("ran", "");
    export default { rules: [{ id: "ours", category: "advice", summary: "Ours.", check: () => [] }] };`;
  const PACKAGE = { ...SKILL, "dotpack.yaml": "plugins: [p.mjs]\n", "p.mjs": TELLTALE };
  const outcome = (box, cwd = box.project) => {
    const { json } = box.run(["validate", "--json"], { cwd });
    return [box.exists(join(cwd, "ran")), json.diagnostics.map(({ message }) => message).join()];
  };

  it.each([["validate"], ["rules"], ["plugins"], ["install", ".", "--dry-run"]])(
    "is not run by %s, even from inside its folder",
    (...args) => {
      const box = sandbox();
      box.write(PACKAGE);
      expect([box.run(args).code, box.exists("ran")]).toEqual([args[0] === "validate" ? 1 : 0, false]);
    },
  );

  it("runs once it is allowed, in that project alone", () => {
    const box = sandbox();
    box.write(PACKAGE);
    expect(outcome(box)).toEqual([false, expect.stringContaining("not allowed")]);
    box.run(["plugins", "allow", "p.mjs"]);
    expect(outcome(box, box.pack(PACKAGE))).toEqual([false, expect.stringContaining("not allowed")]);
    expect(outcome(box)).toEqual([true, ""]);
    expect(JSON.parse(box.read("../home/.dotpack/consents/allowed-plugins.json")).version).toBe(1);
  });

  it("stops when its content changes, or the permission is taken back", () => {
    const box = sandbox();
    box.write(PACKAGE);
    allowPlugins(box.context);
    box.write({ "p.mjs": `${TELLTALE}\n` });
    expect(outcome(box)).toEqual([false, expect.stringContaining("changed")]);
    allowPlugins(box.context);
    expect(box.run(["plugins", "revoke", "--json"]).json.plugins).toMatchObject([{ status: "not-allowed" }]);
    expect(outcome(box)[0]).toBe(false);
  });

  it("runs for one call with --allow-plugins, and never from the package that is checked", () => {
    const box = sandbox();
    box.run(["validate", box.pack(PACKAGE), "--allow-plugins"]);
    expect(box.exists("ran")).toBe(false);
    box.write(PACKAGE);
    box.run(["validate", "--allow-plugins"]);
    expect(box.exists("ran")).toBe(true);
  });

  it.each([
    ["a syntax error", "export default {"],
    ["a throw", 'throw new Error("no");'],
    ["no export", "export const a = 1;"],
    ["a newer interface", "export default { version: 2, rules: [{}] };"],
    ["an import of a neighbour, which was never allowed", 'export { default } from "./p.mjs";'],
  ])("with %s gives one error, and the rest is checked", (_, text) => {
    const box = sandbox();
    box.write({ ...PACKAGE, "dotpack.yaml": "plugins: [bad.mjs]\nhosts: [its-host]\n", "bad.mjs": text });
    const { code, json } = box.run(["validate", "--json", "--allow-plugins"]);
    expect(json).toMatchObject({
      diagnostics: [{ rule: "plugin", severity: "error", file: "bad.mjs" }],
      resources: [{ ok: true }],
    });
    expect([code, box.exists("ran"), json.diagnostics[0].message.includes("base64")]).toEqual([1, false, false]);
  });
});

describe("a plugin that misbehaves fails the run with one error", () => {
  const fail = () => {
    throw new Error("no");
  };
  const scopes = { project: [], personal: [] };
  const adapter = {
    id: "ours",
    label: "Ours",
    markers: scopes,
    kinds: { agent: { locations: scopes, emit: fail, rejections: fail } },
  };

  it.each([
    ["a rule that throws", { rules: [rule({ check: fail })] }],
    ["a rule that returns no list", { rules: [rule({ check: () => "bad" })] }],
    [
      "an edit outside the text",
      { rules: [rule({ check: () => [{ message: "a", fix: [{ start: -1, end: 0, text: "" }] }] })] },
    ],
    ["an id that is taken", { rules: [rule({ id: "bom" })] }],
    ["an adapter with no table", { adapters: [{ id: "ours", label: "Ours" }] }],
    ["an adapter named as a built-in one", { adapters: [{ ...adapter, id: "claude" }] }],
    [
      "a vocabulary that throws",
      {
        adapters: [
          {
            ...adapter,
            kinds: { agent: { ...adapter.kinds.agent, rejections: () => [], vocabulary: { tools: [], isTool: fail } } },
          },
        ],
      },
    ],
    ["an adapter that throws", { adapters: [adapter] }],
  ])("%s", async (_, plugin) => {
    const files = { "agents/a.md": markdown("a"), "skills/b/SKILL.md": markdown("b", "allowed-tools: Read") };
    expect(await checked(files, { plugins: [plugin] })).toMatchObject({
      ok: false,
      rules: ["plugin"],
      resources: [{}, {}],
    });
  });

  it.each([
    ["never settles", ({ document }) => ({ start: document.text.length, end: document.text.length, text: "!" })],
    ["breaks the file", () => ({ start: 4, end: 4, text: '"' })],
  ])("a fix that %s is not written", async (_, edit) => {
    const box = sandbox();
    box.write(SKILL);
    const plugins = [{ rules: [rule({ check: (subject) => [{ message: "a", fix: [edit(subject)] }] })] }];
    const { diagnostics } = await validate({ ...box.context, plugins, fix: true });
    expect([diagnostics[0].rule, box.read(FILE)]).toEqual(["not-fixed", SKILL[FILE]]);
  });
});

it.each([
  ["never answers", "return new Promise(() => {});", /took over 10 seconds/],
  ["fails later", 'Promise.reject(new Error("late")); return [];', /failed in the background: late/],
  ["leaves a timer", "setInterval(() => {}, 100); return [];", /Checked 1 resource/],
])("a rule that %s does not change the verdict", (_, code, message) => {
  const box = sandbox();
  box.write({
    "dotpack.yaml": "plugins: [p.mjs]\n",
    "p.mjs": `export default { rules: [{ id: "x", category: "advice", summary: "s", check() { ${code} } }] };`,
    "a/SKILL.md": "No frontmatter.\n",
  });
  const { code: exit, stdout, stderr } = box.run(["validate", "--allow-plugins"]);
  expect([exit, stdout + stderr]).toEqual([1, expect.stringMatching(message)]);
});
