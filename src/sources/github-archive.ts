import { once } from "node:events";
import { Parser } from "tar";
import type { BlobCache } from "./blob-cache.js";

/** Caches the wanted files of a repository's archive as it streams by. No path in it is ever written to. */
export async function readArchive(archive: AsyncIterable<Uint8Array>, wanted: Set<string>, cache: BlobCache) {
  const files: Buffer[] = [];
  const parser = new Parser({
    strict: true,
    // GitHub puts everything in one folder, named after the repository and the commit.
    filter: (path) => wanted.has(path.slice(path.indexOf("/") + 1)),
    onReadEntry: (entry) => {
      const chunks: Buffer[] = [];
      entry.on("end", () => files.push(Buffer.concat(chunks))).on("data", (chunk) => chunks.push(chunk));
    },
  });
  let failure: unknown;
  parser.on("error", (error) => {
    failure ??= error;
  });
  const ended = once(parser, "end").catch(() => undefined);
  const handOver = () => {
    for (const bytes of files.splice(0)) cache.addBlob(bytes);
    if (failure) throw failure;
  };
  for await (const chunk of archive) {
    parser.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    handOver();
  }
  parser.end();
  await ended;
  handOver();
}
