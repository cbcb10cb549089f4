import { readSyncMarker, renderHash } from "../../formats/sync-marker.js";
import type { Lock } from "../lock/lockfile.js";
import { wantedText } from "../outputs/on-disk.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { Change } from "./policy.js";

/**
 * What the files' own markers say was last written, in the form of the lock's records.
 * Each change is one file, which its record names.
 */
export function readMarkedRecords(staged: StagedChanges, changes: readonly Change[]): Lock["resources"] {
  const records = changes.flatMap(({ urn, record, hosts }) =>
    [...hosts].flatMap(([host, outputs]) => {
      const path = record.name;
      const marked = readSyncMarker(staged.text(path) ?? "", path);
      if (!marked) return [];
      const wanted = outputs?.[0] && readSyncMarker(wantedText(outputs[0]), path);
      // An edit that says what the file is about to say anyway is none.
      const isOurs = !marked.isEdited || renderHash(marked.text) === wanted?.hash;
      return [[urn, { ...record, hosts: { [host]: [{ path, hash: isOurs ? staged.hashOf(path) : marked.hash }] } }]];
    }),
  );
  return Object.fromEntries(records);
}
