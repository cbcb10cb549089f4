import { supportOf } from "../../adapters/index.js";
import { readState } from "../../commands/list.js";
import { readDocument } from "../../formats/read-document.js";
import type { Adapter } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { DoctorFinding } from "./finding.js";

/** A config that holds our entries as they were written, and that its host refuses as a whole. */
export function unloadedConfigs(staged: StagedChanges, host: Adapter, records: readonly LockRecord[]): DoctorFinding[] {
  const entries = records.flatMap(({ kind, name, hosts }) =>
    (hosts[host.id] ?? [])
      .filter((locked) => locked.key && readState(staged, locked).state === "ok")
      .map(({ path }) => ({ kind, name, path })),
  );
  return [...groupBy(entries, ({ path }) => path)].flatMap(([path, own]): DoctorFinding[] => {
    const document = readDocument(path, staged.read(path, true) ?? new Uint8Array());
    const [rejection] = unique(own.map(({ kind }) => kind)).flatMap(
      (kind) => supportOf(host, kind)?.rejections({ path, document }) ?? [],
    );
    if (!rejection) return [];
    const message = `${host.label} does not load ${path}, because ${rejection.reason}.`;
    const names = unique(own.map(({ name }) => name));
    const hint = "Mend that file. Until then, what is installed in it does nothing.";
    return [{ check: "not-loaded", severity: "warning", message, hint, hosts: [host.id], names, paths: [path] }];
  });
}
