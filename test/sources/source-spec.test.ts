import { expect, it } from "vitest";
import { parseGitSpec, parseRemote, toRepositoryKey } from "../../src/sources/source-spec.js";
import { sandbox } from "../support/sandbox.js";

const HUB = "https://github.com/o/r.git";
const specOf = (typed: string) => parseRemote(typed, sandbox().project);

it.each([
  ["o/r", { location: "o/r", url: HUB }],
  ["o/r/skills/a/#v1", { location: "o/r", url: HUB, subpath: "skills/a", ref: "v1" }],
  ["github:o/r.git#feature/x", { location: "github:o/r.git", url: HUB, ref: "feature/x" }],
  ["gitlab:g/sub/r/-/skills", { location: "gitlab:g/sub/r", url: "https://gitlab.com/g/sub/r.git", subpath: "skills" }],
  ["https://github.com/o/r/", { location: "https://github.com/o/r", url: HUB }],
  [
    "https://github.com/o/r/blob/v1/a%20b.md?plain=1#L3",
    { location: "https://github.com/o/r", url: HUB, refAndPath: "v1/a b.md" },
  ],
  [
    "https://git.test/g/s/r/-/tree/main/a",
    { location: "https://git.test/g/s/r", url: "https://git.test/g/s/r", refAndPath: "main/a" },
  ],
  ["https://me:p@ss@git.test/r.git", { location: "https://git.test/r.git", url: "https://me:p@ss@git.test/r.git" }],
  ["git+ssh://git:pw@git.test:22/r", { location: "ssh://git@git.test:22/r", url: "ssh://git:pw@git.test:22/r" }],
  ["git@git.test:o/r.git#v2", { location: "git@git.test:o/r.git", url: "git@git.test:o/r.git", ref: "v2" }],
  ["file:///srv/r", { location: "file:///srv/r", url: "file:///srv/r" }],
])("reads %s", (typed, spec) => expect(specOf(typed)).toEqual(spec));

it.each(["./o/r", "../r", "/o/r", "pack", "skills/a", "skills/typo"])("takes %s for a path", (typed) => {
  expect(parseRemote(typed, sandbox().write({ "skills/a": null }))).toBeUndefined();
});

it.each([
  ...["--upload-pack=x", "ext::sh -c x", "ssh://-oProxyCommand=x/r", "git@-oX:r", "o/r/../../x"],
  ...["o/r#--upload-pack=x", "o/r#a:refs/b", "o/r#a..b", "https://github.com/o/r/tree/--x/a", "o/r#a\nb"],
])("refuses %j", (typed) => expect(() => specOf(typed)).toThrow(expect.objectContaining({ code: "unsafe" })));

it("does not echo a URL whose password it cannot find", () => {
  expect(() => specOf("https://me:se/cret@git.test/r")).toThrow(/^The source is not a valid URL\.$/);
});

it("knows one repository under all its spellings", () => {
  const urls = [HUB, "https://t@github.com/o/r/", "git@github.com:o/r.git", "ssh://git@github.com/o/r"];
  expect(urls.map(toRepositoryKey)).toEqual(Array(4).fill("github.com/o/r"));
});

it.each(["github.com/o/s", "https://www.github.com/o/s/"])("reads %s as a repository on GitHub", (typed) => {
  expect(parseGitSpec(typed).url).toBe("https://github.com/o/s.git");
});
