import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { z } from "zod/v3";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { openLock, transact } from "../installer/apply/transaction.js";
import { type InstallReport, installReport } from "../installer/install-report.js";
import { conflictMessage } from "../installer/plan/conflicts.js";
import { type InstallPolicy, permissionsIn } from "../installer/plan/policy.js";
import { joinRequests } from "../installer/resolve/request.js";
import { isError } from "../model/diagnostic.js";
import { toPosix } from "../model/paths.js";
import { chooseHosts } from "../session/choose-hosts.js";
import { CONSENT, defineOptions, HOSTS, option, readOptions, WRITING } from "../session/options.js";
import { rememberRender, wasRendered } from "../sync/last-render.js";
import { assertSource, readLayout } from "../sync/layout.js";
import { planOwnResources, requestOwnResources } from "../sync/own-resources.js";
import { findMergeBase, promoteInto } from "../sync/reverse.js";
import { planTargets, type TargetResult } from "../sync/target-files.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  ...WRITING,
  ...CONSENT,
  ...HOSTS,
  /** Writes nothing, and fails on drift. */
  check: option.flag,
  /** Adds a unified diff to each target that differs. */
  diff: option.flag,
  /** Unmanaged targets to take over. Each is saved first. */
  adopt: option.paths.optional(),
  /** A target whose edits go into AGENTS.md. */
  reverse: option.text,
});

export type SyncOptions = z.input<typeof shape>;

/** Its `results` are those of the project's own resources. */
export interface SyncReport extends InstallReport {
  targets: TargetResult[];
  /** Own resources that left a host. With a `reason`, edited files were left in place. */
  withdrawn: { urn: string; host: string; reason?: string }[];
  /** The AGENTS.md that took a target's edits. */
  promotedTo?: string;
  /** Something differed from a fresh render. */
  drift: boolean;
}

/** Renders each AGENTS.md to its targets, and fans the project's own resources out to its hosts. It asks nothing. */
export async function sync(given: SyncOptions = {}): Promise<SyncReport> {
  const options = readOptions(shape, given);
  const { check = false, force = false } = options;
  // Here every target is planned, and not only those that follow a change.
  const { followSources: _, ...session } = await openSession(options);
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

  const { planned, writes } = await transact(session, policy, async (transaction) => {
    const promotion = reverse ? promoteInto(transaction, layout, reverse, base) : undefined;
    // Resources go first, since memory among them goes into AGENTS.md.
    const isExact = Boolean(config.hosts?.length) && !choice.areNamed;
    const resources = await planOwnResources(transaction, own, policy, isExact);
    const allowed = { adopt, promoted: promotion?.file && reverse, force };
    return { ...resources, ...(await planTargets(transaction, layout, allowed, options.diff)), promotion };
  });
  for (const { text } of policy.dryRun ? [] : planned.renders) rememberRender(session, text);

  const { promotion } = planned;
  const diagnostics = [...planned.faults, ...planned.diagnostics];
  const targets = planned.targets.map((one) =>
    one.path === reverse ? { ...one, reason: promotion?.refusal ?? one.reason } : one,
  );
  const withdrawn = planned.withdrawn.map(({ urn, host, conflicts }) => ({
    urn,
    host,
    reason: conflictMessage(conflicts) || undefined,
  }));
  const installed = installReport(session, joinRequests({ diagnostics }, own), policy, { ...planned, writes });
  const skipped = targets.filter(({ action }) => action === "skipped");
  const usersOwn = skipped.filter(
    ({ state, path }) => ["unmanaged", "linked"].includes(state) && !adopt.includes(path),
  );
  // A file of the user's stands in the way where a render was asked for, or stood before.
  const isDisplaced = async ({ path }: TargetResult) => layout.areListed || (await wasRendered(session, path));
  const isStuck =
    skipped.length > usersOwn.length ||
    withdrawn.some(({ reason }) => reason) ||
    [...diagnostics, ...own.diagnostics].some(isError) ||
    (await Promise.all(usersOwn.map(isDisplaced))).includes(true);
  const drift = isStuck || writes.length > 0 || installed.results.some(({ status }) => status === "refused");
  return {
    ...installed,
    ok: installed.ok && !isStuck && !(check && drift),
    targets,
    withdrawn,
    promotedTo: promotion?.file,
    drift,
  };
}
