import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { BUILT_IN_ADAPTERS } from "../../src/adapters/index.js";
import { convert, install, KINDS, schema, sync, translate, update, validate } from "../../src/index.js";
import { findSchemaFile } from "../../src/schema/find-schema.js";
import { upgradeSchemaText } from "../../src/schema/inherit.js";
import { fieldReference } from "../../src/schema/reference.js";
import { listEntries, loadSchema, parseSchema } from "../../src/schema/schema-file.js";
import { openSchemas } from "../../src/session/schemas.js";
import { checked } from "../support/checked.js";
import { markdown, ROOT, sandbox } from "../support/sandbox.js";

/** The shipped schema with one more field. */
function withField(kind: string, entry: object) {
  const own = parse(findSchemaFile(kind).text);
  return {
    [`schema/${kind}.yaml`]: stringify({ ...own, fields: [...(own.fields ?? []), { type: "string", ...entry }] }),
  };
}

async function translated(box, to: string, path = box.source) {
  const { files, results } = await translate({ ...box.context, path, to, allowLossy: true });
  const text = files.map(({ bytes }) => Buffer.from(bytes).toString()).join("");
  const grades = Object.fromEntries(results.flatMap(({ losses }) => losses.map(({ field, grade }) => [field, grade])));
  return { text, grades, paths: files.map(({ path }) => path) };
}

describe("each key of an entry changes its consumers, and no other", () => {
  const ALWAYS = ["editor", "reference"];
  const word = fc.stringMatching(/^zq[a-z]{4}$/);

  it("for any field's name", { timeout: 60_000 }, async () => {
    const property = fc.asyncProperty(fc.uniqueArray(word, { minLength: 2, maxLength: 2 }), async ([name, alias]) => {
      const box = sandbox();
      box.pack({
        "agents/real.md": markdown("real", `${name}: Big Title`),
        "agents/other.md": markdown("other", `${alias}${alias}: Big Title`),
        ".gemini/agents/back.md": markdown("back", "display_name: Big Title"),
      });
      const consumers = async (keys: object) => {
        box.write(withField("agent", { name, ...keys }));
        return {
          validator: (await validate({ ...box.context, paths: [box.source] })).diagnostics,
          there: await translated(box, "gemini-cli"),
          back: (await translated(box, "claude-code", join(box.source, ".gemini"))).text,
          editor: await schema({ ...box.context, kind: "agent", jsonSchema: true }),
          reference: fieldReference([await schema({ ...box.context, kind: "agent" })]),
        };
      };
      const before = await consumers({});
      for (const [keys, expected] of [
        [{ description: "A title." }, ALWAYS],
        [{ type: "number" }, ["validator", "there", ...ALWAYS]],
        [{ aliases: [alias + alias] }, ["validator", "there", ...ALWAYS]],
        [{ enum: ["a", "b"] }, ["validator", ...ALWAYS]],
        [{ pattern: "^[a-z]+$" }, ["validator", ...ALWAYS]],
        [{ max_length: 3 }, ["validator", ...ALWAYS]],
        [{ hosts: { "gemini-cli": "display_name" } }, ["there", "back", ...ALWAYS]],
        [{ when_lost: "behaviour" }, ["there", "reference"]],
      ]) {
        const after = await consumers(keys);
        const changed = Object.keys(before).filter((one) => JSON.stringify(before[one]) !== JSON.stringify(after[one]));
        expect([keys, changed]).toEqual([keys, expected]);
      }
    });
    await fc.assert(property, { numRuns: 2, endOnFailure: true });
  });
});

const TITLE = { name: "title", aliases: ["label"], hosts: { "gemini-cli": "display_name" } };

