import { describe, expect, it } from "vitest";
import { install } from "../../src/index.js";
import { askHost, play } from "../support/oracle.js";
import { markdown, sandbox } from "../support/sandbox.js";

const rule = (glob: string, text: string) => `---\npaths: ["${glob}"]\n---\n${text}\n`;

/** Without the leave to use any tool unasked, which would hide a folder that the host keeps its model out of. */
const READ_TOOLS = { "gemini-cli": ["read_file", "file_path"], opencode: ["read", "filePath"] };

describe.each(["gemini-cli", "codex", "opencode"])("%s", (host) => {
  it.each(["project", "personal"])("lets its model read a %s rule with globs, and does not load it", async (scope) => {
    const box = sandbox();
    const source = box.pack({ "rules/sql.md": rule("@db/*.sql", "USE-INDEXES") });
    await install({ ...box.context, source, hosts: [host], scope, all: true, kinds: ["rule"] });
    const memory = {
      "gemini-cli": ".gemini/GEMINI.md",
      codex: ".codex/AGENTS.md",
      opencode: ".config/opencode/AGENTS.md",
    }[host];
    const [, path] = /read `(.*?)`/.exec(
      box.read(scope === "project" ? memory.replace(/.*\//, "") : `${box.home}/${memory}`),
    );
    const [tool, key] = READ_TOOLS[host] ?? [];
    const step = tool ? { tool, isExact: true, input: { [key]: path } } : { shell: `cat '${path}'` };
    const { requests } = await askHost(host, box, ["--session", JSON.stringify({ prompt: "go", ...step })]);
    const sent = JSON.parse(requests)
      .map(({ body }) => JSON.stringify(body))
      .filter((text) => text.includes("`@db/*.sql`"));
    expect([sent[0].includes("USE-INDEXES"), sent.at(-1).includes("USE-INDEXES")]).toEqual([false, true]);
  });
});

it("Gemini CLI runs an explicit-only skill with files as a command, and does not offer it to its model", async () => {
  const box = sandbox();
  const skill = markdown("deploy", "disable-model-invocation: true", "Follow steps.md.\n");
  const source = box.pack({ "skills/deploy/SKILL.md": skill, "skills/deploy/steps.md": "THE-STEPS\n" });
  await install({ ...box.context, source, hosts: ["gemini-cli"], scope: "personal" });
  const steps = [{ id: "a", find: "this skill are in `(.*?)`", read: "{{1}}/steps.md" }];
  const run = await play("gemini-cli", box, { prompt: "/deploy", steps });
  expect([run.step("a").result, run.requests.includes("help with deploy")]).toEqual([
    expect.stringContaining("THE-STEPS"),
    false,
  ]);
});

it("Codex gives no shell to an agent that may only write, and keeps no other limit of an agent's file", async () => {
  const box = sandbox();
  await install({
    ...box.context,
    source: box.pack({ "agents/writer.md": markdown("writer", "tools: Write") }),
    hosts: ["codex"],
  });
  const limits =
    'sandbox_mode = "read-only"\n[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "echo no >&2; exit 2"';
  box.write({
    ".codex/agents/reader.toml": `name = "reader"\ndescription = "Reads"\ndeveloper_instructions = "Read."\n${limits}\n`,
  });
  const steps = ["writer", "reader"].map((agent) => ({
    agent,
    steps: [{ shell: `touch ${agent}-ran` }, { write: `${agent}-wrote`, content: "x\n" }],
  }));
  const { files } = await play("codex", box, { prompt: "go", steps });
  expect(
    Object.keys(files)
      .filter((path) => /-(ran|wrote)$/.test(path))
      .sort(),
  ).toEqual(["reader-ran", "reader-wrote", "writer-wrote"]);
});

it("OpenCode gives each position of a command one argument", async () => {
  const box = sandbox();
  await install({
    ...box.context,
    source: box.pack({ "commands/move.md": "Move <$0> to <$1>.\n" }),
    hosts: ["opencode"],
  });
  expect((await play("opencode", box, { prompt: "/move a b c", steps: [] })).requests).toContain("Move <a> to <b>.");
});
