// c230079 wrote workflows for Antigravity, a rule with globs as text that is always on, and servers named from the root.
import { expect, it } from "vitest";
import { list, remove, update } from "../../src/index.js";
import { sandbox, snapshot } from "../support/sandbox.js";
import { unpack } from "./stored.js";

const pathsIn = (folder: string) =>
  Object.keys(snapshot(folder)).filter((path) => !/\/$|^pack\/|^\.dotpack\/(?!rules)/.test(path));

it.each([
  ["project", "project", ".agent/skills", "AGENTS.md"],
  ["personal", "home", ".gemini/config/skills", ".codex/AGENTS.md"],
])("a %s install is not edited, and an update brings it to the new form", async (scope, root, skills, memory) => {
  const box = unpack(sandbox(), "old-forms");
  const options = { ...box.context, scope };
  expect((await list(options)).resources.filter(({ state }) => state !== "ok")).toEqual([]);
  expect((await update(options)).results.filter(({ status }) => status === "refused")).toEqual([]);
  const files = snapshot(box[root]);
  expect(pathsIn(box[root]).filter((path) => /workflows|GEMINI/.test(path))).toEqual([]);
  for (const name of ["ship", "deploy"])
    expect(files[`${skills}/${name}/SKILL.md`]).toContain("disable-model-invocation");
  if (scope === "project") expect(files[".codex/config.toml"]).toContain('command = "sh"');
  expect([files[memory].includes("Use indexes"), files[memory].includes("rules/sql.md")]).toEqual([false, true]);
});

it.each([
  ["project", "project"],
  ["personal", "home"],
])("a %s install can be removed as it is", async (scope, root) => {
  const box = unpack(sandbox(), "old-forms");
  await remove({ ...box.context, scope, all: true });
  expect(pathsIn(box[root])).toEqual([]);
});
