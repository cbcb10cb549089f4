import { join } from "node:path";
import { expect, it } from "vitest";
import { install, update } from "../../src/index.js";
import { parseGitSpec } from "../../src/sources/source-spec.js";
import { locateSubmodule } from "../../src/sources/submodules.js";
import { gitRemote } from "../support/git-remote.js";
import { markdown, sandbox } from "../support/sandbox.js";

it.each([
  [
    "https://dev.azure.com/o/p/_git/r?path=/libs&version=GBmain",
    { url: "https://dev.azure.com/o/p/_git/r", subpath: "libs", ref: "main" },
  ],
  ["https://h.example/o/p/_git/r?version=GTv1%2F2&path=%2Fa%20b&_a=contents#top", { subpath: "a b", ref: "v1/2" }],
  ["https://h.example/o/p/_git/r#v1", { url: "https://h.example/o/p/_git/r", ref: "v1" }],
  ["https://bitbucket.org/o/r/src/main/libs/", { url: "https://bitbucket.org/o/r", refAndPath: "main/libs" }],
  [
    "https://h.example/projects/P/repos/r/browse/libs?at=refs%2Fheads%2Fdev",
    { url: "https://h.example/scm/P/r.git", subpath: "libs", ref: "dev" },
  ],
  ["https://codeberg.org/o/r/src/branch/main/libs", { url: "https://codeberg.org/o/r", refAndPath: "main/libs" }],
  [
    "https://gitlab.example/g/s/r/-/tree/main/libs?ref_type=heads",
    { url: "https://gitlab.example/g/s/r", refAndPath: "main/libs" },
  ],
  ["https://gitlab.com/g/s/src/r", { url: "https://gitlab.com/g/s/src/r.git", subpath: undefined }],
  ["https://h.example/g/s/src/r.git", { url: "https://h.example/g/s/src/r.git", subpath: undefined }],
  ["https://github.com/o/r/libs", { url: "https://github.com/o/r.git", subpath: "libs" }],
  ["https://h.example/r.git/libs#v1", { url: "https://h.example/r.git", subpath: "libs", ref: "v1" }],
  ["ssh://git@h.example/o/r//libs/a", { url: "ssh://git@h.example/o/r", subpath: "libs/a" }],
  ["git@h.example:o/r.git//libs#v1", { url: "git@h.example:o/r.git", subpath: "libs", ref: "v1" }],
  ["file:///srv/r/.git", { url: "file:///srv/r/.git", subpath: undefined }],
])("%s", (typed, expected) => {
  expect(parseGitSpec(typed)).toMatchObject(expected);
});

it("a page's path cannot leave the repository, nor its ref be an option", () => {
  for (const query of ["path=/../x", "version=GB--upload-pack=x"])
    expect(() => parseGitSpec(`https://h.example/o/p/_git/r?${query}`)).toThrow(/leaves|safely/);
});

it("a submodule's address keeps to the rules of its repository's", () => {
  const parent = "https://h.example/o/r.git";
  expect(locateSubmodule("../../../../else.example/x", parent)).toBe("https://h.example/else.example/x");
  expect(locateSubmodule("../s.git", "git@h.example:o/r.git")).toBe("git@h.example:o/s.git");
  for (const url of ["file:///srv/x", "/srv/x", "x", "http://h.example/x", "ext::sh", "-oProxyCommand=x"])
    expect(() => locateSubmodule(url, parent)).toThrow(/not followed|option or a command/);
});

function withSubmodule() {
  const box = sandbox();
  const inner = gitRemote(box, { "SKILL.md": markdown("b", "", "Pinned.\n"), "more/x.md": "x" }, { name: "inner" });
  const outer = gitRemote(box, { "skills/a/SKILL.md": markdown("a") });
  const point = (url: string) => {
    outer.commit({ ".gitmodules": `[submodule "b"]\n\tpath = skills/b\n\turl = ${url}\n`, "skills/b": null });
    outer.git("update-index", "--add", "--cacheinfo", `160000,${inner.first},skills/b`);
    outer.git("commit", "--quiet", "--allow-empty", "--message=point");
  };
  point("../inner.git");
  inner.commit({ "SKILL.md": markdown("b", "", "Later.\n") });
  const run = (source: string, more = {}) => install({ ...box.context, hosts: ["claude"], source, all: true, ...more });
  return { box, outer, point, run };
}

it("a submodule's files come at the commit that is pinned, and stay when it cannot be reached", async () => {
  const { box, outer, point, run } = withSubmodule();
  expect((await run(`${outer.url}//skills/b#main`, { dryRun: true })).results).toMatchObject([{ name: "b" }]);
  await run("acme/pack");
  expect(box.read(".claude/skills/b/SKILL.md")).toContain("Pinned.");
  point("../gone.git");
  const report = await update(box.context);
  expect(report.ok).toBe(false);
  expect(JSON.stringify(report)).toContain("skills/b is a submodule whose files cannot be had");
  expect(box.read(".claude/skills/b/more/x.md")).toBe("x");
});

it("a submodule is held to the policy, and one that is not checked out is named", async () => {
  const { box, outer, run } = withSubmodule();
  const said = async (source: string) =>
    (await run(source, { dryRun: true })).diagnostics.map(({ message }) => message);
  expect(await said(outer.folder)).toEqual(["skills/b is a submodule that is not checked out."]);
  box.write({ "dotpack.yaml": "version: 2\npolicy:\n  sources: [acme/pack]\n" });
  expect(await said("acme/pack")).toEqual([expect.stringMatching(/skills\/b is a submodule.*policy\.sources/)]);
});

it("an LFS pointer is never installed, from a repository or a folder", async () => {
  const box = sandbox();
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
  const remote = gitRemote(box, {
    "skills/a/SKILL.md": markdown("a"),
    "skills/a/logo.png": pointer,
    "skills/b/SKILL.md": markdown("b"),
  });
  for (const source of [remote.url, join(remote.folder, "skills")]) {
    const { results } = await install({ ...box.context, hosts: ["claude"], source, all: true, dryRun: true });
    expect(results).toMatchObject([
      { name: "b", status: "installed" },
      { name: "a", status: "refused", reason: expect.stringMatching(/logo\.png is a Git LFS pointer/) },
    ]);
  }
});
