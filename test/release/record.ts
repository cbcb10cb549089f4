// Writes the fixtures with a build of the release that they stand for: tsx test/release/record.ts <its checkout>
// They are never written again with a later build.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { openSandbox } from "../support/scratch.js";
import { FIXED_DATES, fixturePath, LINT_SKILL, openRemote, store } from "./stored.js";

const release = resolve(process.argv[2]);
const ALL = "--all --allow-exec --allow-lossy";

function record(name: string, setUp: (box, dotpack: (words: string) => void) => void) {
  const box = openSandbox(FIXED_DATES);
  cpSync(join(release, "examples/release-kit"), join(box.project, "pack"), { recursive: true });
  openRemote(box);
  setUp(box, (words) => {
    const args = [join(release, "dist/bin.cjs"), ...words.split(" ")];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: box.project, env: box.env });
    assert.equal(status, 0, `${words}\n${stdout}${stderr}`);
  });
  writeFileSync(fixturePath(name), store(box));
  box.dispose();
}

record("installed", (box, dotpack) => {
  box.write({
    "dotpack.yaml": "version: 1\nhosts: [claude-code, agents-cli, opencode, copilot, cursor]\n",
    "CLAUDE.md": "# Ours\n\nWe wrote this.\n",
    ".mcp.json": '{\n\t"mcpServers": {}\n}\n',
    ".codex/config.toml": '# Ours\nmodel = "gpt-6"\n',
  });
  dotpack(`install ./pack ${ALL}`);
  dotpack("install acme/pack#v1 --as checker");
  dotpack("install acme/pack");
});

record("old-forms", (box, dotpack) => {
  box.pack({
    "commands/ship.md": "---\ndescription: Ships a release\n---\nShip it.\n",
    "rules/sql.md": '---\npaths: ["db/**"]\n---\nUse indexes.\n',
    "skills/deploy/SKILL.md": LINT_SKILL.replace("lint", "deploy\ndisable-model-invocation: true"),
    "bin/db.mjs": "console.log(1);\n",
    ".mcp.json": '{ "mcpServers": { "db": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/bin/db.mjs"] } } }',
  });
  dotpack(`install ../source -a antigravity,codex --kind command,rule,skill,mcp-server ${ALL}`);
  dotpack(`install ../source -a antigravity,codex -g --kind command,rule,skill ${ALL}`);
});

record("personal", (box, dotpack) => {
  box.pack({ ".mcp.json": '{ "mcpServers": { "db": { "command": "db-server" } } }' });
  dotpack(`install ./pack -g --kind skill,agent,command,memory,rule ${ALL}`);
  dotpack(`install ../source -g ${ALL}`);
});

record("synced", (box, dotpack) => {
  const targets = "CLAUDE.md, GEMINI.md, .github/copilot-instructions.md, .cursor/rules, skills/house/SKILL.md";
  box.write({
    "dotpack.yaml": `version: 1\nhosts: [claude-code, agents-cli]\nsync:\n  targets: [${targets}]\n  resources: pack\n`,
    "AGENTS.md": [
      '<!-- dotpack:meta v1 {"name": "house-style", "description": "How we work"} -->',
      "Run the tests before you commit.\n",
      '<!-- dotpack:scope {"name": "sql", "globs": ["db/**/*.sql"]} -->',
      "Every query needs an index.",
      "<!-- /dotpack:scope -->\n",
    ].join("\n"),
    "web/AGENTS.md": "Keep pages small.\n",
  });
  dotpack("sync --allow-exec --allow-lossy");
});

record("converted", (box, dotpack) => {
  box.write({ ".claude/agents/blue.md": "---\nname: blue\ndescription: Use for colours.\ncolor: blue\n---\nPaint.\n" });
  dotpack(`install ./pack -a claude ${ALL}`);
  dotpack("convert --from claude-code --to ir");
  dotpack("translate .claude/agents/blue.md --to gemini-cli --out carried");
});

record("surveyed", (box, dotpack) => {
  const skills = ["a", "b"].map((name) => [`mine/${name}/SKILL.md`, LINT_SKILL.replace("lint", `${name}\nteam: red`)]);
  box.write({
    ...Object.fromEntries(skills),
    "schema-corpus.yaml": "version: 1\nkinds:\n  skill:\n    - folder: mine\n",
  });
  dotpack("survey skill");
  dotpack("survey accept skill -y");
});

record("with-plugins", (box, dotpack) => {
  cpSync(join(release, "examples/plugins"), box.project, { recursive: true });
  dotpack("plugins allow");
  dotpack("install ./pack --all --kind skill,agent --host acme");
});
