import fc from "fast-check";
import { expect, it } from "vitest";
import { install, list, remove, update } from "../../src/index.js";
import { markdown, openSandbox, snapshot } from "../support/sandbox.js";

const FOLDERS = { "claude-code": ".claude/skills", codex: ".agents/skills", "gemini-cli": ".agents/skills" };
const EDIT = "edited by the user";
const textOf = (name: string, version: number) => markdown(name, "", `Version ${version}.\n`);

/** What should be true of one skill, worked out without the installer. */
class Model {
  upstream = 0;
  installed = 0;
  hosts = new Set<string>();
  edited = new Set<string>();
  added = new Set<string>();
  folders = () => [...new Set([...this.hosts].map((host) => FOLDERS[host]))];
}

const ACTIONS = {
  publish(box, model: Model, name) {
    box.pack({ [`skills/${name}/SKILL.md`]: textOf(name, ++model.upstream) });
  },
  async install(box, model: Model, name, host) {
    await install({ ...box.context, source: box.source, only: [name], hosts: [host] });
    const isStuck = model.edited.size > 0 && model.installed !== model.upstream;
    if (isStuck || model.edited.has(FOLDERS[host])) return;
    model.hosts.add(host);
    model.installed = model.upstream;
  },
  edit(box, model: Model, name, host) {
    if (!model.hosts.has(host)) return;
    box.write({ [`${FOLDERS[host]}/${name}/SKILL.md`]: EDIT });
    model.edited.add(FOLDERS[host]);
  },
  add(box, model: Model, name, host) {
    box.write({ [`${FOLDERS[host]}/${name}/notes.md`]: "notes" });
    model.added.add(FOLDERS[host]);
  },
  async update(box, model: Model, name, _, force) {
    if (model.hosts.size === 0) return;
    const { results } = await update({ ...box.context, names: [name], force });
    const isNew = model.installed !== model.upstream;
    const isStopped = model.edited.size > 0 && !force;
    const isChanged = isNew || (force && model.edited.size > 0);
    expect(results[0].status).toBe(!isChanged ? "current" : isStopped ? "refused" : "updated");
    if (isStopped) return;
    model.installed = model.upstream;
    model.edited.clear();
  },
  async remove(box, model: Model, name, host, force) {
    if (!model.hosts.has(host)) return;
    await remove({ ...box.context, names: [name], hosts: [host], force });
    const isLast = [...model.hosts].filter((one) => FOLDERS[one] === FOLDERS[host]).length === 1;
    if (isLast && model.edited.has(FOLDERS[host]) && !force) return;
    model.hosts.delete(host);
    if (isLast) model.edited.delete(FOLDERS[host]);
  },
};

it("disk and lock follow a model through installs, edits, updates and removals", () => {
  const step = fc.tuple(
    fc.constantFrom("install", ...Object.keys(ACTIONS)),
    fc.constantFrom("a", "a", "b"),
    fc.constantFrom(...Object.keys(FOLDERS)),
    fc.constantFrom(false, false, true),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const box = openSandbox();
    const models = { a: new Model(), b: new Model() };
    try {
      for (const [name, model] of Object.entries(models)) ACTIONS.publish(box, model, name);
      for (const [action, name, host, force] of steps) {
        await ACTIONS[action](box, models[name], name, host, force);
        const expected = Object.entries(models).flatMap(([name, { folders, edited, added, installed }]) => [
          ...folders().map((at) => [`${at}/${name}/SKILL.md`, edited.has(at) ? EDIT : textOf(name, installed)]),
          ...[...added].map((at) => [`${at}/${name}/notes.md`, "notes"]),
        ]);
        const files = Object.entries(snapshot(box.project)).filter(([path]) => path.endsWith(".md"));
        expect(Object.fromEntries(files)).toEqual(Object.fromEntries(expected));
        const listed = Object.entries(models)
          .filter(([, { hosts }]) => hosts.size > 0)
          .map(([name, { hosts, edited }]) => ({
            name,
            hosts: [...hosts].sort(),
            state: edited.size ? "modified" : "ok",
          }));
        expect((await list(box.context)).resources).toMatchObject(listed);
      }
    } finally {
      box.dispose();
    }
  });
  return fc.assert(property, { seed: 7, numRuns: 30 });
});
