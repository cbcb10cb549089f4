import { describe, expect, it } from "vitest";
import { install, translate } from "../../src/index.js";
import { markdown, sandbox } from "../support/sandbox.js";

const COMMAND = { "commands/dig.md": "---\ndescription: Dig once.\n---\nDig.\n" };
const statuses = ({ results }) => Object.fromEntries(results.map(({ kind, status }) => [kind, status]));

describe("a command that becomes a skill, beside a skill of its name", () => {
  it("is no obstacle to a second translation", async () => {
    const box = sandbox();
    const path = box.pack({ ...COMMAND, "skills/dig/SKILL.md": markdown("dig") });
    const run = () => translate({ ...box.context, path, to: "codex", out: "out" });
    await run();
    expect(statuses(await run())).toEqual({ command: "unchanged", skill: "unchanged" });
  });

  it("is no obstacle to the skill once that has consent", async () => {
    const box = sandbox();
    const skill = "---\nname: dig\ndescription: Use it to dig.\nallowed-tools: Bash\n---\nDig.\n";
    const source = box.pack({ ...COMMAND, "skills/dig/SKILL.md": skill });
    const run = (allowExec) => install({ ...box.context, source, all: true, hosts: ["codex"], allowExec });
    expect(statuses(await run(false))).toEqual({ command: "installed", skill: "skipped" });
    expect(statuses(await run(true))).toEqual({ command: "unchanged", skill: "installed" });
  });

  it("does not let the skill in beside the user's own", async () => {
    const box = sandbox();
    box.write({ ".codex/skills/dig/SKILL.md": "---\nname: dig\ndescription: My own.\n---\nMine.\n" });
    const source = box.pack({ ...COMMAND, "skills/dig/SKILL.md": markdown("dig") });
    const { results } = await install({ ...box.context, source, all: true, hosts: ["codex"] });
    expect(results.find(({ kind }) => kind === "skill").reason).toContain('is called "dig" too');
    expect(box.exists(".agents/skills/dig")).toBe(false);
  });
});
