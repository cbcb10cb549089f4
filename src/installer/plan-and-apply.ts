import { compareText } from "../model/collections.js";
import type { InstallRoot } from "../session/install-root.js";
import { type TransactOptions, transact } from "./apply/transaction.js";
import { type Dialog, declined } from "./dialog.js";
import type { InstallReport, Offered } from "./install-report.js";
import type { Consents } from "./lock/consents.js";
import type { Lock } from "./lock/lockfile.js";
import type { StagedChanges } from "./outputs/staged-changes.js";
import { decide, type InstallPolicy, type Request } from "./plan/decide.js";
import { type Change, type Plan, type PlanOptions, planChanges } from "./plan/plan.js";

export interface Delivery {
  plan: Plan;
  offers: Offered[];
  /** The lock as it was. */
  before: Lock;
  dryRun: boolean;
}

export type DeliverOptions = InstallPolicy & PlanOptions & Omit<TransactOptions, "adapters"> & { dialog?: Dialog };

/**
 * Plans the wishes and applies the plan. With a dialog it first asks for each missing consent and then for one
 * confirmation, and holds no lock while it waits.
 */
export async function deliver(
  installRoot: InstallRoot,
  requests: readonly Request[],
  options: DeliverOptions,
  reportOf: (delivery: Delivery) => InstallReport,
): Promise<{ delivery: Delivery; report: InstallReport }> {
  const { dialog, dryRun = false } = options;
  const run = async (policy: DeliverOptions) => {
    const delivery = await planAndApply(installRoot, requests, policy);
    return { delivery, report: reportOf(delivery) };
  };
  if (!dialog || dryRun) return run(options);
  let policy = options;
  let preview = await run({ ...policy, dryRun: true });
  for (const [need, flag] of [
    ["exec", "allowExec"],
    ["lossy", "allowLossy"],
  ] as const) {
    const waiting = preview.report.results.filter(({ needs }) => needs === need);
    if (waiting.length === 0 || !(await dialog.allow(need, waiting))) continue;
    policy = { ...policy, [flag]: true };
    preview = await run({ ...policy, dryRun: true });
  }
  if (preview.delivery.plan.writes.length > 0 && !(await dialog.confirm(preview.report))) throw declined();
  return run(policy);
}

function planAndApply(
  installRoot: InstallRoot,
  requests: readonly Request[],
  options: DeliverOptions,
): Promise<Delivery> {
  const isFromLock = options.isFromLock ?? options.purpose !== "install";
  return transact(installRoot, { ...options, isFromLock }, (staged, lock, consents) => {
    // Another run may have removed a record since it was read.
    const standing = requests.filter(({ resource }) => options.purpose === "install" || lock.resources[resource.urn]);
    return { ...planWishes(standing, options, staged, lock, consents), before: lock, dryRun: options.dryRun ?? false };
  });
}

/** Records the consents that the plan uses. */
export function planWishes(
  requests: readonly Request[],
  policy: InstallPolicy & PlanOptions,
  staged: StagedChanges,
  lock: Lock,
  consents: Consents,
): Pick<Delivery, "plan" | "offers"> {
  const decisions = requests.map((request) => decide(request, policy, staged, lock, consents));
  // In the lock's order, so that a restore lays out a shared file as the install did. Skills go first, so that what
  // only becomes a skill on some host does not take the place of one.
  const orderOf = ({ record, urn }: Change) => (record.kind === "skill" ? ` ${urn}` : urn);
  const changes = decisions.flatMap(({ change }) => change ?? []).sort((a, b) => compareText(orderOf(a), orderOf(b)));
  const plan = planChanges(staged, lock, changes, policy);
  const accepted = new Set(plan.outcomes.filter(({ status }) => status !== "conflict").map(({ urn }) => urn));
  for (const { change, consent } of decisions) {
    if (change && consent && accepted.has(change.urn)) consents.record(change.urn, consent);
  }
  return { plan, offers: decisions.map(({ offered }) => offered) };
}
