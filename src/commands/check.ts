import type { z } from "zod/v3";
import { transact } from "../installer/apply/transaction.js";
import { checkDisk } from "../installer/check/disk.js";
import { type CheckFinding, finding } from "../installer/check/finding.js";
import { checkPolicy } from "../installer/check/policy.js";
import { describeIdleHosts } from "../installer/converge.js";
import { Declarations } from "../installer/declared/declarations.js";
import { findLockDrift } from "../installer/declared/drift.js";
import { LOCK_FILE } from "../installer/lock/lockfile.js";
import { recoverState } from "../installer/recover.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { commandFor } from "../session/install-root.js";
import { defineOptions, readOptions, SCOPE } from "../session/options.js";
import { CONFIG_FILE } from "../session/project-config.js";
import type { Session } from "../session/session.js";
import { isSyncInUse } from "../sync/in-use.js";
import { openSession } from "./open-session.js";

const shape = defineOptions(SCOPE);

export type CheckOptions = z.input<typeof shape>;

export interface CheckReport {
  /** False when there is a finding of severity error. */
  ok: boolean;
  findings: CheckFinding[];
  /** How many resources the lock pins. */
  resources: number;
}

/** Tells whether `dotpack.yaml`, the lock, the disk, sync and the policy agree. It writes nothing and fetches nothing. */
export async function check(given: CheckOptions = {}): Promise<CheckReport> {
  const options = readOptions(shape, given);
  const findings: CheckFinding[] = [];
  let resources = 0;
  try {
    const { followSources: _, ...session } = await openSession(options);
    const state = await recoverState(session, true);
    const declarations = new Declarations(session, state.packages, Object.values(state.lock.pins));
    const hint = `Run ${commandFor(session, "install")}, and commit what it changes.`;
    resources = Object.keys(state.lock.pins).length;
    findings.push(
      ...[...session.diagnostics, ...describeIdleHosts(session, declarations)].map(fromDiagnostic("config")),
      ...findLockDrift(session, state, declarations).map(({ path, message }) =>
        finding(path === CONFIG_FILE ? "config" : "lock", path, message, hint),
      ),
      ...checkDisk(session, state),
      ...(await checkPolicy(session, state, declarations)),
    );
    if (isSyncInUse(session, state))
      findings.push(...(await checkSync(session).catch((error) => [fromError("sync", error)])));
  } catch (error) {
    findings.push(fromError(String(error).includes(LOCK_FILE) ? "lock" : "config", error));
  }
  return { ok: !findings.some(({ severity }) => severity === "error"), findings, resources };
}

const fromDiagnostic =
  (check: CheckFinding["check"]) =>
  ({ severity, file, message, hint }: Diagnostic): CheckFinding => ({ check, severity, path: file, message, hint });

/** A file of the project's that is broken is what a check is there to find. */
function fromError(check: CheckFinding["check"], error: unknown): CheckFinding {
  const isFinding =
    error instanceof DotpackError &&
    (check === "sync" ? error.code !== "interrupted" : ["conflict", "unreadable", "unsafe"].includes(error.code));
  if (!isFinding) throw error;
  const path = /[^\s/:]+\.(?:md|yaml|lock|json|patch)\b/.exec(error.message)?.[0] ?? CONFIG_FILE;
  return finding(check, path, error.message, error.hint ?? "");
}

async function checkSync(session: Session): Promise<CheckFinding[]> {
  const { openSync } = await import("../sync/open-sync.js");
  const sync = await openSync({ ...session, diagnostics: [] }, { check: true });
  const { planned, writes } = await transact(session, sync.policy, sync.plan);
  const { ok, targets, results, withdrawn, diagnostics } = await sync.report(planned, writes);
  if (ok) return [];
  const hint = `Run: ${commandFor(session, "sync")}`;
  const findings = [
    ...targets.flatMap(({ path, state, action, reason }) =>
      action === "none" ? [] : finding("sync", path, `${path} is ${state}.`, reason ?? hint),
    ),
    ...results
      .filter(({ status }) => status === "installed" || status === "refused")
      .map(({ kind, name, paths, reason }) =>
        finding(
          "sync",
          paths[0] ?? CONFIG_FILE,
          `The copies of the ${kind} "${name}" do not match it.`,
          reason ?? hint,
        ),
      ),
    ...withdrawn.map(({ urn, reason }) =>
      finding("sync", LOCK_FILE, `${urn.slice("urn:".length)} is deleted, and still installed.`, reason ?? hint),
    ),
    ...diagnostics.filter(({ severity }) => severity === "error").map(fromDiagnostic("sync")),
  ];
  const distinct = [...new Map(findings.map((one) => [one.message, one])).values()];
  return distinct.length > 0
    ? distinct
    : [finding("sync", CONFIG_FILE, "sync does not pass.", `${commandFor(session, "sync --check")} says why.`)];
}
