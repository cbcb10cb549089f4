import { confinedLock, ownPlaces, type WriteOptions } from "../installer/apply/transaction.js";
import type { Dialog } from "../installer/dialog.js";
import { GateError, type InstallReport, installReport } from "../installer/install-report.js";
import type { ConsentOptions } from "../installer/plan/decide.js";
import { deliver } from "../installer/plan-and-apply.js";
import { wishesFor } from "../installer/resolve/requests.js";
import type { Adapter } from "../model/adapter.js";
import { DotpackError } from "../model/error.js";
import { type Kind, parseKind } from "../model/kind.js";
import { nothingFound } from "../package/discover.js";
import { withOneHookVariant } from "../package/hook-variants.js";
import { type Catalog, loadPackage } from "../package/load.js";
import { type Selection, select } from "../package/select.js";
import { availableAdapters } from "../session/available.js";
import { chooseHosts, type HostChoice } from "../session/choose-hosts.js";
import { type InstallRoot, resolveScope, type ScopeOptions } from "../session/install-root.js";
import { type OpenOptions, openSource } from "../sources/open-source.js";

/** What every command that fetches and writes takes. */
export interface FetchAndWriteOptions extends ScopeOptions, WriteOptions, ConsentOptions, Pick<OpenOptions, "onFetch"> {
  kinds?: readonly string[];
  dialog?: Dialog;
}

export interface InstallOptions extends FetchAndWriteOptions, Selection {
  /** A path, `owner/repo[/path][#ref]` or a git URL. Without one, what the lock records is restored. */
  source?: string;
  /** Defaults to the hosts in `dotpack.yaml`, else those in use, else the default ones. */
  hosts?: readonly string[];
  /** Fails rather than change the lock. */
  frozen?: boolean;
  /** Takes over what the scope's `skills-lock.json` lists. */
  fromSkillsLock?: boolean;
}

/**
 * Installs a source's resources. What is refused is in the report, and the rest is still done.
 * @throws {GateError} when every chosen resource fails the gate.
 */
export async function install(options: InstallOptions = {}): Promise<InstallReport> {
  const { source } = options;
  if (source === undefined) return (await import("../installer/restore.js")).restore(options);
  if (options.fromSkillsLock) {
    throw new DotpackError("usage", "--from-skills-lock takes no source.", { hint: "Pass one or the other." });
  }
  const installRoot = resolveScope(options);
  const available = await availableAdapters(installRoot.context);
  const { adapters } = available;
  const lock = await confinedLock(installRoot, adapters, options.signal);
  const usual = chooseHosts(installRoot, options.hosts, adapters, lock);
  const kinds = options.kinds?.map(parseKind);
  const exclude = ownPlaces(installRoot, lock);
  const opened = await openSource(source, installRoot.context, { ...options, exclude });
  const catalog = await loadPackage(opened.tree, adapters, kinds);
  if (catalog.entries.length === 0)
    throw emptySource(opened.origin.type === "git" ? opened.tree.display("") : source, catalog, kinds);
  const selected = await select(catalog, options, options.dialog);
  const choice = await confirmHosts(installRoot, usual, adapters, options.dialog);
  const { chosen, notes } = options.all ? withOneHookVariant(selected, choice.hosts) : { chosen: selected, notes: [] };
  const { requests, preparation } = await wishesFor(chosen, opened, installRoot, adapters);
  const policy = { ...options, purpose: "install", hosts: choice.hosts, adapters } as const;
  const { report } = await deliver(installRoot, requests, policy, (delivery) => {
    const diagnostics = [...available.diagnostics, ...catalog.diagnostics, ...notes, ...preparation.diagnostics];
    return installReport({ installRoot, choice, preparation: { ...preparation, diagnostics }, ...delivery });
  });
  if (requests.length === 0) throw new GateError(preparation, report);
  return report;
}

function emptySource(source: string, { elsewhere: [first, ...others] }: Catalog, kinds?: Kind[]): DotpackError {
  if (!first) return nothingFound(source, kinds);
  return new DotpackError("not-found", `The ${others.length + 1} plugins of ${source} all live in other places.`, {
    hint: `Install one from its own source, such as ${first.source}. --list shows them all.`,
  });
}

/** Hosts that are only ticked in a list are not named: what one cannot take is skipped. */
async function confirmHosts(
  installRoot: InstallRoot,
  usual: HostChoice,
  adapters: readonly Adapter[],
  dialog?: Dialog,
) {
  if (!dialog || usual.areNamed) return usual;
  const picked = await dialog.pickHosts(
    adapters,
    usual.hosts.map(({ id }) => id),
  );
  return { ...chooseHosts(installRoot, picked, adapters), areNamed: false };
}
