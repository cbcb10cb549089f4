// Two branches that each install a server, a hook or a memory write into one shared file, and git cannot merge that.
import { readSides } from "../../formats/merge-conflicts.js";
import { groupBy } from "../../model/collections.js";
import type { Session } from "../../session/session.js";
import { readMergeBase } from "../../sources/merge-base.js";
import { isWholeFile, type LockedOutput } from "../lock/locked-output.js";
import { listAllLocked, listLocked } from "../lock/lockfile.js";
import { inForce } from "../lock/profiles.js";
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

/** Joins each such file in which at most one side changed more than what dotpack writes. Any other is left for the user. */
export function joinSharedFiles(session: Session, staged: StagedChanges, state: ScopeState): void {
  const pinned = Object.values(state.lock.pins).flatMap((pin) => listLocked(inForce(session, pin)));
  for (const { path, outputs, texts } of listConflictedFiles(staged, state)) {
    const open = (text = ""): SharedFile =>
      outputs[0]?.key ? new ConfigFile(path, text, new Set()) : new BlockFile(path, text);
    const wanted = pinned.filter((one) => one.path === path && !isWholeFile(one));
    const heldBy = (file: SharedFile, some: readonly LockedOutput[]) =>
      some.filter((one) => file.read(one)?.hash === one.hash);
    const restOf = (text?: string) => {
      const file = open(text);
      for (const one of heldBy(file, [...outputs, ...wanted])) file.set(one, undefined);
      return file.render().replace(/\s/g, "");
    };
    try {
      const [ours, theirs] = texts.map(restOf);
      const base = ours === theirs ? ours : restOf(readMergeBase(staged.placeOf(path), session.context.env));
      if (base !== ours && base !== theirs) continue;
      const [kept, other] = (base === theirs ? texts : texts.toReversed()).map(open) as [SharedFile, SharedFile];
      const [held, offered] = [heldBy(kept, wanted), heldBy(other, wanted)];
      const isWanted = ({ hash }: LockedOutput) => wanted.some((one) => one.hash === hash);
      for (const one of heldBy(
        kept,
        state.rivals.flatMap(listLocked).filter((rival) => rival.path === path && !isWanted(rival)),
      ))
        kept.set(one, undefined);
      // What the kept side has in another form than either version is its own edit.
      const isOwnEdit = (one: LockedOutput) => ours !== theirs && kept.read(one) !== undefined;
      for (const one of offered) if (!held.includes(one) && !isOwnEdit(one)) kept.set(one, other.read(one)?.value);
      staged.write(path, Buffer.from(kept.render()), undefined, true);
    } catch (error) {
      explainFailure(error);
    }
  }
}
