import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findBlocks } from "../../src/formats/blocks.js";
import { splitGlobs } from "../../src/formats/globs.js";
import { inlineImports } from "../../src/formats/imports.js";
import { readDocument } from "../../src/formats/read-document.js";
import { DotpackError } from "../../src/model/error.js";
import { LIMITS } from "../../src/model/limits.js";
import { isUnsafeSegment } from "../../src/package/bundle.js";
import { nextRepairs, repair } from "../../src/package/repair.js";
import { parseInstructions } from "../../src/sync/instructions.js";
import { dropEntry, putEntry } from "../support/shared-files.js";

const faultOf = (path: string, content: string | Uint8Array) => {
  const { readable, faults } = readDocument(path, Buffer.from(content));
  return readable ? "readable" : `${faults[0].message} ${faults[0].hint}`;
};

it.each([
  ["UTF-16", "a.md", Buffer.from("\uFEFF---\nname: a\n---\n", "utf16le"), /not UTF-8/],
  ["Latin-1", "a.md", Buffer.from("café", "latin1"), /not UTF-8/],
  ["a code fence", "a.json", '```json\n{"a": 1}\n```\n', /code fence/],
  ["a no-break space", "a.toml", 'a\u00a0= "b"\n', /no-break space/],
  ["curly quotes", "a.json", "{\n\u201ca\u201d: 1}", /curly quotes/],
  ["CR alone", "a.toml", "a = 1\rb = 2\r", /CR alone/],
  ["too many bytes", "a.md", Buffer.alloc(LIMITS.documentBytes + 1, "a"), /limit of 8 MiB/],
  ["too much frontmatter", "a.md", `---\na: ${"b".repeat(LIMITS.frontmatterBytes)}\n---\n`, /limit of 256 KiB/],
  ["deep JSON", "a.json", `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, /limit of 64/],
  ["deep TOML", "a.toml", `a = ${"[".repeat(100_000)}${"]".repeat(100_000)}`, /nested/],
])("a file with %s gets a message that names the cause", (_, path, content, message) => {
  expect(faultOf(path, content)).toMatch(message);
});

it.each([
  ["..", true, true],
  ["a\\b", true, true],
  [".GIT", true, true],
  ["nul.txt", false, true],
  ["COM1", false, true],
  ["a:b", false, true],
  ["ends.", false, true],
  ["console.md", false, false],
])("the path segment %s is unsafe on Linux: %s, on Windows: %s", (segment, onLinux, onWindows) => {
  expect(["linux", "win32"].map((platform) => isUnsafeSegment(segment, platform))).toEqual([onLinux, onWindows]);
});

describe("fuzzing", () => {
  const options = { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };
  const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14, size: "max" });
  const orClearError = (action: () => void) => {
    try {
      action();
    } catch (error) {
      expect(error).toBeInstanceOf(DotpackError);
    }
  };

  it("a repair never spoils a file, keeps its limits and leaves nothing more to repair", () => {
    const yaml = madeOf(
      "name: a",
      "description: b",
      "tools: Read",
      "\n",
      "\n",
      "\n",
      "\r\n",
      " ",
      "  ",
      "\t",
      ": ",
      ":",
      " #",
      "- ",
      "[",
      "]",
      "{",
      '"',
      "'",
      "*",
      "&a",
      "|",
      "---",
      "x",
      "? ",
      "\u00a0",
    );
    const property = fc.property(fc.constantFrom("", "\uFEFF", "\n"), yaml, (start, block) => {
      const document = readDocument("a.md", Buffer.from(`${start}---\n${block}\n---\nBody.\n`));
      if (!document.readable) return;
      const { found } = repair({
        kind: "agent",
        path: "a.md",
        file: "a.md",
        document,
        dialect: "",
        at: [],
        placeName: "a",
        folder: "",
      });
      expect([found.document.readable, nextRepairs(found).length > 0]).toEqual([true, false]);
      expect(found.document.fields.tools).toEqual(document.fields.tools);
      expect(found.document.body).toContain("Body.");
    });
    fc.assert(property, options);
  });

  it("a config is either refused or given back whole", () => {
    const json = madeOf("{", "}", '"s":', '"a":', "{}", "[]", "1", ",", "\n", " ", "//c\n", "/*c*/").map((text) => [
      "c.json",
      `{${text}}`,
    ]);
    const toml = madeOf("[s]", "[s.a]", "[[t]]", "s.b = 1", "s = {}", "k = 1", "\n", "\n", "\r\n", " ", "#c").map(
      (text) => ["c.toml", text],
    );
    const property = fc.property(fc.oneof(json, toml), ([path, text]) =>
      orClearError(() => {
        const [address, kept] = [{ path, key: ["s", "ours"] }, new Set<string>()];
        expect(dropEntry(putEntry(text, address, { v: 1 }, kept), address, kept)).toBe(text);
      }),
    );
    fc.assert(property, options);
  });

  it("markers, imports and globs give a result or a clear error", () => {
    const text = madeOf(
      "<!-- dotpack:scope ",
      "<!-- /dotpack:scope -->",
      "<!-- dotpack:meta ",
      "<!-- dotpack:begin v1 a -->",
      "<!-- dotpack:end a -->",
      " -->",
      "{",
      "}",
      "globs: ",
      "@a.md",
      "```",
      "\n",
      "\n",
      ",",
      "*",
    );
    const property = fc.property(text, (one) => {
      orClearError(() => findBlocks(one, "f"));
      orClearError(() => expect(parseInstructions(one, "f").lines.join("\n")).toBe(one));
      expect(inlineImports("f", one, () => one).inlined.length).toBeLessThan(16);
      expect(splitGlobs(one).join()).not.toContain("\n");
    });
    fc.assert(property, options);
  });
});
