import { relative, resolve } from "node:path";
import { readSyncMarker, renderHash, SYNC_SOURCE } from "../formats/sync-marker.js";
import { unifiedDiff } from "../formats/unified-diff.js";
import { settledLock, transact, type WriteOptions } from "../installer/apply/transaction.js";
import { type InstallReport, installReport } from "../installer/install-report.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { conflictMessage } from "../installer/plan/conflict-message.js";
import type { ConsentOptions } from "../installer/plan/decide.js";
import { textAt } from "../installer/resolve/project-imports.js";
import type { ContextOptions } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { toPosix } from "../model/paths.js";
import { unknownChoice } from "../model/suggest.js";
import { availableAdapters } from "../session/available.js";
import { chooseHosts } from "../session/choose-hosts.js";
import { type InstallRoot, resolveScope } from "../session/install-root.js";
import { readProjectConfig } from "../session/project-config.js";
import { findLastRender, rememberRender } from "../sync/last-render.js";
import { type Layout, readLayout, renderAll } from "../sync/layout.js";
import { planOwnResources, readOwnResources } from "../sync/own-resources.js";
import { promote } from "../sync/reverse.js";
import {
  carryOutTarget,
  type Permissions,
  planTarget,
  type TargetPlan,
  type TargetResult,
} from "../sync/target-files.js";

export interface SyncOptions extends ContextOptions, WriteOptions, ConsentOptions {
  /** Writes nothing, and fails on drift. */
  check?: boolean;
  /** Adds a unified diff to each target that differs. */
  diff?: boolean;
  /** Unmanaged targets to take over. Each is saved beside itself first. */
  adopt?: readonly string[];
  /** A target whose edits go into AGENTS.md. */
  reverse?: string;
  /** Defaults to the hosts in `dotpack.yaml`, else those in use, else the default ones. */
  hosts?: readonly string[];
}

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
export async function sync(options: SyncOptions = {}): Promise<SyncReport> {
  const installRoot = resolveScope({ ...options, scope: "project" });
  const config = readProjectConfig(installRoot.root);
  const { adapters, diagnostics: pluginProblems } = await availableAdapters(installRoot.context);
  const choice = chooseHosts(installRoot, options.hosts, adapters);
  const layout = readLayout(installRoot, config, choice, adapters, await settledLock(installRoot, options.signal));
  if (layout.sources.length === 0 && config.sync?.resources === undefined) {
    throw new DotpackError("not-found", `${installRoot.root} has no ${SYNC_SOURCE}.`, {
      hint: "dotpack init makes one from what you have.",
    });
  }
  const own = await readOwnResources(installRoot, config.sync?.resources, adapters);
  const inProject = (typed: string) => toPosix(relative(installRoot.root, resolve(installRoot.context.cwd, typed)));
  const [adopt, reverse] = [(options.adopt ?? []).map(inProject), options.reverse && inProject(options.reverse)];
  const base = reverse ? await findMergeBase(installRoot, reverse) : undefined;
  const dryRun = options.check === true || options.dryRun === true;
  // A check runs nothing, and must see a changed hook on a machine where nobody gave consent.
  const policy = {
    ...options,
    allowExec: options.allowExec || options.check,
    purpose: "install",
    hosts: choice.hosts,
    adapters,
  } as const;
  const isExact = config.hosts !== undefined && !choice.areNamed;

  const planned = await transact(
    installRoot,
    { ...options, dryRun, adapters, isFromLock: true },
    (staged, lock, consents) => {
      const disk = new StagedChanges(installRoot, new Set());
      const promotion = reverse ? promoteInto(staged, layout, reverse, base) : undefined;
      const allowed = { adopt, promoted: promotion?.file && reverse, force: options.force ?? false };
      // Before the resources, so that memory among them finds the markers and goes into AGENTS.md. Then again, to take it in.
      if (own.requests.length > 0) syncTargets(disk, staged, layout, allowed);
      const resources = planOwnResources(own, policy, isExact, staged, lock, consents);
      const rendered = syncTargets(disk, staged, layout, allowed);
      const plan = {
        ...resources.plan,
        outcomes: [...resources.plan.outcomes, ...resources.withdrawn],
        writes: staged.writes(),
        foldersToPrune: staged.foldersToPrune(),
      };
      return { ...resources, ...rendered, plan, promotion };
    },
  );

  for (const { text } of dryRun ? [] : planned.renders) rememberRender(installRoot, text);
  const { promotion } = planned;
  const targets = await Promise.all(
    planned.targets.map((target) =>
      toResult(target, options.diff, target.path === reverse ? promotion?.refusal : undefined),
    ),
  );
  const withdrawn = planned.withdrawn.map(({ urn, host, conflicts }) => ({
    urn,
    host,
    reason: conflictMessage(conflicts) || undefined,
  }));
  const diagnostics = [...pluginProblems, ...planned.diagnostics, ...own.preparation.diagnostics];
  const installed = installReport({
    installRoot,
    choice,
    ...planned,
    preparation: { ...own.preparation, diagnostics },
    dryRun,
  });
  const isStuck =
    targets.some(({ state, action }) => state === "edited" && action === "skipped") ||
    withdrawn.some(({ reason }) => reason);
  const drift =
    isStuck || planned.plan.writes.length > 0 || installed.results.some(({ status }) => status === "refused");
  return {
    ...installed,
    ok: installed.ok && !isStuck && !(options.check && drift),
    targets,
    withdrawn,
    promotedTo: promotion?.file,
    drift,
  };
}

