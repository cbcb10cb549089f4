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

const hostsShape = z.record(z.array(lockedOutputShape));

const formKeyOf = ({ hash }: LockedOutput): string => hash.slice(0, 16);

const recordShape = headShape
  .extend({
    hosts: hostsShape,
    /** The copies in the hosts' other profiles. */
    profiles: z.record(hostsShape).optional(),
    forms: z.record(z.string()).optional(),
  })
  .transform(({ forms, ...record }) => {
    const withForm = (one: LockedOutput): LockedOutput => ({ ...one, form: forms?.[formKeyOf(one)] });
    return forms ? { ...record, hosts: mapSorted(record.hosts, (outputs) => outputs.map(withForm)) } : record;
  });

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

export type LockedSource = z.output<typeof sourceShape> & {
  /** Its ref is a tag. Only a source that was just fetched knows, and the lock does not store it. */
  isTag?: boolean;
};
export type LockRecord = Omit<z.output<typeof recordShape>, "source" | "hosts"> & {
  source: LockedSource;
  hosts: Record<string, LockedOutput[]>;
};
export type Lock = Omit<z.output<typeof lockShape>, "resources"> & { resources: Record<string, LockRecord> };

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

const mapSorted = <From, To>(map: Record<string, From>, change: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(sortedByKey(map)).map(([key, value]) => [key, change(value)]));

/** Sorted throughout, so that equal locks are equal text. Undefined when there is nothing to record. */
export function renderLock({ version, kept, resources }: Lock): string | undefined {
  const sortedHosts = (hosts: LockRecord["hosts"]) =>
    mapSorted(hosts, (lockedOutputs) =>
      lockedOutputs.map(({ form: _, ...one }) => one).sort((a, b) => compareText(a.path, b.path)),
    );
  const formsIn = (outputs: readonly LockedOutput[]) => {
    const forms = outputs.flatMap((one) => (one.form ? [[formKeyOf(one), one.form]] : []));
    return forms.length > 0 ? sortedByKey(Object.fromEntries(forms)) : undefined;
  };
  const records = mapSorted(resources, ({ hosts, profiles, ...head }) => ({
    // The shape puts the keys in its own order.
    ...headShape.parse(head),
    hosts: sortedHosts(hosts),
    profiles: profiles && mapSorted(profiles, sortedHosts),
    forms: formsIn(Object.values(hosts).flat()),
  }));
  if (Object.keys(records).length === 0) return undefined;
  const lock = { version, kept: kept.length > 0 ? kept.toSorted() : undefined, resources: records };
  return `${JSON.stringify(lock, null, 2)}\n`;
}

export const listLockedHosts = ({ resources }: Lock): string[] =>
  unique(Object.values(resources).flatMap(({ hosts }) => Object.keys(hosts)));