describe("an alias and a host's key", () => {
  it("hold under install, update, sync and convert, there and back", async () => {
    const box = sandbox();
    const agent = (name: string, label: string) => markdown(name, `label: ${label} # ours`);
    box.write({ ...withField("agent", TITLE), "AGENTS.md": "Be brief.\n", "own/agents/b.md": agent("b", "B") });
    box.write({ "dotpack.yaml": "version: 1\nhosts: [claude-code, gemini-cli]\nsync:\n  resources: own\n" });
    await install({ ...box.context, source: box.pack({ "agents/a.md": agent("a", "A") }) });
    expect(box.read(".claude/agents/a.md")).toBe(markdown("a", "title: A # ours"));
    box.pack({ "agents/a.md": agent("a", "New") });
    await update(box.context);
    expect(box.read(".gemini/agents/a.md")).toContain("\ndisplay_name: New\n");
    await sync(box.context);
    expect(box.read(".gemini/agents/b.md")).toContain("\ndisplay_name: B\n");
    box.write({ ".gemini/agents/c.md": markdown("c", "display_name: C") });
    await convert({ ...box.context, from: "gemini-cli", to: "copilot", kinds: ["agent"] });
    expect(box.read(".github/agents/c.agent.md")).toContain("\ntitle: C\n");
  });

  it("hold in a rule that sync renders from a scope, and in an edit that it takes back", async () => {
    const box = sandbox();
    const scope = (title: string) =>
      `<!-- dotpack:scope ${JSON.stringify({ name: "db", globs: ["*.sql"], title })} -->`;
    box.write({
      ...withField("rule", { name: "title", hosts: { cursor: "shown" } }),
      "dotpack.yaml": "version: 1\nhosts: [cursor]\nsync:\n  targets: [.cursor/rules]\n",
      "AGENTS.md": `Be brief.\n\n${scope("Old")}\nUse indexes.\n<!-- /dotpack:scope -->\n`,
    });
    await sync(box.context);
    const rule = ".cursor/rules/db.mdc";
    expect(box.read(rule)).toContain("\nshown: Old\n");
    box.write({ [rule]: box.read(rule).replace("shown: Old", "shown: New") });
    expect((await sync({ ...box.context, reverse: rule })).ok).toBe(true);
    expect(box.read("AGENTS.md")).toMatch(/"?title"?: ?"?New/);
  });

  it.each([
    ["skill", "skills/a/SKILL.md", markdown("a", "label: A"), "gemini-cli", "\nshown: A\n"],
    ["command", "commands/a.md", "---\nlabel: A\n---\nGo.\n", "gemini-cli", 'shown = "A"'],
    ["command", ".gemini/commands/a.toml", 'label = "A" # ours\nprompt = "Go."\n', "gemini-cli", 'shown = "A" # ours'],
    ["rule", ".claude/rules/a.md", "---\nlabel: A\n---\nGo.\n", "cursor", "\nshown: A\n"],
    ["mcp-server", ".mcp.json", '{"mcpServers":{"a":{"command":"a","label":"A"}}}', "gemini-cli", '"shown": "A"'],
    [
      "hook",
      "hooks/hooks.json",
      '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"true","label":"A"}]}]}}',
      "gemini-cli",
      '"shown": "A"',
    ],
  ])("hold for a %s, from %s", async (kind, path, text, host, expected) => {
    const box = sandbox();
    box.write(withField(kind, { ...TITLE, hosts: { [host]: "shown" }, when_lost: "behaviour" }));
    box.pack({ [path]: text });
    const there = await translated(box, host);
    expect([there.text, there.grades]).toEqual([
      expect.stringContaining(expected),
      expect.not.objectContaining({ title: expect.anything() }),
    ]);
    const { grades } = await translated(box, "codex");
    expect(
      Object.keys(grades)
        .filter((field) => field.endsWith("title"))
        .map((field) => grades[field]),
    ).toEqual(["behaviour"]);
  });

  it("keep a skill with a host's own key out of the shared folder, and a host's own file as it is", async () => {
    const box = sandbox();
    box.write({ ...withField("skill", TITLE), ...withField("agent", TITLE) });
    const own = markdown("b", "display_name:   B\nmax_turns: 3 # enough");
    box.pack({ "skills/a/SKILL.md": markdown("a", "title: A"), ".gemini/agents/b.md": own });
    const { paths, text } = await translated(box, "gemini-cli");
    expect([paths.sort(), text]).toEqual([
      [".gemini/agents/b.md", ".gemini/skills/a/SKILL.md"],
      expect.stringContaining(own),
    ]);
  });

  it.each(["user_invocable: sometimes", "user_invocable: true\nuser-invocable: false", "tags: [a]"])(
    "leave a skill with %j byte for byte",
    async (more) => {
      const box = sandbox();
      box.pack({ "skills/a/SKILL.md": markdown("a", more) });
      expect((await translated(box, "claude-code")).text).toBe(markdown("a", more));
    },
  );

  it("never come from a package, nor for a personal install from the working folder", async () => {
    const box = sandbox();
    const files = { ...withField("agent", TITLE), "agents/a.md": markdown("a", "label: A") };
    await install({ ...box.context, source: box.pack(files), hosts: ["claude-code"] });
    await install({ ...box.context, cwd: box.source, source: ".", global: true, hosts: ["claude-code"] });
    for (const root of [box.project, box.home])
      expect(box.read(join(root, ".claude/agents/a.md"))).toBe(files["agents/a.md"]);
  });

  it("restore as the lock has them, though the alias is newer", async () => {
    const box = sandbox();
    await install({
      ...box.context,
      source: box.pack({ "agents/a.md": markdown("a", "label: A") }),
      hosts: ["claude-code"],
    });
    box.write(withField("agent", TITLE));
    rmSync(join(box.project, ".claude"), { recursive: true });
    expect((await install(box.context)).ok).toBe(true);
    expect(box.read(".claude/agents/a.md")).toContain("label: A");
  });
});

describe("an alias that would grant", () => {
  it.each([
    ["skill", "skills/a/SKILL.md", "allowed_tools: Read", "allowed-tools: Read"],
    ["command", "commands/a.md", "allowedTools: Bash", "allowed-tools: Bash"],
    ["agent", "agents/a.md", "asks: bypassPermissions", "permissionMode: bypassPermissions"],
  ])("stays as it is spelled in a %s until the user consents", async (_, path, spelled, real) => {
    const box = sandbox();
    box.write({
      "schema/agent.yaml": findSchemaFile("agent").text.replace("- name: permissionMode\n", "$&    aliases: [asks]\n"),
    });
    const options = { ...box.context, source: box.pack({ [path]: markdown("a", spelled) }), hosts: ["claude-code"] };
    const { results } = await install(options);
    expect(results).toMatchObject([
      { status: "installed", losses: [{ message: expect.stringContaining("--allow-exec") }] },
    ]);
    await install({ ...box.context, allowExec: true });
    expect(box.read(`.claude/${path}`)).toBe(markdown("a", spelled));
    await update({ ...box.context, allowExec: true });
    expect(box.read(`.claude/${path}`)).toBe(markdown("a", real));
    rmSync(join(box.project, ".claude"), { recursive: true });
    await install(box.context);
    expect(box.read(`.claude/${path}`)).toBe(markdown("a", real));
  });
});

describe("when_lost", () => {
  it("refuses a host that cannot keep a limit", async () => {
    const box = sandbox();
    box.write(withField("agent", { name: "zone", when_lost: "permission" }));
    const source = box.pack({ "agents/a.md": markdown("a", "zone: docs") });
    const { results } = await install({ ...box.context, source, hosts: ["claude-code", "gemini-cli"] });
    expect(results.map(({ status }) => status)).toEqual(["installed", "refused"]);
  });

  it("lowers a guess from a key's name, and no limit that a host's table knows", async () => {
    const box = sandbox();
    const own = withField("agent", { name: "approval_by", when_lost: "note" })["schema/agent.yaml"];
    box.write({ "schema/agent.yaml": own.replace(/- name: (tools|permissionMode)\n/g, "$&    when_lost: note\n") });
    box.pack({ "agents/a.md": markdown("a", "approval_by: Ada\npermissionMode: plan\ntools: Read") });
    expect((await translated(box, "codex")).grades).toEqual({
      approval_by: "note",
      permissionMode: "permission",
      tools: "permission",
    });
  });
});

describe("a project's older or shorter schema", () => {
  const old = (kind: string, version: number, rest: string) =>
    `format: dotpack-schema\nversion: ${version}\nkind: ${kind}\ntemplate: { shape: file, body: required }\n${rest}`;

  it.each([1, 2])("of version %i keeps the shipped keys, grades and limits", async (version) => {
    const box = sandbox();
    box.write({
      "schema/agent.yaml": old("agent", version, "excluded: [{ name: maxTurns, reason: adapter-layer }]\n"),
      "schema/skill.yaml": old(
        "skill",
        version,
        "fields: [{ name: description, type: string }, { name: userInvocable, type: boolean }]\n",
      ),
    });
    const long = `---\nname: b\ndescription: ${"Use it. ".repeat(130)}\npaths: src\nmodel: [a]\nuserInvocable: true\n---\nGo.\n`;
    box.pack({ "agents/a.md": markdown("a", "maxTurns: 3"), "skills/b/SKILL.md": long });
    const { text, grades } = await translated(box, "gemini-cli");
    expect(grades).toEqual({ paths: "permission", model: "behaviour" });
    for (const part of ["max_turns: 3", long]) expect(text).toContain(part);
    const { diagnostics } = await validate({ ...box.context, paths: [box.source] });
    expect(diagnostics.map(({ rule }) => rule)).toContain("description-length");
  });

  it("is upgraded with what it inherits, and with its comments", () => {
    const text = upgradeSchemaText(
      old("agent", 1, "excluded:\n  # Ours\n  - { name: maxTurns, reason: adapter-layer }\n"),
    );
    expect(parseSchema({ file: "", text })).toMatchObject({ version: 2, excluded: [{ hosts: { opencode: "steps" } }] });
    expect([text.includes("# Ours"), upgradeSchemaText(text)]).toEqual([true, text]);
  });
});

it.each([
  ["agent", { hosts: { "gemini-cli": "shown" } }, /hosts.gemini-cli: Gemini CLI rejects the key "shown"/],
  ["agent", { hosts: { codex: "shown" } }, /Codex.* rejects the key "shown"/],
  ["agent", { hosts: { opencode: "shown" } }, /rejects the key "shown"/],
  ["agent", { hosts: { nowhere: "shown" } }, /There is no host "nowhere"/],
  ["agent", { hosts: { opencode: "steps" } }, /already that host's key/],
  ["agent", { hosts: { cursor: "description" } }, /already that host's key for description/],
  ["skill", { hosts: { "claude-code": "allowed-tools" } }, /cannot stand for another field/],
  ["agent", { pattern: "(" }, /pattern: This is not a regular expression/],
  ["agent", { aliases: ["model"] }, /"model" is a field of its own/],
  ["agent", { aliases: ["max-turns"] }, /also a key of maxTurns/],
  ["agent", { name: "model" }, /listed twice/],
])("a %s schema with %j is an error at its line", async (kind, keys, message) => {
  const files = {
    ...withField(kind, { name: "title", ...keys }),
    "agents/a.md": markdown("a"),
    "skills/b/SKILL.md": markdown("b"),
  };
  const error = await checked(files).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).toMatch(/\.yaml:\d+: fields\[/);
});

describe.each(["skills/a/SKILL.md", "agents/a.md"])("the optional fields of %s", (path) => {
  it("are typed, and a wrong one is a warning that stops no install", async () => {
    const text = markdown(
      "a",
      "compatibility: [x]\nmetadata:\n  a: [b]\ntags: git\nscopes: 3\ncreatedAt: yesterday\nupdatedAt: 2025-13-01",
    );
    const { diagnostics, box } = await checked({ [path]: text });
    expect(diagnostics.map((one) => `${one.severity} ${one.path}`)).toEqual(
      ["compatibility", "metadata.a", "tags", "scopes", "createdAt", "updatedAt"].map((field) => `warning ${field}`),
    );
    await install({ ...box.context, source: box.pack({ [path]: text }), hosts: ["claude-code"] });
    expect(box.read(`.claude/${path}`)).toBe(text);
  });
});

it("the limits hold for each item of a list, and beside a required text", () => {
  const own = withField("agent", { name: "zones", type: ["string", "list"], enum: ["a"] })["schema/agent.yaml"];
  const box = sandbox();
  box.write({ "schema/agent.yaml": own.replace("- name: description\n", "$&    pattern: ^[^!]*$$\n") });
  return schema({ ...box.context, kind: "agent", jsonSchema: true }).then((json) => {
    const accepts = new Ajv({ strictTypes: false }).compile(json);
    const tried = [
      { zones: "a" },
      { zones: ["a"] },
      { zones: "b" },
      { zones: ["b"] },
      { description: "!" },
      { description: " " },
    ];
    expect(tried.map((more) => accepts({ name: "a", description: "b", ...more }))).toEqual([
      true,
      true,
      false,
      false,
      false,
      false,
    ]);
  });
});

it("the shipped schemas agree with the hosts' tables, and the field reference is current", () => {
  for (const kind of KINDS) {
    const edited = (one) => ({ ...findSchemaFile(one), text: `${findSchemaFile(one).text}\n` });
    const { entries } = openSchemas(edited, BUILT_IN_ADAPTERS).schemaFor(kind);
    expect(entries).toEqual(listEntries(loadSchema(kind)));
    expect(entries.filter(({ description }) => !description)).toEqual([]);
  }
  expect(readFileSync(join(ROOT, "docs/fields.md"), "utf8")).toBe(
    fieldReference(KINDS.map((kind) => loadSchema(kind))),
  );
});

describe("an agent's subfolder", () => {
  it("is kept where the host reads subfolders, and an earlier flat copy moves there unless it is only restored", async () => {
    const box = sandbox();
    const source = box.pack({ "agents/team/a.md": markdown("a") });
    const { results } = await install({ ...box.context, source, hosts: ["claude-code", "gemini-cli"] });
    expect(results.flatMap(({ paths }) => paths)).toEqual(
      [".claude/agents/team/a.md", ".gemini/agents/a.md"].map((path) => join(box.project, path)),
    );
    for (const [run, place] of [
      [update, "team/a.md"],
      [(context) => install({ ...context, frozen: true }), "a.md"],
      [(context) => install({ ...context, source, hosts: ["claude-code"] }), "team/a.md"],
    ]) {
      rmSync(join(box.project, ".claude"), { recursive: true });
      box.write({
        ".claude/agents/a.md": markdown("a"),
        "dotpack.lock": box.read("dotpack.lock").replace(".claude/agents/team/", ".claude/agents/"),
      });
      expect((await run(box.context)).ok).toBe(true);
      const copies = [".claude/agents/a.md", ".claude/agents/team/a.md"].filter(box.exists);
      expect(copies).toEqual([`.claude/agents/${place}`]);
      expect(box.read("dotpack.lock")).toContain(copies[0]);
    }
  });
});