function syncTargets(disk: StagedChanges, staged: StagedChanges, layout: Layout, allowed: Permissions) {
  const { renders, diagnostics } = renderAll(staged, layout, allowed.adopt);
  const paths = renders.map(({ path }) => path);
  const stray = allowed.adopt.find((path) => !paths.includes(path));
  if (stray) throw new DotpackError("usage", ...unknownChoice("sync target", stray, paths));
  const orphans = layout.managed.filter((path) => !paths.includes(path));
  const targets = [
    ...renders.map((fresh) => planTarget(disk, fresh.path, fresh, allowed)),
    ...orphans.map((path) => planTarget(disk, path, undefined, allowed)),
  ];
  for (const target of targets) carryOutTarget(staged, target);
  return { renders, diagnostics, targets };
}

async function findMergeBase(installRoot: InstallRoot, path: string): Promise<string | undefined> {
  const text = path.startsWith("..") ? undefined : textAt(new StagedChanges(installRoot, new Set()), path);
  const marked = readSyncMarker(text ?? "", path);
  if (marked) return marked.isEdited ? findLastRender(installRoot, path, marked) : marked.text;
  throw new DotpackError("usage", `${path} is not a file that sync manages.`, {
    hint: `Move its text into ${SYNC_SOURCE} by hand, then run dotpack sync --adopt ${path}.`,
  });
}

function promoteInto(
  staged: StagedChanges,
  layout: Layout,
  path: string,
  known: string | undefined,
): { file?: string; refusal?: string } {
  const fresh = renderAll(staged, layout).renders.find((one) => one.path === path);
  const marked = readSyncMarker(textAt(staged, path) ?? "", path);
  if (!marked?.isEdited) return {};
  if (!fresh) return { refusal: `Nothing in ${SYNC_SOURCE} renders it any more. Move its text by hand.` };
  const base = [fresh.text, known].find((text) => text !== undefined && renderHash(text) === marked.hash);
  const { file } = fresh.from;
  if (base === undefined)
    return {
      refusal: `${file} changed too, and the render that both began from is not to be found. Merge them by hand.`,
    };
  const promotion = promote(fresh, base, marked.text, textAt(staged, file) ?? "");
  if ("refusal" in promotion) return promotion;
  staged.write(file, Buffer.from(promotion.text), undefined, true);
  return { file };
}

async function toResult(
  { before, after, ...result }: TargetPlan,
  withDiff: boolean | undefined,
  refusal?: string,
): Promise<TargetResult> {
  const differs = result.state !== "current" && result.state !== "linked";
  const diff =
    differs && (withDiff || result.backup)
      ? await unifiedDiff([`a/${result.path}`, `b/${result.path}`], before, after)
      : undefined;
  return { ...result, reason: refusal ?? result.reason, diff };
}
