import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findBlocks } from "../../src/formats/blocks.js";
import { readJson } from "../../src/formats/json.js";
import { readToml } from "../../src/formats/toml.js";
import { computeItemId } from "../../src/installer/outputs/entry-identity.js";
import { dropEntry, editEntries, putBlock, putEntry, removeBlock } from "../support/shared-files.js";

const options = { seed: 5, numRuns: 500 };
const lineEnd = fc.constantFrom("\n", "\r\n");
const isSubsequence = (small: string, large: string) =>
  [...large].reduce((at, one) => at + Number(small[at] === one), 0) === small.length;

/** JSONC as people format it: any indentation, comments, trailing commas, and one line or many. */
const handFormatted = fc
  .record({
    value: fc.record(
      {
        theme: fc.constantFrom("dark", "a // b", 1),
        mcpServers: fc.dictionary(fc.constantFrom("mine", "other"), fc.constantFrom({ command: "x" }, {})),
        hooks: fc.dictionary(
          fc.constantFrom("Stop", "Start"),
          fc.array(fc.constantFrom({ command: "mine" }, 3), { maxLength: 2 }),
        ),
      },
      { requiredKeys: [] },
    ),
    unit: fc.constantFrom("  ", "    ", "\t"),
    choices: fc.infiniteStream(fc.nat(11)),
    lineEnd,
    before: fc.constantFrom("", "\uFEFF", "// top\n"),
    after: fc.constantFrom("", "\n", "\n\n", " // end"),
  })
  .map(({ value, unit, choices, lineEnd, before, after }) => {
    const pick = (...ways) => ways[choices.next().value] ?? "";
    const write = (one, indent: string) => {
      if (typeof one !== "object") return JSON.stringify(one);
      const [open, close] = Array.isArray(one) ? "[]" : "{}";
      const members = Object.entries(one).map(
        ([key, inner]) => (open === "[" ? "" : `"${key}": `) + write(inner, indent + unit),
      );
      if (members.length === 0) return open + pick(" ", `\n${indent}`, " /* none */ ", ` // none\n${indent}`) + close;
      if (pick(true, true, true)) return `${open}${pick(" ")}${members.join(", ")}${pick(" ", ",", " // c\n")}${close}`;
      const lines = members.map((member, index) => {
        const comma = index < members.length - 1 ? pick(" ,") || "," : pick(",", ",");
        return `${pick("\n", `\n${indent + unit}// above`)}\n${indent + unit}${member}${comma}${pick(" // beside", " /* c */", "  ")}`;
      });
      return `${open}${lines.join("")}${pick("\n")}\n${indent}${close}`;
    };
    return (before + write(value, "") + after).replaceAll("\n", lineEnd);
  });

const item = (command: string) => ({ matcher: "Bash", hooks: [{ command }] });
const ENTRIES = [
  { key: ["mcpServers", "a"], value: { command: "node", args: ['"', "//", "$&"] } },
  { key: ["mcpServers", "b.c"], value: { url: "u" } },
  { key: ["hooks", "Stop"], value: item("one"), item: computeItemId(item("one")) },
  { key: ["hooks", "Stop"], value: item("two"), item: computeItemId(item("two")) },
];

function addThenRemove(path: string, text: string, entries, order: number[]) {
  const kept = new Set<string>();
  const added = entries.reduce((now, entry) => putEntry(now, { path, ...entry }, entry.value, kept), text);
  const leaving = order.flatMap((index) => entries[index] ?? []);
  // Entries that come or go in one edit must cancel out as well, whether the other half is done at once or not.
  const together = editEntries(path, text, entries, new Set());
  const gone = leaving.map((entry) => ({ ...entry, value: undefined }));
  expect([added, together].map((full) => editEntries(path, full, gone, kept))).toEqual([text, text]);
  expect(leaving.reduce((now, entry) => dropEntry(now, { path, ...entry }, kept), together)).toBe(text);
  return { added, removed: leaving.reduce((now, entry) => dropEntry(now, { path, ...entry }, kept), added) };
}

const anyOrder = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });

