import type { Output } from "../../model/output.js";
import { fileNameOf, folderOf } from "../../sources/file-tree.js";
import type { HostTranslation } from "../../translator/emit.js";
import type { LockRecord } from "../lock/lockfile.js";

/** A restore changes no lock, so an agent that is recorded without its subfolder stays there until it is updated. */
export function inRecordedPlaces(copies: HostTranslation[], restored: LockRecord | undefined): HostTranslation[] {
  if (restored?.kind !== "agent") return copies;
  const placed = (output: Output, host: string): Output => {
    const isFlattened = ({ path }: { path: string }) =>
      /\/agents$/.test(folderOf(path)) &&
      output.path.startsWith(`${folderOf(path)}/`) &&
      fileNameOf(path) === fileNameOf(output.path);
    return { ...output, path: restored.hosts[host]?.find(isFlattened)?.path ?? output.path };
  };
  return copies.map((one) => ({ ...one, outputs: one.outputs.map((output) => placed(output, one.host)) }));
}
