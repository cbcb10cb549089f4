import { statSync } from "node:fs";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Translation } from "./consent.js";

const [GROUP, OTHERS] = [0o070, 0o007];

/** No copy is more readable than its source. A file that is there already is narrowed only if it is a personal config. */
export function keepUnreadable(staged: StagedChanges, { sourceFiles, hosts }: Translation): void {
  if (process.platform === "win32") return;
  const mode = sourceFiles.reduce((all, file) => all & (statSync(file, { throwIfNoEntry: false })?.mode ?? all), 0o777);
  const limit = 0o700 | (mode & 0o040 ? GROUP : 0) | (mode & 0o004 ? OTHERS : 0);
  for (const { type, path } of limit === 0o777
    ? []
    : hosts.flatMap(({ outputs, refusal }) => (refusal ? [] : outputs))) {
    const isNarrowed = type === "file" || (type === "entry" && staged.installRoot.scope === "personal");
    staged.setMode(path, type !== "file", isNarrowed ? { modeLimit: limit } : { mode: 0o666 & limit });
  }
}
