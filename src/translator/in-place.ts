import { appliesTo } from "../convert/host-memory.js";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf } from "../formats/text.js";
import type { Offered } from "../installer/install-report.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import type { ConsentOptions } from "../installer/plan/decide.js";
import { type HostTranslation, offer, toDestination } from "../installer/plan/translation.js";
import { sparePersonalConfig } from "../installer/plan/user-files.js";
import type { Adapter } from "../model/adapter.js";
import { loss } from "../model/loss.js";
import type { Resource } from "../model/resource.js";
import { fileNameOf, folderOf, under } from "../sources/file-tree.js";
import { type Destination, targetFor } from "./emit.js";

export interface Conversion extends ConsentOptions {
  hosts: readonly Adapter[];
  /** The first host's own memory files, which must not be written to. */
  sourceMemory: readonly string[];
}

export const DECLARES_HOOKS =
  "It declares hooks, which this host does not run from a skill. Pass --allow-lossy to take it without them.";

/** Translates one resource of a set-up that stays where it is. */
export function convertOffer(resource: Resource, staged: StagedChanges, conversion: Conversion): Offered {
  const { hosts, sourceMemory, allowLossy = false, allowExec = false } = conversion;
  const folder = resource.kind === "memory" ? appliesTo(resource) : "";
  const whole = toDestination(staged);
  // AGENTS.md belongs to every host, and is never hidden from one.
  const isHidden = (path: string) => sourceMemory.includes(path) && fileNameOf(path) !== SYNC_SOURCE;
  const destination = {
    ...whole,
    read: (path: string) => (isHidden(under(folder, path)) ? undefined : whole.read(under(folder, path))),
  };
  const translated = offer(resource, hosts, destination, { allowLossy: () => allowLossy, allowExec: () => allowExec });
  const placed = translated.hosts.map((one, index): HostTranslation => {
    const host = hosts[index] as Adapter;
    const held = (cause: "present" | "unsupported", message: string) => ({ ...one, hold: { cause, message } });
    const subfolder =
      resource.kind === "agent" && host.kinds.agent?.readsSubfolders
        ? /\/agents?\/(.+)\/(?!agent\.md$)[^/]+$/.exec(resource.source.path)?.[1]
        : undefined;
    const placeOf = (path: string) =>
      subfolder ? `${folderOf(path)}/${subfolder}/${fileNameOf(path)}` : under(folder, path);
    const outputs = one.outputs.map((output) => ({ ...output, path: placeOf(output.path) }));
    if (resource.kind === "memory" && alreadyReads(host, destination, resource.content)) {
      return { ...held("present", "It reads this text already."), outputs, losses: [] };
    }
    if (resource.kind === "skill" && !allowLossy && one.losses.some(({ field }) => field === "hooks")) {
      return held("unsupported", DECLARES_HOOKS);
    }
    if (folder && outputs.some(({ path }) => path !== under(folder, fileNameOf(path)))) {
      return held("unsupported", `${host.label} has no memory file of its own for a subfolder.`);
    }
    const twice = loss(
      "behaviour",
      "borrowed",
      `${host.label} loads the original too, so it gets both until you delete one.`,
    );
    return { ...one, outputs, losses: loadsOriginal(host, resource, whole) ? [...one.losses, twice] : one.losses };
  });
  return { resource, ...sparePersonalConfig({ ...translated, hosts: placed }, resource, staged) };
}

/** Of the kinds that a host does not tell apart by name. */
function loadsOriginal(host: Adapter, { kind, source }: Resource, destination: Destination): boolean {
  if (kind === "rule" || kind === "hook") {
    const isFrom = ({ from, scopes }: { from: string; scopes: readonly string[] }) =>
      from === source.dialect && scopes.includes(destination.scope);
    return host.borrows?.some((borrowed) => borrowed.kind === kind && isFrom(borrowed)) ?? false;
  }
  const memory = kind === "memory" ? host.kinds.memory?.memory : undefined;
  const own = memory?.fileToCreate(destination.scope);
  const read = (path: string) => (path === own ? "" : destination.read(path));
  return memory?.filesRead(targetFor(host, { ...destination, read })).includes(source.path) ?? false;
}

function alreadyReads(host: Adapter, destination: Destination, text: string): boolean {
  const target = targetFor(host, destination);
  const files = host.kinds.memory?.memory?.filesRead(target) ?? [];
  return files.some((file) => `\n${withLf(target.read(file) ?? "")}\n`.includes(`\n${text.trim()}\n`));
}
