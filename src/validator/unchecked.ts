import { usualHosts } from "../model/adapter.js";
import type { Diagnostic } from "../model/diagnostic.js";
import type { Session } from "../session/session.js";
import { type FileTree, fileNameOf, type TreeEntry } from "../sources/file-tree.js";

/** What other commands only warn of leaves a part of a check undone, so there it is an error. */
export const asFailure = (notice: Diagnostic): Diagnostic =>
  notice.severity === "warning" ? { ...notice, severity: "error" } : notice;

const RESOURCE_FOLDER = /(?:^|\/)(?:skills?|agents?|commands?|prompts|rules|hooks|plugins)(?:\/[^/]+)?$/;

/** A tree's notices, with an error for each place that may hide a resource. A stray link elsewhere stays a warning. */
export function judgeNotices(notices: readonly Diagnostic[], tree: FileTree, { adapters, ignores }: Session) {
  const isHostFolder = (name: string) =>
    usualHosts(adapters).some(({ kinds }) =>
      kinds.skill?.locations.project.some((folder) => folder.startsWith(`${name}/`)),
    );
  const isIgnored = (path: string) => tree.placeOf !== undefined && ignores.ignored([tree.placeOf(path)]).size > 0;
  const isStray = ({ path, problem }: TreeEntry) =>
    !RESOURCE_FOLDER.test(path) && !isHostFolder(fileNameOf(path)) && (problem?.code === "unsafe" || isIgnored(path));
  const strays = new Set(
    tree.entries.filter((one) => one.problem && isStray(one)).map(({ path }) => tree.display(path)),
  );
  return notices.map((notice) => (strays.has(notice.file) ? notice : asFailure(notice)));
}
