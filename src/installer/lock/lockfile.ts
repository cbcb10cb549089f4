import { join } from "node:path";
import { z } from "zod/v3";
import { parseOwnFile } from "../../formats/own-file.js";
import { decodeText } from "../../formats/text.js";
import { compareText, sortedByKey, unique } from "../../model/collections.js";
import { KINDS, urnOf } from "../../model/kind.js";
import type { InstallRoot } from "../../session/install-root.js";
import type { Session } from "../../session/session.js";
import { type LockedOutput, lockedOutputShape } from "./locked-output.js";

export const LOCK_FILE = "dotpack.lock";
const LOCK_VERSION = 1;

const sourceShape = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("local"),
    /** Relative to the lock. */
    location: z.string(),
    /** The resource's file within the source. */
    path: z.string(),
  }),
  z.object({
    type: z.literal("git"),
    /** As typed, less credentials. */
    location: z.string(),
    /** The folder or file that was named. */
    subpath: z.string().optional(),
    /** The resource's file within the repository. */
    path: z.string(),
    /** Absent for the default branch. */
    ref: z.string().optional(),
    commit: z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "Expected a full commit id"),
  }),
]);

const headShape = z.object({
  kind: z.enum(KINDS),
  name: z.string(),
  /** Its name in the source, when it is installed under another. */
  originalName: z.string().optional(),
  /** Restoring, updating and `remove --all` leave such a record to its manager. */
  managedBy: z.literal("sync").optional(),
  source: sourceShape,
  /** For reviewers of the lock. They are never taken for this user's consent. */
  consents: z
    .object({
      /** The hosts on which wider permissions were accepted. */
      lossy: z.array(z.string()).optional(),
      /** The hash of the commands that were allowed. */
      exec: z.string().optional(),
    })
    .optional(),
});

const recordShape = headShape.extend({ hosts: z.record(z.array(lockedOutputShape)) });

const lockShape = z.object({
  version: z.literal(LOCK_VERSION),
  /** Empty folders, files and tables that were there first, and so stay when they are empty again. */
  kept: z.array(z.string()).default([]),
  resources: z.record(recordShape).superRefine((records, context) => {
    for (const [urn, { kind, name }] of Object.entries(records)) {
      const message = `Expected the key ${urnOf(kind, name)}`;
      if (urn !== urnOf(kind, name)) context.addIssue({ code: "custom", path: [urn], message });
    }
  }),
});

export type LockedSource = z.output<typeof sourceShape>;
export type LockRecord = z.output<typeof recordShape>;
export type Lock = z.output<typeof lockShape>;

const emptyLock = (): Lock => ({ version: LOCK_VERSION, kept: [], resources: {} });

export const lockPathOf = (installRoot: InstallRoot): string => join(installRoot.stateFolder, LOCK_FILE);

export const listLocked = ({ hosts }: LockRecord): LockedOutput[] => Object.values(hosts).flat();

export const listAllLocked = ({ resources }: Lock): LockedOutput[] => Object.values(resources).flatMap(listLocked);

/** A missing lock is empty. A broken one is an error, since guessing would lose what it records. */
export function parseLock(session: Session, bytes: Uint8Array | undefined): Lock {
  const file = lockPathOf(session);
  if (!bytes) return emptyLock();
  const text = decodeText(bytes, file);
  // Nothing changes a `Lock` in place, so one reading can be shared.
  const hint = `Restore ${LOCK_FILE} from version control, or finish merging it.`;
  const format = { syntax: "json", version: LOCK_VERSION, shape: lockShape, hint } as const;
  if (!session.cache.has(text)) session.cache.set(text, parseOwnFile(file, text, format));
  return session.cache.get(text) as Lock;
}

/** Sorted throughout, so that equal locks are equal text. Undefined when there is nothing to record. */
export function renderLock({ version, kept, resources }: Lock): string | undefined {
  const records = Object.entries(sortedByKey(resources)).map(([urn, record]) => {
    const hosts = Object.entries(sortedByKey(record.hosts)).map(([host, lockedOutputs]) => [
      host,
      lockedOutputs.toSorted((a, b) => compareText(a.path, b.path)),
    ]);
    // The shape puts the keys in its own order.
    return [urn, { ...headShape.parse(record), hosts: Object.fromEntries(hosts) }];
  });
  if (records.length === 0) return undefined;
  const lock = { version, kept: kept.length > 0 ? kept.toSorted() : undefined, resources: Object.fromEntries(records) };
  return `${JSON.stringify(lock, null, 2)}\n`;
}

export const listLockedHosts = ({ resources }: Lock): string[] =>
  unique(Object.values(resources).flatMap(({ hosts }) => Object.keys(hosts)));
