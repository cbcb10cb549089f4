import { join } from "node:path";
import { type FileTree, under } from "../../sources/file-tree.js";
import { isOnDisk } from "../outputs/compare.js";
import { lockOutput } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Prepared } from "../resolve/prepare.js";
import type { Translation } from "./translation.js";

export type SourceTest = (staged: StagedChanges, place: string) => boolean;

/** Tells whether a place is one of the files that the resources were read from. */
export function sourceTest(tree: FileTree, all: readonly Prepared[]): SourceTest {
  const { folder } = tree;
  let places: Set<string> | undefined;
  return (staged, place) => {
    if (folder === undefined) return false;
    const pathsOf = ({ found, resource }: Prepared) => [
      found.path,
      ...resource.files.map(({ path }) => under(found.folder, path)),
    ];
    places ??= new Set(all.flatMap(pathsOf).map((path) => staged.real(join(folder, path))));
    return places.has(place);
  };
}

/** Holds back each host whose destination is the source itself, which is never changed or owned, even by force. */
export function spareSource(offered: Translation, staged: StagedChanges, isSource: SourceTest): Translation {
  const hosts = offered.hosts.map((one) => {
    const clash = one.outputs.find(({ path }) => staged.exists(path) && isSource(staged, staged.placeOf(path, true)));
    if (!clash) return one;
    const isPresent = one.outputs.every((output) => isOnDisk(staged, lockOutput(output)));
    const message = `${clash.path} is the source itself, which an install never changes. Edit it, or install from a copy.`;
    return { ...one, hold: { cause: isPresent ? "present" : "source", message } as const };
  });
  return { ...offered, hosts };
}
