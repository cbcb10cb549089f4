import { describe, expect, it } from "vitest";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { markdown, sandbox } from "../support/sandbox.js";

/** Copied as it is, each of these fails on at least one host. */
const AWKWARD = {
  "skills/bom/SKILL.md": `\uFEFF${markdown("bom")}`,
  "skills/colon/SKILL.md": "---\nname: colon\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nBody\n",
  "skills/bare/skill.md": "# Bare\n\nSays hello.\n",
  "skills/spaced/SKILL.md": markdown("My Skill", "metadata: text"),
  "skills/wordy/SKILL.md": `---\nname: wordy\ndescription: ${"word ".repeat(300)}\n---\nBody\n`,
  "agents/typical.md": markdown(
    "typical",
    "tools: Read, Bash, mcp__db__query\ncolor: blue\nmodel: sonnet",
    "Use ${HOME}.\n",
  ),
  "agents/titled.md": markdown("Lead: Reviewer", "disallowedTools: Write"),
  "agents/tabled.toml": 'description = "Looks"\ndeveloper_instructions = "Look."\nmodel_reasoning_effort = "low"\n',
};

describe.each(REAL_HOSTS)("%s", (host) => {
  it.each(["project", "personal"])("loads every skill and agent installed in %s scope", async (scope) => {
    const box = sandbox();
    const args = ["install", box.pack(AWKWARD), "--all", "--allow-lossy", "-a", host, "--scope", scope];
    expect(box.run(args).code).toBe(0);
    expect(await askHost(host, box)).toMatchObject({
      skills: ["bare", "bom", "colon", "my-skill", "wordy"],
      agents: ["lead-reviewer", "tabled", "typical"],
      errors: [],
    });
  });
});
