import type { Lock } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Change } from "./policy.js";

/**
 * Records for files that a marker owns, in the form of the lock's. Each change is one file, which its record names.
 * `sync` has judged each by its marker, and asks only for those that it may replace as they stand.
 */
export function readMarkedRecords(staged: StagedChanges, changes: readonly Change[]): Lock["resources"] {
  const records = changes.flatMap(({ urn, record, hosts }) => {
    const hash = staged.hashOf(record.name);
    const held = [...hosts.keys()].map((host) => [host, [{ path: record.name, hash }]]);
    return hash === undefined ? [] : [[urn, { ...record, hosts: Object.fromEntries(held) }]];
  });
  return Object.fromEntries(records);
}
