import { existsSync } from "node:fs";
import { DEFAULT_HOSTS, HOST_GROUPS, relocate, resolveHosts } from "../adapters/index.js";
import type { Lock } from "../installer/lock/lockfile.js";
import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { type InstallRoot, locate } from "./install-root.js";
import { readProjectConfig } from "./project-config.js";

export interface HostChoice {
  hosts: Adapter[];
  /** The user named them on this call, so what one cannot take is refused and not skipped. */
  areNamed: boolean;
}

/** The hosts that were named, else those in `dotpack.yaml`, else those in use, else the default ones. */
export function chooseHosts(
  installRoot: InstallRoot,
  named: readonly string[] | undefined,
  adapters: readonly Adapter[],
  lock?: Lock,
): HostChoice {
  if (named?.length) return { hosts: resolveHosts(named, adapters), areNamed: true };
  const configured = readProjectConfig(installRoot.stateFolder).hosts;
  const ids = configured?.length ? configured : detectHosts(installRoot, adapters, lock);
  return { hosts: resolveHosts(ids.length > 0 ? ids : DEFAULT_HOSTS, adapters), areNamed: false };
}

/** The hosts that have a config folder in the scope's root or in the home. */
export function detectHosts(installRoot: InstallRoot, adapters: readonly Adapter[], lock?: Lock): string[] {
  const { home, env } = installRoot.context;
  const exists = (root: string | undefined, path: string) =>
    root !== undefined && existsSync(locate({ ...installRoot, root }, path) ?? "");
  const isInUse = (markers: Adapter["markers"], place = (path: string) => path) =>
    (installRoot.scope !== "personal" && markers.project.some((path) => exists(installRoot.root, path))) ||
    markers.personal.some((path) => exists(home, place(path)));
  const own = adapters.filter((one) => isInUse(one.markers, (path) => relocate(one, path, env))).map(({ id }) => id);
  const isServed = (id: string) => Object.values(lock?.resources ?? {}).some(({ hosts }) => id in hosts);
  // A shared folder stands for its whole group only where no member shows itself, and else for those that it serves.
  const sharing = HOST_GROUPS.filter(({ markers }) => isInUse(markers)).flatMap(({ members }) =>
    members.some((id) => own.includes(id)) ? members.filter(isServed) : members,
  );
  return unique([...own, ...sharing]);
}
