import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BIN, openSandbox } from "../support/scratch.js";

test("a memory file of half a million blocks is synced within a heap of 256 MB", () => {
  const box = openSandbox();
  onTestFinished(() => box.dispose());
  box.write({ "AGENTS.md": "# A\n\nText.\n".repeat(285_000) });
  const run = spawnSync(process.execPath, ["--max-old-space-size=256", BIN, "sync"], {
    cwd: box.project,
    env: box.env,
    encoding: "utf8",
  });
  expect(run.status, run.stderr).toBe(0);
  expect(readFileSync(join(box.project, "GEMINI.md"), "utf8")).toContain("AGENTS.md");
});
