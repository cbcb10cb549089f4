import fc from "fast-check";

const from = (alphabet: string) => fc.noBias(fc.constantFrom(...alphabet));
const triple = fc.tuple(from("bcdfghjkmnpqrstvwz"), from("BCDFGHJKLMNPQRSTVWZ"), from("23456789"));

/** The random part of a secret: 36 characters, of which every shape keeps the first 12. */
const core = fc.array(triple, { minLength: 12, maxLength: 12 }).map((triples) => triples.flat().join(""));

/** Ways to write a secret that give it away wherever they stand. */
const SHAPES: ((random: string) => string)[] = [
  (random) => `ghp_${random}`,
  (random) => `github_pat_${random}_${random}`,
  (random) => `sk-ant-api03-${random}`,
  (random) => `xoxb-2048-${random}`,
  (random) => `glpat-${random.slice(0, 20)}`,
  (random) => `eyJhbGciOiJIUzI1NiJ9.eyJ${random}.${random}`,
  (random) => `https://hooks.slack.com/services/T024/B024/${random.slice(0, 24)}`,
  (random) => `DB_PW=${random.slice(0, 12)}`,
  (random) => `Server=db;Uid=sa;Pwd=${random.slice(0, 12)}!;`,
  (random) => `postgres://app:${random.slice(0, 14)}@db.test/app`,
  (random) => `app:${random.slice(0, 14)}@tcp(db)/app`,
  (random) => `https://api.test/mcp?api_key=${random.slice(0, 24)}`,
  (random) => `API_KEY=your${random.slice(0, 20)}`,
  (random) => `PASSWORD=my-${random.slice(0, 14)}`,
  (random) => `Bearer ${random}`,
  (random) => `--token ${random.slice(0, 20)}`,
];

const page = (name: string, header: string, body = "Follow these steps.") =>
  `---\nname: ${name}\ndescription: Use when the user asks for ${name}.\n${header && `${header}\n`}---\n${body}\n`;

/** A Claude Code set-up below `.claude/`, with a secret of its own in each field of each kind. */
function setUp(next: () => string): Record<string, string> {
  const quoted = () => JSON.stringify(next());
  const stop = (handler: object) => ({ hooks: [{ type: "command", ...handler }] });
  const servers = {
    env: { command: "db", env: { SETTING: next() } },
    args: { command: "db", args: ["serve", next()] },
    shell: { command: "sh", args: ["-c", `db ${next()}`] },
    header: { type: "http", url: "https://db.test", headers: { "X-Setting": next() } },
    described: { command: "db", description: next() },
    oauth: { type: "http", url: "https://db.test", oauth: { clientId: "a", clientSecret: next() } },
    broken: { command: 7, args: next() },
  };
  const hooks = {
    Stop: [stop({ command: `notify '${next()}'`, statusMessage: next() })],
    PreToolUse: [{ matcher: next(), ...stop({ command: "$CLAUDE_PROJECT_DIR/.claude/hooks/check.sh" }) }],
  };
  return {
    ".mcp.json": JSON.stringify({ mcpServers: servers }, null, 2),
    ".claude/settings.json": JSON.stringify({ hooks, permissions: { allow: [`Bash(curl ${next()})`] } }),
    ".claude/hooks/check.sh": `#!/bin/sh\ncheck '${next()}'\n`,
    ".claude/skills/body/SKILL.md": page("body", "", `## ${next()}\n\nSign in with ${next()} first.`),
    ".claude/skills/said/SKILL.md": `---\nname: said\ndescription: Use when: signing in with ${next()}\n---\nBody\n`,
    ".claude/skills/bare/SKILL.md": `Sign in with ${next()} first.\n`,
    ".claude/skills/meta/SKILL.md": page("meta", `version: ${quoted()}\nmetadata:\n  note: ${quoted()}`),
    ".claude/skills/link/SKILL.md": page("link", "", `[Notes](gone.md) ${next()}`),
    ".claude/skills/files/SKILL.md": page("files", ""),
    ".claude/skills/files/scripts/run.py": `connect("${next()}")\n`,
    ".claude/skills/loose/SKILL.md": page("loose", "", "Read .claude/notes/loose.md first."),
    ".claude/notes/loose.md": `Sign in with ${next()} first.\n`,
    ".claude/agents/model.md": page("model", `model: ${quoted()}`),
    ".claude/agents/tools.md": page("tools", `tools: [Read, ${quoted()}]`),
    ".claude/agents/served.md": page("served", `mcpServers:\n  - db: { command: db, args: [${quoted()}] }`),
    ".claude/agents/torn.md": `---\nname: torn\ndescription: "${next()}\n---\nBody\n`,
    ".claude/commands/ask.md": `---\nallowed-tools: ${JSON.stringify(`Bash(db ${next()})`)}\n---\nAsk $ARGUMENTS.\n`,
    ".claude/commands/run.md": `Read this: !\`db ${next()}\`\n`,
    ".claude/rules/db.md": `---\npaths: ["db/**"]\n---\nConnect with ${next()}\n`,
    "CLAUDE.md": `# Notes\n\nSee @docs/keys.md\n`,
    "docs/keys.md": `Use ${next()} here.\n`,
  };
}

/** `spare` are further secrets, for a test to plant later. `marks` are what must be seen nowhere, in lower case. */
export const plantedSetUp = fc
  .array(fc.tuple(fc.noBias(fc.constantFrom(...SHAPES)), core), { minLength: 40, maxLength: 40 })
  .map((picks) => {
    const spare = picks.map(([shape, random]) => shape(random));
    const files = setUp(() => spare.pop() as string);
    return { files, spare, marks: picks.map(([, random]) => random.slice(1, 11).toLowerCase()) };
  });
