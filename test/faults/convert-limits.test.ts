import fc from "fast-check";
import { expect, it } from "vitest";
import { convert } from "../../src/index.js";
import { markdown, openSandbox, snapshot } from "../support/sandbox.js";
import { FILES, gitInit, HOSTS, PLANTS, plant, writeSetUp } from "../support/set-ups.js";

/** How each host's settings say that the marked resource is off. Read from the files, and not through dotpack. */
const IS_OFF = {
  skill: /"marked-skill":"(off|deny)"|"disabled(Skills)?":\["marked-skill"|name="marked-skill"enabled=false/,
  agent: /Agent\(marked-agent\)|"marked-agent":\{"(enabled":false|disable":true)|"disabledSubagents":\["marked-agent"/,
  server:
    /"(excluded|disabledMcp\w*Servers)":\["marked-server"|"serverName":"marked-server"|Mcp\(marked-server:\*\)|marked-server[^}]*(enabled"?[=:]false|"disabled":true)/,
};

it("no planted restriction is gone without a refusal, nothing private is shared, and more runs change nothing", () => {
  const planted = fc.constantFrom(...HOSTS).chain((from) =>
    fc.record({
      from: fc.constant(from),
      to: fc.constantFrom(...HOSTS.filter((host) => host !== from)),
      scope: fc.constantFrom("project", "personal"),
      markers: fc.subarray(Object.keys(PLANTS[from]), { maxLength: Math.min(3, Object.keys(PLANTS[from]).length) }),
      hasPrivate: fc.boolean(),
    }),
  );
  const property = fc.asyncProperty(planted, async ({ from, to, scope, markers, hasPrivate }) => {
    const box = openSandbox();
    const root = await writeSetUp(box, from, scope);
    const settings = FILES[from].settings[Number(scope === "personal")];
    const wanted = settings ? markers : [];
    for (const marker of wanted) plant(root, settings, PLANTS[from][marker]);
    if (hasPrivate && scope === "project") {
      gitInit(box);
      box.write({
        ".gitignore": "mine*\n*.local.*\n",
        [`${FILES[from].skills[0]}/mine/SKILL.md`]: markdown("mine", "", "PRIVATE\n"),
        [`${FILES[from].skills[0]}/marked-skill/mine.md`]: "PRIVATE\n",
        [`docs/${FILES[from].memory[0].replace(/^\.github.*/, "AGENTS.md")}`]: "Docs.\n@mine.md\n",
        "docs/mine.md": "PRIVATE\n",
        "CLAUDE.local.md": "PRIVATE\n",
        ...(from === "claude-code" && { ".claude/settings.local.json": '{"permissions":{"ask":["Bash(PRIVATE)"]}}' }),
      });
    }
    const options = { ...box.context, scope, allowExec: true };
    const before = snapshot(root);
    const first = await convert({ ...options, from, to });
    const after = snapshot(root);
    const written = Object.keys(after).filter((path) => after[path] !== before[path]);
    const text = written.map((path) => after[path].replace(/\s/g, "")).join("\n");

    const shared = written.filter((path) => !/\/mine|\.local\./.test(path));
    expect(shared.filter((path) => after[path].includes("PRIVATE"))).toEqual([]);
    for (const marker of wanted) {
      const isCarried = IS_OFF[marker]?.test(text) ?? text.includes(marker);
      const limited = marker === "zaptool" ? "marked-server" : `marked-${marker}`;
      const isWritten = first.results.some(({ name, status }) => name === limited && status === "installed");
      expect(isCarried || (!first.ok && !isWritten), marker).toBe(true);
    }

    const refusedIn = ({ results }) => results.filter(({ status }) => status === "refused").map(({ name }) => name);
    const second = await convert({ ...options, from, to });
    expect([snapshot(root), refusedIn(second), second.ok]).toEqual([after, refusedIn(first), first.ok]);
    // Gemini CLI does not act on these two as they are planted, so on the way back it gets them in a form that works.
    if (first.ok && !(from === "gemini-cli" && wanted.some((marker) => marker.endsWith("cmd")))) {
      const back = await convert({ ...options, from: to, to: from });
      const refused = [...back.results, ...back.settings].filter(({ status }) => status === "refused");
      expect([snapshot(root), refused]).toEqual([after, []]);
    }
    box.dispose();
  });
  return fc.assert(property, { seed: 12, numRuns: Number(process.env.DOTPACK_RUNS ?? 30), endOnFailure: true });
});
