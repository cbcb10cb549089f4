import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readFrontmatter, writeFrontmatter } from "../../src/formats/frontmatter.js";
import { appendMeta, takeMeta } from "../../src/formats/meta-comment.js";

import { readToml, writeToml } from "../../src/formats/toml.js";

const block = (yaml: string) => readFrontmatter(`---\n${yaml}\n---\nBody\n`);

describe("frontmatter is read as its author meant", () => {
  it.each([
    ["description: Use when: x", { description: "Use when: x" }],
    ["argument-hint: [a] [b]", { "argument-hint": "[a] [b]" }],
    ["argument-hint: [a]", { "argument-hint": "[a]" }],
    ["globs: *.sql", { globs: "*.sql" }],
    ["globs: **/*.ts,**/*.tsx\nalwaysApply: false", { globs: "**/*.ts,**/*.tsx", alwaysApply: false }],
    ["paths:\n  - **/*.ts\n  - src/**", { paths: ["**/*.ts", "src/**"] }],
    ["version: 1.10", { version: "1.10" }],
    ["name: 2024", { name: "2024" }],
    ["description: >-\n  one\n  two", { description: "one two" }],
    ["description: 'It's fine'", { description: "It's fine" }],
    ["description: @octo does it", { description: "@octo does it" }],
    ["description: !important first", { description: "!important first" }],
    ["description: Use when: x\ngröße: 2", { description: "Use when: x", größe: 2 }],
    ["name:a\ntools:Read", { name: "a", tools: "Read" }],
    ["name:\u00a0a\ntools:\u00a0Read", { name: "a", tools: "Read" }],
    ["metadata:\n\tauthor: me", { metadata: { author: "me" } }],
    ["name: a\nname: b", { name: "b" }],
    [
      "description: Use it.\n<example>\nuser: hi\n</example>\ntools: Read",
      { description: "Use it.\n<example>\nuser: hi\n</example>", tools: "Read" },
    ],
  ])("%j", (yaml, fields) => expect(block(yaml).fields).toEqual(fields));

  it.each([
    ["a BOM", "\uFEFF---\nname: a\n---\nBody\n"],
    ["CRLF", "---\r\nname: a\r\n---\r\nBody\r\n"],
    ["CR alone", "---\rname: a\r---\rBody\r"],
    ["a blank line first", "\n---\nname: a\n---\nBody\n"],
    ["indentation", "\n    ---\n    name: a\n    ---\n    Body\n"],
    ["a comment first", "<!-- note -->\n---\nname: a\n---\nBody\n"],
    ["spaces after the fences", "--- \nname: a\n---\t\nBody"],
  ])("with %s", (_, text) => {
    const { fields, body } = readFrontmatter(text);
    expect([fields, body.trim()]).toEqual([{ name: "a" }, "Body"]);
  });

  it("warns of text that hosts cut at a hash", () => {
    expect(block("description: Fix issue #12 fast").faults).toMatchObject([{ code: "comment-cut" }]);
  });

  it("takes a rule under a title for no frontmatter", () => {
    expect(readFrontmatter("# Title\n\n---\nText\n---\n").status).toBe("none");
  });
});

describe("frontmatter is refused where a guess could drop a limit or run away", () => {
  it.each([
    "tools: [Read, Grep",
    'description: "never closed',
    "description: Reviews code\n tools: Read",
    "- a list",
    "name: a\n...\ntools: Read",
    "a: &a [*a]",
    `a: ${"[".repeat(5000)}${"]".repeat(5000)}`,
    `a: &a [x]\nb: &b [${"*a,".repeat(50)}]\nc: [${"*b,".repeat(50)}]`,
  ])("%#", (yaml) => expect(block(yaml)).toMatchObject({ readable: false, faults: [{ code: "broken" }] }));
});

describe("what is written reads back unchanged", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom("---", "\n", ": ", " #", "'''", '"', "\\", "-->", "${a}", "no", "1.10") }),
  );
  const options = { seed: 1, numRuns: 300 };

  it("as YAML", () => {
    const property = fc.property(text, fc.array(text), (description, list) => {
      const read = readFrontmatter(writeFrontmatter({ description, list }, "Body\n"));
      expect([read.strictFields, read.body, read.faults]).toEqual([{ description, list }, "Body\n", []]);
    });
    fc.assert(property, options);
  });

  it("as TOML", () => {
    const property = fc.property(text, text, (description, prompt) => {
      const fields = { table: { a: 1 }, description };
      expect(readToml(writeToml(fields, "prompt", prompt)).fields).toEqual({ ...fields, prompt });
    });
    fc.assert(property, options);
  });

  it("in a comment, which no value can end", () => {
    const property = fc.property(text, text, (body, value) => {
      const written = appendMeta(body, { value });
      expect(takeMeta(written)).toEqual({ body, fields: { value } });
      expect(written.slice(body.length).split("-->")).toHaveLength(2);
    });
    fc.assert(property, options);
  });
});
