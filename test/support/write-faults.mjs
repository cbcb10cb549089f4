import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const WRITES = [
  "writeFile",
  "rename",
  "mkdir",
  "rmdir",
  "rm",
  "unlink",
  "copyFile",
  "chmod",
  "symlink",
  "link",
  "utimes",
];

/** Calls `before` ahead of every change to the disk, with its number from 1. Returns the way to stop. */
export function watchWrites(before) {
  let count = 0;
  const originals = WRITES.map((name) => [`${name}Sync`, fs[`${name}Sync`]]);
  for (const [name, original] of originals) {
    fs[name] = (...args) => {
      before(++count, name, args);
      return original(...args);
    };
  }
  syncBuiltinESMExports();
  return () => {
    Object.assign(fs, Object.fromEntries(originals));
    syncBuiltinESMExports();
  };
}

// Preloaded into a real process, it signals that process at one write: by its number, or by the name of its file.
const { SIGNAL_AT_WRITE, SIGNAL_AT_NAME, SIGNAL = "SIGKILL" } = process.env;
if (SIGNAL_AT_NAME)
  watchWrites(
    (_, name, args) => name === "renameSync" && args[1].endsWith(SIGNAL_AT_NAME) && process.kill(process.pid, SIGNAL),
  );
if (SIGNAL_AT_WRITE) watchWrites((count) => count === Number(SIGNAL_AT_WRITE) && process.kill(process.pid, SIGNAL));