describe("adding and then removing, in any order, gives back the same bytes", () => {
  it("in JSON", () => {
    const texts = fc.oneof({ weight: 9, arbitrary: handFormatted }, fc.constantFrom("", "\n", "// only a comment"));
    const property = fc.property(
      texts,
      fc.shuffledSubarray(ENTRIES, { minLength: 1 }),
      anyOrder,
      (text, entries, order) => {
        const { added, removed } = addThenRemove("c.json", text, entries, order);
        expect(removed).toBe(text);
        expect(isSubsequence(text, added)).toBe(true);
        expect(readJson(added).fields.theme).toEqual(readJson(text).fields.theme);
        if (text.includes("\r\n")) expect(added).not.toMatch(/(?<!\r)\n/);
      },
    );
    fc.assert(property, options);
  });

  it("in TOML", () => {
    const top = fc.constantFrom(
      "",
      "# top\n",
      'model = "m" # why\n',
      "\uFEFFa = 1\n",
      's = """\n[mcp_servers.a]\n"""\n',
    );
    const servers = fc.constantFrom(
      "",
      'mcp_servers = { mine = { command = "x" } }\n',
      "mcp_servers = {}\n",
      'mcp_servers.mine.command = "x"\n',
      "[mcp_servers]\n",
      '[mcp_servers.mine]  # mine\n  command = "x"\n\n[mcp_servers.mine.env]\nA = "b"\n',
    );
    const rest = fc.constantFrom("", "\n\n", "[other]\nb = [\n 1, # one\n]", "# last");
    const texts = fc.tuple(top, servers, rest, lineEnd).map(([a, b, c, end]) => (a + b + c).replaceAll("\n", end));
    const entries = ENTRIES.slice(0, 2).map(({ key, value }) => ({
      key: ["mcp_servers", key[1]],
      value: { ...value, env: { "A B": "\n" } },
    }));
    const property = fc.property(texts, anyOrder, (text, order) => {
      const { added, removed } = addThenRemove("c.toml", text, entries, order);
      expect(removed).toBe(text);
      expect(readToml(added).fields).toMatchObject(readToml(text).fields);
    });
    fc.assert(property, options);
  });

  it("in Markdown, whatever the block holds", () => {
    const pieces = ["text", "\n", "\n", "```\ncode\n```\n", "-->", "$&", "```\n<!-- dotpack:end a -->\n```\n"];
    const text = fc.tuple(fc.array(fc.constantFrom(...pieces)), lineEnd).map(([all, end]) =>
      all
        .map((one) => (one.startsWith("`") ? `\n${one}` : one))
        .join("")
        .replaceAll("\n", end),
    );
    const content = fc.array(
      fc.constantFrom(...pieces, "\n<!-- dotpack:end a -->\n", "\n```\n", "\n<!-- dotpack:begin v1 b -->\n"),
    );
    const property = fc.property(text, content, fc.boolean(), (before, inner, isFirstOutFirst) => {
      const added = putBlock(putBlock(before, "f", "a", inner.join("")), "f", "b", "second");
      expect(findBlocks(added, "f").map(({ id }) => id)).toEqual(["a", "b"]);
      expect((isFirstOutFirst ? ["a", "b"] : ["b", "a"]).reduce((now, id) => removeBlock(now, "f", id), added)).toBe(
        before,
      );
    });
    fc.assert(property, options);
  });
});

it("writes in the file's own indentation, after the last comment", () => {
  const text = '{\n\t"mcpServers": {\n\t\t"mine": {} // keep\n\t}\n}';
  expect(putEntry(text, { path: "c.json", key: ["mcpServers", "a"] }, { url: "u" }, new Set())).toBe(
    '{\n\t"mcpServers": {\n\t\t"mine": {}, // keep\n\t\t"a": {\n\t\t\t"url": "u"\n\t\t}\n\t}\n}',
  );
});

it.each([
  ["text\n<!-- dotpack:begin v1 a -->\n", /f:2: .* never ends/],
  ["<!-- dotpack:end a -->", /f:1: .* never began/],
  ["<!-- dotpack:begin a -->", /malformed/],
  ["<!-- dotpack:begin v2 a -->\n<!-- dotpack:end a -->", /newer dotpack/],
])("a broken marker is an error with its line: %j", (text, message) => {
  expect(() => findBlocks(text, "f")).toThrow(message);
});
