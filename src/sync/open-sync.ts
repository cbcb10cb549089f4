import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { openLock } from "../installer/apply/transaction.js";
import { type InstallReport, installReport } from "../installer/install-report.js";
import type { Write } from "../installer/outputs/staged-changes.js";
import type { Transaction } from "../installer/plan/plan.js";
import { type InstallPolicy, permissionsIn } from "../installer/plan/policy.js";
import { joinRequests } from "../installer/resolve/request.js";
import { isError } from "../model/diagnostic.js";
import { toPosix } from "../model/paths.js";
import { chooseHosts } from "../session/choose-hosts.js";
import type { Session } from "../session/session.js";
import { rememberRender, wasRendered } from "./last-render.js";
import { assertSource, readLayout } from "./layout.js";
import { planOwnResources, requestOwnResources } from "./own-resources.js";
import { findMergeBase, promoteInto } from "./reverse.js";
import { planTargets, type TargetResult } from "./target-files.js";

/** The options of the `sync` command, once they are read. */
export type SyncSettings = Parameters<typeof permissionsIn>[0] & {
  hosts?: readonly string[];
  dryRun?: boolean;
  check?: boolean;
  diff?: boolean;
  adopt?: readonly string[];
  reverse?: string;
};

/** Its `results` are those of the project's own resources. */
export interface SyncReport extends InstallReport {
  targets: TargetResult[];
  /** The AGENTS.md that took a target's edits. */
  promotedTo?: string;
  /** Something differed from a fresh render. */
  drift: boolean;
}

/** A sync in three steps, so that any command can run it in its own transaction. `report` comes once that has ended. */
export async function openSync(session: Session, options: SyncSettings) {
  const { check = false, force = false } = options;
  const { root, config } = session;
  const choice = chooseHosts(session, options.hosts);
  const layout = await readLayout(session, choice, await openLock(session));
  assertSource(session, layout, force);
  const own = await requestOwnResources(session, choice.hosts);
  const inProject = (typed: string) => toPosix(relative(root, resolve(session.context.cwd, typed)));
  const [adopt, reverse] = [(options.adopt ?? []).map(inProject), options.reverse && inProject(options.reverse)];
  const base = reverse ? await findMergeBase(session, reverse) : undefined;
  const files = layout.sources.includes(SYNC_SOURCE) ? layout.targets.flatMap(({ file }) => file ?? []) : [];
  const policy: InstallPolicy = {
    ...permissionsIn(options),
    ...{ ...choice, purpose: "install", owner: "lock", isFromLock: true },
    dryRun: check || options.dryRun,
    isCheck: check,
    // A check runs nothing, and must see a changed hook on a machine where nobody gave consent.
    allowExec: check || options.allowExec,
    toBeRendered: files.filter((file) => adopt.includes(file) || !existsSync(join(root, file))),
  };

  const plan = async (transaction: Transaction) => {
    const promotion = reverse ? promoteInto(transaction, layout, reverse, base) : undefined;
    // Resources go first, since memory among them goes into AGENTS.md.
    const isExact = Boolean(config.hosts?.length) && !choice.areNamed;
    const resources = await planOwnResources(transaction, own, policy, isExact);
    const allowed = { adopt, promoted: promotion?.file && reverse, force };
    return { ...resources, ...(await planTargets(transaction, layout, allowed, options.diff)), promotion };
  };

  const report = async (planned: Awaited<ReturnType<typeof plan>>, writes: Write[]): Promise<SyncReport> => {
    for (const { text } of policy.dryRun ? [] : planned.renders) rememberRender(session, text);

    const { promotion } = planned;
    const diagnostics = [...planned.faults, ...planned.diagnostics];
    const targets = planned.targets.map((one) =>
      one.path === reverse ? { ...one, reason: promotion?.refusal ?? one.reason } : one,
    );
    const installed = installReport(session, joinRequests({ diagnostics }, own), policy, { ...planned, writes });
    const skipped = targets.filter(({ action }) => action === "skipped");
    const usersOwn = skipped.filter(
      ({ state, path }) => ["unmanaged", "linked"].includes(state) && !adopt.includes(path),
    );
    // A file of the user's stands in the way where a render was asked for, or stood before.
    const isDisplaced = async ({ path }: TargetResult) => layout.areListed || (await wasRendered(session, path));
    const isStuck =
      skipped.length > usersOwn.length ||
      installed.withdrawn.some(({ reason }) => reason) ||
      [...diagnostics, ...own.diagnostics].some(isError) ||
      (await Promise.all(usersOwn.map(isDisplaced))).includes(true);
    const drift = isStuck || writes.length > 0 || installed.results.some(({ status }) => status === "refused");
    return {
      ...installed,
      ok: installed.ok && !isStuck && !(check && drift),
      targets,
      promotedTo: promotion?.file,
      drift,
    };
  };
  return { policy, plan, report };
}
