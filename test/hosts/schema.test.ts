import { expect, it } from "vitest";
import { findSchemaFile } from "../../src/schema/find-schema.js";
import { askHost, REAL_HOSTS } from "../support/oracle.js";
import { markdown, sandbox } from "../support/sandbox.js";

const TITLE = "  - { name: title, type: string, aliases: [label], hosts: { gemini-cli: display_name } }\n";

it.each(REAL_HOSTS)("%s loads what a schema respells, and an agent from a subfolder by its own name", async (host) => {
  const box = sandbox();
  box.write({ "schema/agent.yaml": findSchemaFile("agent").text.replace("\nfields:\n", `$&${TITLE}`) });
  const source = box.pack({
    "agents/team/review/lead.md": markdown("lead", "label: The Lead\nmax-turns: 3"),
    "skills/hint/SKILL.md": markdown("hint", "argument_hint: a file"),
  });
  expect(box.run(["install", source, "--all", "-a", host]).code).toBe(0);
  // Claude Code logs each key that it passes over.
  const errors =
    host === "claude-code" ? [expect.stringMatching(/^\[WARN\].* does not recognize or apply: "title"$/)] : [];
  expect(await askHost(host, box)).toMatchObject({ skills: ["hint"], agents: ["lead"], errors });
});
