import { expect, it } from "vitest";
import { sandbox } from "../support/sandbox.js";

it("syncs a memory file of half a million blocks within a heap of 256 MB", () => {
  const box = sandbox({ NODE_OPTIONS: "--max-old-space-size=256" });
  box.write({ "AGENTS.md": "# A\n\nText.\n".repeat(285_000) });
  const { code, stderr } = box.run(["sync"]);
  expect(code, stderr).toBe(0);
  expect(box.read("GEMINI.md")).toContain("AGENTS.md");
});
