import type { z } from "zod/v3";
import { openLock } from "../installer/apply/transaction.js";
import { INSTALLING } from "../installer/dialog.js";
import { recordsNamed } from "../installer/lock/records.js";
import { permissionsIn } from "../installer/plan/policy.js";
import { planAndApply } from "../installer/plan-and-apply.js";
import { fetchLocked, rejectUnknownHosts } from "../installer/resolve/fetch-locked.js";
import { type UpdateReport, updateReport } from "../installer/update-report.js";
import { defineOptions, KIND_FILTER, option, readOptions } from "../session/options.js";
import { openSession } from "./open-session.js";

/** `names` defaults to everything installed. */
const shape = defineOptions({ ...INSTALLING, ...KIND_FILTER, names: option.words.optional() });

export type UpdateOptions = z.input<typeof shape>;

/** Brings resources to the newest version of their source's ref. It stops at an edit, and keeps added files. */
export async function update(given: UpdateOptions = {}): Promise<UpdateReport> {
  const options = readOptions(shape, given);
  const session = await openSession(options);
  const hosts = [...session.adapters];
  const lock = await openLock(session);
  const records = recordsNamed(lock, options.names, options.kinds);
  const unknown = rejectUnknownHosts(session, records);
  const known = records.filter((record) => rejectUnknownHosts(session, [record]).length === 0);
  const fetched = await fetchLocked(session, lock, known, "newest");
  const policy = { ...permissionsIn(options), hosts, areNamed: true, purpose: "update", owner: "lock" } as const;
  const applied = await planAndApply(
    session,
    { ...fetched, rejected: [] },
    policy,
    options.yes ? undefined : options.dialog,
  );
  return updateReport(session, lock, applied, [...fetched.rejected, ...unknown]);
}
