import { attempt } from "../convert/attempt.js";
import { isAbout } from "../convert/restrictions.js";
import { type Lock, listAllLocked } from "../installer/lock/lockfile.js";
import { currentHash, lockOutput } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import { promptFiles } from "../installer/plan/readers.js";
import type { Request } from "../installer/resolve/request.js";
import type { Adapter } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import { loss } from "../model/loss.js";
import type { Resource } from "../model/resource.js";
import type { Session } from "../session/session.js";
import { folderOf } from "../sources/file-tree.js";
import { emit } from "../translator/emit.js";
import { identifyHandler } from "../translator/hook-adapter.js";
import type { InPlaceRequest, Terms } from "../translator/in-place.js";
import type { Placed } from "./host-places.js";

export type PlacedRequest = Request & InPlaceRequest & Pick<Placed, "place" | "file">;

/**
 * One request for each resource in the `listed` places, which says of each host whether it has the resource already:
 * it reads that very file, or the user keeps a namesake for it. Of namesakes the one in the earliest place is the source.
 */
export function findGaps(
  session: Session,
  lock: Lock,
  all: readonly Placed[],
  listed: readonly string[],
  hosts: readonly Adapter[],
): PlacedRequest[] {
  const disk = new StagedChanges(session);
  const destination = toDestination(disk);
  const addressOf = ({ path, key }: { path: string; key?: readonly unknown[] }) =>
    [disk.canPlace(path) && disk.placeOf(path, true), ...(key ?? [])].join(" ");
  const ours = new Set(listAllLocked(lock).map(addressOf));
  /** Something of the user's stands where the copy would go, such as a private file or a command made a skill by hand. */
  const isOccupied = (resource: Resource, host: Adapter) => {
    const outputs = resource.kind === "hook" ? [] : emit(resource, host, destination).outputs;
    const main =
      resource.kind === "mcp-server"
        ? outputs.filter((one) => one.type === "entry" && !one.item)
        : promptFiles(resource, outputs);
    return main.map(lockOutput).some((one) => currentHash(disk, one) !== undefined && !ours.has(addressOf(one)));
  };
  const borrowsHooks = ({ borrows = [] }: Adapter, { id }: Adapter) =>
    borrows.some(({ kind, from, scopes }) => kind === "hook" && from === id && scopes.includes(destination.scope));
  const sees = (host: Adapter, { host: owner, file, found, request: { resource } }: Placed) => {
    if (owner === host || resource.kind === "hook") return owner === host || borrowsHooks(host, owner);
    const { borrowedFolders, readsSubfolders, rejections, mappedTo } = host.kinds[resource.kind] ?? {};
    const folder = folderOf(resource.kind === "skill" ? folderOf(file) : file);
    const isIn = (one: string) => folder === one || (readsSubfolders && folder.startsWith(`${one}/`));
    // A host that lacks the kind has no table of what it refuses in another's file.
    return borrowedFolders?.[destination.scope]?.some(isIn) && !(found && !mappedTo && rejections?.(found).length);
  };
  const hooks = all.filter(({ request }) => request.resource.kind === "hook");

  return [...groupBy(all, ({ request }) => request.resource.urn).values()].flatMap((namesakes) => {
    const [source] = listed.flatMap((place) => namesakes.filter((one) => one.place === place));
    if (!source) return [];
    const { request, place, file } = source;
    const { resource } = request;
    const limits = namesakes
      .filter((one) => one.file === file)
      .flatMap((one) => one.limits.filter((limit) => limit.effect !== "by-hand" && isAbout(limit, resource)));
    const losses = unique(limits.map((one) => `${one.file} limits it with "${one.written}"`)).map((cause) =>
      loss("permission", "settings", `${cause}, and sync carries no settings.`),
    );
    const termsFor = (host: Adapter): Terms => {
      const hasIt =
        namesakes.some((one) => sees(host, one)) ||
        attempt(
          () => isOccupied(resource, host),
          () => false,
        );
      if (hasIt || resource.kind !== "hook") return { losses, isCopy: hasIt };
      // A hook that two hosts have reaches a third from the earlier place alone.
      const isEarlier = (one: Placed) => listed.slice(0, listed.indexOf(place)).includes(one.place);
      const had = hooks
        .filter((one) => sees(host, one) || isEarlier(one))
        .flatMap(handlersOf)
        .map(identifyHandler);
      const handlers = resource.handlers.filter((one) => !had.includes(identifyHandler(one)));
      const isPart = handlers.length > 0 && handlers.length < resource.handlers.length;
      return { losses, isCopy: handlers.length === 0, changes: isPart ? { handlers } : undefined };
    };
    const terms = new Map(hosts.map((host) => [host.id, termsFor(host)]));
    // What is mended in a copy is of no interest where nothing is copied.
    const diagnostics = [...terms.values()].every(({ isCopy }) => isCopy) ? [] : request.diagnostics;
    return [{ ...request, diagnostics, terms, place, file }];
  });
}

const handlersOf = ({ request: { resource } }: Placed) => (resource.kind === "hook" ? resource.handlers : []);
