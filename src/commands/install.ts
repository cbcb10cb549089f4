import { existsSync } from "node:fs";
import type { z } from "zod/v3";
import { listOwnPlaces, openLock } from "../installer/apply/transaction.js";
import { type Dialog, INSTALLING } from "../installer/dialog.js";
import { importSkillsLock } from "../installer/import/import-skills-lock.js";
import { skillsLockPathOf } from "../installer/import/skills-lock.js";
import { GateError, type InstallReport } from "../installer/install-report.js";
import { type Lock, listLockedHosts, lockPathOf } from "../installer/lock/lockfile.js";
import { withOtherProfiles } from "../installer/lock/profiles.js";
import { recordsNamed } from "../installer/lock/records.js";
import { permissionsIn } from "../installer/plan/policy.js";
import { planAndApply } from "../installer/plan-and-apply.js";
import { withGuards } from "../installer/resolve/neighbours.js";
import { describeSourceFaults, loadSource, prepare, prepareAll } from "../installer/resolve/prepare.js";
import { joinRequests } from "../installer/resolve/request.js";
import { restore } from "../installer/restore.js";
import { DotpackError } from "../model/error.js";
import { type Kind, parseKinds } from "../model/kind.js";
import { nothingFound, type Package } from "../package/load.js";
import { type ListedResource, listResources, select } from "../package/select.js";
import { chooseHosts, findHosts } from "../session/choose-hosts.js";
import { defineOptions, HOSTS, KIND_FILTER, option, readOptions } from "../session/options.js";
import type { Session } from "../session/session.js";
import { openSource } from "../sources/open-source.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  ...INSTALLING,
  ...HOSTS,
  ...KIND_FILTER,
  /** A path, `owner/repo[/path][#ref]` or a git URL. Without one, what the lock records is restored. */
  source: option.text,
  all: option.flag,
  only: option.words.optional(),
  as: option.text,
  list: option.flag,
  frozen: option.flag,
  fromSkillsLock: option.flag,
});

export type InstallOptions = z.input<typeof shape>;

type Options = z.output<typeof shape>;

/**
 * Installs a source's resources. What is refused is in the report, and the rest is still done.
 * @throws {GateError} when every chosen resource fails the schema check.
 */
export async function install(given: InstallOptions & { list: true }): Promise<SourceListing>;
export async function install(given?: InstallOptions): Promise<InstallReport>;
export async function install(given: InstallOptions = {}): Promise<InstallReport | SourceListing> {
  const options = readOptions(shape, given);
  const { source: typed } = options;
  if (options.list) return listSource(options, await openSession(options));
  if (typed === undefined ? options.as !== undefined : options.fromSkillsLock) {
    const message = typed === undefined ? "--as needs a source." : "--from-skills-lock takes no source.";
    throw new DotpackError("usage", message, { hint: typed === undefined ? "Name one." : "Pass one or the other." });
  }
  const session = await openSession(options);
  const lock = await openLock(session);
  const dialog = options.yes ? undefined : options.dialog;
  if (typed === undefined) return installFromLock(session, lock, options, dialog);

  let choice = chooseHosts(session, options.hosts, listLockedHosts(lock));
  const kinds = parseKinds(options.kinds);
  const opened = await openSource(typed, session.context, { ...session, exclude: listOwnPlaces(session, lock) });
  const source = await loadSource(session, opened, kinds);
  if (source.documents.length === 0)
    throw emptySource(opened.origin.type === "git" ? opened.tree.display("") : typed, source, kinds);
  const chosen = await select(source, options, dialog?.pickResources);
  if (dialog && !choice.areNamed) {
    // Hosts that are only ticked in a list are not named: what one cannot take is skipped.
    const picked = await dialog.pickHosts(
      session.adapters,
      choice.hosts.map(({ id }) => id),
    );
    choice = { ...chooseHosts(session, picked), areNamed: false };
  }
  const wanted = options.all
    ? await prepareAll(session, source, choice.hosts, chosen)
    : joinRequests(
        { diagnostics: describeSourceFaults(source) },
        await prepare(session, source, await withGuards(session, source, chosen, choice.hosts)),
      );
  const { report } = await planAndApply(
    session,
    wanted,
    { ...permissionsIn(options), ...choice, purpose: "install", owner: "lock" },
    dialog,
  );
  if (wanted.requests.length === 0) throw new GateError(wanted, report);
  return report;
}

/** With no source, the lock says what is wanted. Where there is none yet, that of `skills` does. */
async function installFromLock(
  session: Session,
  lock: Lock,
  options: Options,
  dialog?: Dialog,
): Promise<InstallReport> {
  const hasLock = existsSync(lockPathOf(session));
  if (options.fromSkillsLock || (!hasLock && !options.frozen && existsSync(skillsLockPathOf(session)))) {
    const choice = chooseHosts(session, options.hosts);
    const wanted = await importSkillsLock(session, lock, options.only, options.force);
    const policy = {
      ...permissionsIn(options),
      ...choice,
      purpose: "install",
      owner: "lock",
      isFromLock: true,
    } as const;
    return (await planAndApply(session, wanted, policy, dialog)).report;
  }
  if (!hasLock) {
    throw new DotpackError("not-found", `There is no ${lockPathOf(session)} to restore from.`, {
      hint: "Name a source, as in: dotpack install owner/repo",
    });
  }
  const hosts = options.hosts?.length ? findHosts(session, options.hosts) : undefined;
  return restore(
    session,
    lock,
    recordsNamed(withOtherProfiles(lock), options.only, options.kinds),
    { ...permissionsIn(options), hosts },
    dialog,
  );
}

export interface SourceListing extends Pick<Package, "elsewhere" | "diagnostics"> {
  source: string;
  commit?: string;
  resources: ListedResource[];
}

/** Shows what a source holds, and installs nothing. */
async function listSource({ source: typed, kinds }: Options, session: Session): Promise<SourceListing> {
  if (typed === undefined)
    throw new DotpackError("usage", "--list needs a source.", { hint: "dotpack list shows what is installed." });
  const loaded = await loadSource(session, await openSource(typed, session.context, session), parseKinds(kinds));
  const { origin, documents, elsewhere } = loaded;
  const source = origin.type === "git" ? origin.location : typed;
  if (documents.length + elsewhere.length === 0) throw nothingFound(source, parseKinds(kinds));
  return {
    source,
    commit: origin.type === "git" ? origin.commit : undefined,
    resources: listResources(loaded).map(({ found: _, ...listed }) => listed),
    elsewhere,
    diagnostics: [...session.diagnostics, ...describeSourceFaults(loaded)],
  };
}

function emptySource(source: string, { elsewhere: [first, ...others] }: Package, kinds?: Kind[]): DotpackError {
  if (!first) return nothingFound(source, kinds);
  return new DotpackError("not-found", `The ${others.length + 1} plugins of ${source} all live in other places.`, {
    hint: `Install one from its own source, such as ${first.source}. --list shows them all.`,
  });
}
