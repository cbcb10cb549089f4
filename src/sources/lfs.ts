import { DotpackError } from "../model/error.js";

const POINTER = /^version https:\/\/[\w.-]+\/spec\/v1\r?\n(ext-.*\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$/;
const LARGEST_POINTER = 1024;

/** Git LFS keeps a few lines in the place of a large file. They must not pass for that file. */
export function unlessLfsPointer(path: string, bytes: Uint8Array): Uint8Array | DotpackError {
  if (bytes.length > LARGEST_POINTER || !POINTER.test(Buffer.from(bytes).toString("latin1"))) return bytes;
  return new DotpackError("unreadable", `${path} is a Git LFS pointer, and not the file itself.`, {
    hint: "Clone the repository, run git lfs pull there, and install from that folder.",
  });
}
