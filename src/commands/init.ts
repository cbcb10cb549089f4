import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod/v3";
import { transact } from "../installer/apply/transaction.js";
import { type Dialog, declined } from "../installer/dialog.js";
import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { chooseHosts, detectHosts, findHosts } from "../session/choose-hosts.js";
import { defineOptions, HOSTS, option, readOptions, WRITING } from "../session/options.js";
import type { Session } from "../session/session.js";
import { type InitReport, proposeStart } from "../sync/starting-point.js";
import { memoryFilesOf } from "../sync/targets.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  ...WRITING,
  ...HOSTS,
  /** Lets the user change the proposed hosts. */
  pickHosts: option.callback<Dialog["pickHosts"]>(),
  /** Shows the proposal before anything is written. */
  confirm: option.callback<(proposal: InitReport) => Promise<boolean>>(),
});

export type InitOptions = z.input<typeof shape>;

/** Proposes a `dotpack.yaml`, and makes AGENTS.md from what is already written. No existing file is changed. */
export async function init(given: InitOptions = {}): Promise<InitReport> {
  const options = readOptions(shape, given);
  const { pickHosts, confirm } = options.yes ? ({} as typeof options) : options;
  const { dryRun = false } = options;
  const session = await openSession(options);
  const report = { dryRun, ...(await proposeStart(session, await proposeHosts(session, options.hosts, pickHosts))) };
  const created = report.files.filter(({ status }) => status === "created");
  if (created.length > 0 && !dryRun && confirm && !(await confirm(report))) throw declined();
  await transact(session, { dryRun }, ({ staged }) => {
    for (const { path, text = "" } of created)
      if (staged.hashOf(path) === undefined) staged.write(path, Buffer.from(text));
  });
  return report;
}

/** A host is in use if its folder is there, or its own memory file. */
async function proposeHosts(
  session: Session,
  named?: readonly string[],
  pick?: Dialog["pickHosts"],
): Promise<Adapter[]> {
  const { adapters, config, root } = session;
  const usual = chooseHosts(session, named);
  if (usual.areNamed || config.hosts) return usual.hosts;
  const byFile = adapters.filter((host) => memoryFilesOf([host]).some((file) => existsSync(join(root, file))));
  const inUse = unique([...detectHosts(session), ...byFile.map(({ id }) => id)]);
  const proposed = inUse.length > 0 ? inUse : usual.hosts.map(({ id }) => id);
  return findHosts(session, (await pick?.(adapters, proposed)) ?? proposed);
}
