import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { check, doctor, install, update } from "../../src/index.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox, snapshot, writeTree } from "../support/sandbox.js";

const json = JSON.stringify;
const HOOKS = { Stop: [{ hooks: [{ type: "command", command: "echo hi" }] }] };
const PLAIN = { "skills/a/SKILL.md": markdown("a") };
const HOOKED = { "skills/a/SKILL.md": markdown("a", `hooks: ${json(HOOKS)}`) };
const EVERY_FLAG = { force: true, allowExec: true, allowLossy: true, yes: true };

/** What a call says when it refuses, whether it reports that or throws it. */
const refusalOf = (call: Promise<{ ok: boolean }>) =>
  call.then(
    (report) => (report.ok ? "" : json(report)),
    (error) => error.message,
  );

describe.each([false, true])("policy (global: %s)", (global) => {
  function scope(config: object = {}) {
    const box = sandbox();
    const [root, file] = global ? [box.home, ".dotpack/dotpack.yaml"] : [box.project, "dotpack.yaml"];
    const lines = Object.entries({ hosts: ["claude-code"], ...config }).map(
      ([key, value]) => `${key}: ${json(value)}\n`,
    );
    writeTree(root, { [file]: lines.join("") });
    return {
      box,
      root,
      options: { ...box.context, global },
      has: (path: string) => box.exists(`${root}/.claude/${path}`),
      tighten: (policy: object) =>
        writeTree(root, { [file]: `${box.read(`${root}/${file}`)}policy: ${json(policy)}\n` }),
    };
  }

  it("refuses a source before it is fetched, named or declared, whatever the flags", async () => {
    const { box, root, options } = scope({ policy: { sources: ["other/*"] }, packages: ["acme/pack"] });
    gitRemote(box, PLAIN);
    const [before, fetched] = [snapshot(root), []];
    const flags = { ...options, ...EVERY_FLAG, onFetch: (location) => fetched.push(location) };
    expect(await refusalOf(install({ ...flags, source: "acme/pack" }))).toContain("policy.sources");
    expect(await refusalOf(install(flags))).toContain("policy.sources");
    expect([fetched, snapshot(root)]).toEqual([[], before]);
  });

  it("admits a source on the command line, and only at a tag, a range or a commit when pinned", async () => {
    const { box, options, has } = scope({ policy: { sources: ["acme/*"], pinned: true } });
    const remote = gitRemote(box, PLAIN);
    remote.git("tag", "v1.0.0");
    for (const source of ["acme/pack", "acme/pack#main"])
      expect(await refusalOf(install({ ...options, ...EVERY_FLAG, source }))).toContain("policy.pinned");
    expect(has("skills/a")).toBe(false);
    for (const ref of ["v1.0.0", "^1.0.0", remote.first]) {
      expect(await refusalOf(install({ ...options, source: `acme/pack#${ref}` }))).toBe("");
      expect(await check(options)).toMatchObject({ ok: true });
    }
    expect(box.run(["install", ...(global ? ["-g"] : [])]).code).toBe(0);
  });

  it.each(["named", "declared"])("installs the rest of a %s package without what is denied", async (how) => {
    const packages = how === "declared" ? ["acme/pack"] : undefined;
    const { box, options, has } = scope({ policy: { deny: ["hook"] }, ...(packages && { packages }) });
    gitRemote(box, { ...HOOKED, "skills/b/SKILL.md": markdown("b"), "hooks/hooks.json": json({ hooks: HOOKS }) });
    const named = packages ? {} : { source: "acme/pack", all: true };
    expect(await refusalOf(install({ ...options, ...EVERY_FLAG, ...named }))).toContain("policy.deny");
    expect(["skills/a", "settings.json", "skills/b"].filter(has)).toEqual(["skills/b"]);
  });

  it("keeps the old version when an update brings a denied kind", async () => {
    const { box, root, options } = scope({ policy: { deny: ["hook"] } });
    const remote = gitRemote(box, PLAIN);
    await install({ ...options, source: "acme/pack" });
    remote.commit(HOOKED);
    expect(await refusalOf(update({ ...options, ...EVERY_FLAG }))).toContain("policy.deny");
    expect(box.read(`${root}/.claude/skills/a/SKILL.md`)).toBe(markdown("a"));
    expect(await check(options)).toMatchObject({ ok: true });
  });

  it.each([{ deny: ["hook"] }, { sources: [] }, { pinned: true }])(
    "fails check and restores nothing once the policy says %j",
    async (policy) => {
      const { box, root, options, has, tighten } = scope();
      gitRemote(box, HOOKED);
      await install({ ...options, source: "acme/pack", allowExec: true });
      tighten(policy);
      const name = `policy.${Object.keys(policy)[0]}`;
      expect(await refusalOf(check(options))).toContain(name);
      rmSync(`${root}/.claude/skills`, { recursive: true });
      expect(await refusalOf(install({ ...options, ...EVERY_FLAG }))).toContain(name);
      expect(await refusalOf(update({ ...options, ...EVERY_FLAG }))).toContain(name);
      await refusalOf(doctor({ ...options, ...EVERY_FLAG, fix: true }));
      expect(has("skills/a")).toBe(false);
    },
  );

  it("lists a hand-made hook in check, and fails on it only by policy", async () => {
    const { root, options, tighten } = scope();
    writeTree(root, { ".claude/settings.json": json({ hooks: HOOKS }) });
    expect(await check(options)).toMatchObject({ ok: true, findings: [{ check: "unmanaged" }] });
    tighten({ deny: ["hook"] });
    expect(await check(options)).toMatchObject({ ok: false, findings: [{ check: "policy" }] });
  });
});

it("an allowed plugin's rule of severity error holds at install", () => {
  const box = sandbox();
  const rule = `{ id: "acme/owner", summary: "", category: "schema", check: ({ fields }) => fields.owner ? [] : [{ message: "No owner." }] }`;
  box.write({ "dotpack.yaml": "plugins: [rules.mjs]\n", "rules.mjs": `export default { rules: [${rule}] };\n` });
  box.pack({ ...PLAIN, "skills/b/SKILL.md": markdown("b", "owner: me") });
  box.run(["plugins", "allow"]);
  const { code, stdout } = box.run(["install", box.source, "--all", "--force"]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("acme/owner")]);
  expect(["a", "b"].filter((name) => box.exists(`.claude/skills/${name}`))).toEqual(["b"]);
});
