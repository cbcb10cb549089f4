import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf } from "../formats/text.js";
import type { Adapter } from "../model/adapter.js";
import { lossIf } from "../model/loss.js";
import type { Resource } from "../model/resource.js";
import { fileNameOf, folderOf, under } from "../sources/file-tree.js";
import { type Destination, emitForEach, type HostTranslation, type Refusal, targetFor } from "./emit.js";

/** The folder that a memory applies to. A host's own dot-folder stands for the root. */
export const appliesTo = ({ kind, source }: Resource): string =>
  kind !== "memory" || /^[.~$]/.test(source.path) ? "" : folderOf(source.path);

/** Translates a resource whose source stays beside the result. It keeps its subfolder, and is not said twice. */
export function translateInPlace(
  resource: Resource,
  hosts: readonly Adapter[],
  whole: Destination,
  sourceMemory: readonly string[],
): HostTranslation[] {
  const folder = appliesTo(resource);
  // AGENTS.md belongs to every host, and is never hidden from one.
  const isHidden = (path: string) => sourceMemory.includes(path) && fileNameOf(path) !== SYNC_SOURCE;
  const destination = {
    ...whole,
    read: (path: string) => (isHidden(under(folder, path)) ? undefined : whole.read(under(folder, path))),
  };
  return emitForEach(resource, hosts, destination).map((one, index): HostTranslation => {
    const host = hosts[index] as Adapter;
    const refused = (cause: Refusal["cause"], message: string) => ({ ...one, refusal: { cause, message } });
    const subfolder =
      resource.kind === "agent" && host.kinds.agent?.readsSubfolders
        ? /\/agents?\/(.+)\/(?!agent\.md$)[^/]+$/.exec(resource.source.path)?.[1]
        : undefined;
    const placeOf = (path: string) =>
      subfolder ? `${folderOf(path)}/${subfolder}/${fileNameOf(path)}` : under(folder, path);
    const outputs = one.outputs.map((output) => ({ ...output, path: placeOf(output.path) }));
    if (resource.kind === "memory" && alreadyReads(host, destination, resource.content)) {
      return { ...refused("present", "It reads this text already."), outputs, losses: [] };
    }
    if (resource.kind === "skill" && one.losses.some(({ field }) => field === "hooks")) {
      const cause = "It declares hooks, which this host does not run from a skill.";
      return refused("skipped", `${cause} Pass --allow-lossy to take it without them.`);
    }
    if (folder && one.outputs.some(({ path }) => path.includes("/"))) {
      return refused("unsupported", `${host.label} has no memory file of its own for a subfolder.`);
    }
    const message = `${host.label} loads the original too, so it gets both until you delete one.`;
    const twice = lossIf(loadsOriginal(host, resource, whole), "behaviour", "borrowed", message);
    return { ...one, outputs, losses: [...one.losses, ...twice] };
  });
}

/** Whether the host also loads the source. Rules, hooks and memory are not told apart by name, so both would apply. */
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
