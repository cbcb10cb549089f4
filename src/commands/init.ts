import type { z } from "zod/v3";
import { openLock, transact } from "../installer/apply/transaction.js";
import { type Dialog, declined } from "../installer/dialog.js";
import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { chooseHosts, detectHosts, findHosts } from "../session/choose-hosts.js";
import { defineOptions, FETCHING, HOSTS, option, readOptions, SCOPE, WRITING } from "../session/options.js";
import type { Session } from "../session/session.js";
import { findHostsByMemory } from "../sync/in-use.js";
import { type InitReport, openInit } from "../sync/open-init.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  ...SCOPE,
  ...WRITING,
  ...HOSTS,
  ...FETCHING,
  /** Lets the user change the proposed hosts. */
  pickHosts: option.callback<Dialog["pickHosts"]>(),
  /** Shows the proposal before anything is written. */
  confirm: option.callback<(proposal: InitReport) => Promise<boolean>>(),
});

export type InitOptions = z.input<typeof shape>;

/** Declares what a scope has in `dotpack.yaml`, and makes AGENTS.md from what is written. No host's file is changed. */
export async function init(given: InitOptions = {}): Promise<InitReport> {
  const options = readOptions(shape, given);
  const { pickHosts, confirm } = options.yes ? ({} as typeof options) : options;
  const { dryRun = false } = options;
  const { followSources: _, ...session } = await openSession(options);
  const plan = await openInit(session, await openLock(session), await proposeHosts(session, options.hosts, pickHosts));
  if (confirm && !dryRun) {
    const { planned, writes } = await transact(session, { dryRun: true }, plan);
    if (writes.length > 0 && !(await confirm({ ...planned, dryRun }))) throw declined();
  }
  return { ...(await transact(session, { dryRun }, plan)).planned, dryRun };
}

/** A host is in use if its folder is there, or its own memory file. */
async function proposeHosts(
  session: Session,
  named?: readonly string[],
  pick?: Dialog["pickHosts"],
): Promise<Adapter[]> {
  const { adapters, scopeConfig } = session;
  const usual = chooseHosts(session, named);
  if (usual.areNamed || scopeConfig.hosts) return usual.hosts;
  const inUse = unique([...detectHosts(session), ...findHostsByMemory(session)]);
  const proposed = inUse.length > 0 ? inUse : usual.hosts.map(({ id }) => id);
  return findHosts(session, (await pick?.(adapters, proposed)) ?? proposed);
}
