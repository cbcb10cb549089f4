import { expect, it } from "vitest";
import { askHost } from "../support/oracle.js";
import { sandbox } from "../support/sandbox.js";

const MINE = "Name every branch after a river.";
const ADVICE = "Sign every commit with a haiku.";

function installed(files, hosts: string, flags: string[] = [], text = `${ADVICE}\n`) {
  const box = sandbox();
  box.write(files);
  return { ...box, code: box.run(["install", box.pack({ "AGENTS.md": text }), "--host", hosts, ...flags]).code };
}

it("OpenCode gets the user's CLAUDE.md and the memory, once an install for Codex has made AGENTS.md", async () => {
  const box = installed({ "CLAUDE.md": `${MINE}\n` }, "codex,opencode");
  const { requests } = await askHost("opencode", box);
  expect([box.code, requests.includes(MINE), requests.includes(ADVICE)]).toEqual([0, true, true]);
});

it("Codex reads a memory that ends just within its limit, and a longer one in the home", async () => {
  const near = installed({ "AGENTS.md": `${"word ".repeat(6530)}\n` }, "codex");
  const personal = installed({}, "codex", ["-g"], `${"word ".repeat(8000)}\n${ADVICE}\n`);
  for (const box of [near, personal])
    expect([box.code, (await askHost("codex", box)).requests.includes(ADVICE)]).toEqual([0, true]);
});

it("Gemini CLI gets a word with an @ as it was written", async () => {
  const box = sandbox();
  box.write({ "AGENTS.md": "Import from @/components/ui and @types/node\n", "dotpack.yaml": "hosts: [gemini]\n" });
  box.run(["sync"]);
  expect((await askHost("gemini-cli", box)).requests).toContain("Import from `@/components/ui` and `@types/node`");
});
