// Two branches that each install a server, a hook or a memory write into one shared file, and git cannot merge that.
import { readSides } from "../../formats/merge-conflicts.js";
import { groupBy } from "../../model/collections.js";
import { isWholeFile, type LockedOutput } from "../lock/locked-output.js";
import { listAllLocked, listLocked } from "../lock/lockfile.js";
import type { ScopeState } from "../lock/scope-state.js";
import { ConfigFile } from "../outputs/config-file.js";
import { BlockFile, type SharedFile } from "../outputs/shared-file.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { explainFailure } from "../resolve/request.js";

/** The files with entries or blocks of ours that a merge has left its markers in. */
export function listConflictedFiles(staged: StagedChanges, state: ScopeState) {
  const shared = [...listAllLocked(state), ...state.rivals.flatMap(listLocked)].filter(
    (one) => !isWholeFile(one) && staged.canPlace(one.path),
  );
  return [...groupBy(shared, ({ path }) => path)].flatMap(([path, outputs]) => {
    const sides = readSides(staged.lenientText(path) ?? "");
    return sides
      ? { path, outputs, texts: [sides.resolve(({ ours }) => ours), sides.resolve(({ theirs }) => theirs)] }
      : [];
  });
}

/** Joins each such file whose two sides differ only in what dotpack wrote. Any other is left for the user to resolve. */
export function joinSharedFiles(staged: StagedChanges, state: ScopeState): void {
  for (const { path, outputs, texts } of listConflictedFiles(staged, state)) {
    const open = (text = ""): SharedFile =>
      outputs[0]?.key ? new ConfigFile(path, text, new Set()) : new BlockFile(path, text);
    const writtenIn = (file: SharedFile) => outputs.filter((one) => file.read(one)?.hash === one.hash);
    const restOf = (text: string) => {
      const file = open(text);
      for (const one of writtenIn(file)) file.set(one, undefined);
      return file.render().replace(/\s/g, "");
    };
    try {
      const [ours, theirs] = texts.map(open) as [SharedFile, SharedFile];
      if (new Set(texts.map(restOf)).size > 1) continue;
      // The lock's own version of an entry comes first.
      const isLacking = (one: LockedOutput) =>
        ours.read(one) === undefined ||
        (!state.rivals.flatMap(listLocked).includes(one) && ours.read(one)?.hash !== one.hash);
      for (const one of writtenIn(theirs)) if (isLacking(one)) ours.set(one, theirs.read(one)?.value);
      staged.write(path, Buffer.from(ours.render()), undefined, true);
    } catch (error) {
      explainFailure(error);
    }
  }
}
