import { commandFor } from "../../session/install-root.js";
import type { Session } from "../../session/session.js";
import { listAddedFiles } from "../doctor/added-files.js";
import { checkDrift } from "../doctor/drift.js";
import { LOCK_FILE } from "../lock/lockfile.js";
import type { ScopeState } from "../lock/scope-state.js";
import { listConflictedFiles } from "../merge/join-shared-files.js";
import { isIntact } from "../outputs/intact.js";
import { StagedChanges } from "../outputs/staged-changes.js";
import { type CheckFinding, finding } from "./finding.js";

/** Where the disk differs from the lock. */
export function checkDisk(session: Session, state: ScopeState): CheckFinding[] {
  const staged = new StagedChanges(session, { lock: state });
  const install = `Run: ${commandFor(session, "install")}`;
  const changed = new Set(Object.values(state.resources).filter((record) => !isIntact(staged, record)));
  const drift = Object.entries(state.resources).flatMap(([urn, record]): CheckFinding[] => {
    const [pin, what] = [state.lock.pins[urn], `The ${record.kind} "${record.name}"`];
    // What `sync` manages is compared with its own folder, which says more.
    const own = (changed.has(record) ? checkDrift(staged, record) : [])
      .filter(({ check }) => !record.managedBy || check === "unreadable")
      .map(({ check, paths, message, hint }) =>
        finding(check as CheckFinding["check"], paths[0]?.replace(/^.* in /, "") ?? "", message, hint),
      );
    const hosts = Object.keys({ ...pin?.hosts, ...record.hosts }).filter(
      (host) => state.behind.has(`${urn} ${host}`) && record.hosts[host]?.length !== 0,
    );
    // What an older install lacks of the pinned version is not missing, and what this machine has no record of is no edit yet.
    const written = state.record.resources[urn];
    const isOlder = written
      ? written.hash !== pin?.hash && own.every(({ check }) => check === "missing")
      : session.scope === "personal" && pin?.hash && own.every(({ check }) => check !== "missing");
    if ((own.length > 0 && !isOlder) || hosts.length === 0 || record.managedBy) return own;
    const path = record.hosts[hosts[0] ?? ""]?.[0]?.path;
    if (!path) return [finding("missing", LOCK_FILE, `${what} is not installed in this profile.`, install)];
    const isSpare = hosts.some((host) => !pin?.hosts[host]);
    const message = isSpare
      ? `${what} is installed in ${path}, which ${LOCK_FILE} does not ask for.`
      : `${what} is ${written ? "installed in another version than" : "not known to be the version that"} ${LOCK_FILE} pins.`;
    return [finding("stale", path, message, install)];
  });
  const added = listAddedFiles(session, staged, [...changed]).map(({ record: { kind, name, managedBy }, path }) => {
    const keep = managedBy
      ? "Move it to the skill's own folder"
      : `Keep it with ${commandFor(session, `update ${name} --merge`)}`;
    return finding(
      "added",
      path,
      `${path} was added to the ${kind} "${name}".`,
      `${keep}, delete it, or have git ignore it.`,
    );
  });
  const conflicted = listConflictedFiles(staged, state).map(({ path }) =>
    finding(
      "unreadable",
      path,
      `${path} holds an unresolved merge conflict.`,
      `${commandFor(session, "install")} joins it, unless both sides changed more than what dotpack writes.`,
    ),
  );
  return [...conflicted, ...drift.filter(({ path }) => !conflicted.some((one) => one.path === path)), ...added];
}
