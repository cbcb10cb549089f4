import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { lenientText, secretsInFile } from "../../src/formats/secrets.js";
import { CORPUS, NEEDS_CORPUS } from "../support/corpus.js";

it.skipIf(!CORPUS)(`no example in a published file is taken for a secret${NEEDS_CORPUS}`, () => {
  const files = readdirSync(CORPUS, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  expect(files.length).toBeGreaterThan(9000);
  expect(files.filter((file) => secretsInFile(file, lenientText(readFileSync(file))).length > 0)).toEqual([]);
});
