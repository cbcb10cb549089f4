import { isOnDisk } from "../installer/outputs/compare.js";
import { lockOutput, putOutput, wantedText } from "../installer/outputs/on-disk.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import type { Request } from "../installer/resolve/request.js";
import { type Adapter, relocate } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import { KINDS } from "../model/kind.js";
import type { Output } from "../model/output.js";
import type { HookHandler } from "../model/resource.js";
import type { Session } from "../session/session.js";
import { targetFor } from "../translator/emit.js";
import { linkReferences } from "../translator/references.js";
import { translateResource } from "../translator/translate.js";
import { attempt } from "./attempt.js";
import { carryRestrictions, changesFor } from "./carry.js";
import { readLimits } from "./host-settings.js";
import { writtenInEntry } from "./restrictions.js";
import { readSetUp, type SetUp } from "./set-up.js";

/** What in a set-up is only an earlier conversion of the target's own. To convert that back would say it twice. */
export interface Copies {
  requests: ReadonlySet<Request>;
  handlers: ReadonlySet<HookHandler>;
  /** The settings among them, as they are written. */
  settings: ReadonlySet<string>;
}

export const NO_COPIES: Copies = { requests: new Set(), handlers: new Set(), settings: new Set() };

/** What a set-up would become on a host, request by request. Nothing is judged or staged. */
function preview(session: Session, staged: StagedChanges, setUp: SetUp, host: Adapter) {
  const carried = carryRestrictions({ session, staged, setUp }, host);
  const destination = toDestination(staged, setUp);
  const translated = setUp.requests.map(({ resource }) => {
    const request = { resource, terms: new Map([[host.id, { changes: changesFor(resource, carried), losses: [] }]]) };
    return { resource, hosts: translateResource(request, [host], destination) };
  });
  return { carried, outputs: linkReferences(translated, destination).map(({ hosts }) => hosts[0]?.outputs ?? []) };
}

/** Converts the target's set-up the other way in thought, and finds what the source has just so. */
export async function findCopies(session: Session, setUp: SetUp, source: Adapter, target: Adapter): Promise<Copies> {
  const staged = new StagedChanges(session);
  const isThere = (output: Output) =>
    attempt(
      () => isOnDisk(staged, lockOutput(output)),
      () => false,
    );
  const theirs = await readSetUp(session, target, KINDS);
  if (theirs.requests.length + theirs.restrictions.length === 0) return NO_COPIES;
  const back = attempt(
    () => preview(session, staged, theirs, source),
    () => ({ carried: [], outputs: [] }),
  );
  // A file that both hosts read is no conversion of itself.
  const made = back.outputs
    .flatMap((own, index) => own.filter(({ path }) => path !== theirs.requests[index]?.resource.source.path))
    .filter(isThere);
  const madeAt = groupBy(made, ({ path }) => staged.placeOf(path, true));
  const isMade = (file: string, test: (output: Output) => boolean) => madeAt.get(staged.real(file))?.some(test);

  // Two that are each other's conversion are in order as they are.
  const { outputs } = preview(session, staged, setUp, target);
  const open = setUp.requests.filter((_, index) => !outputs[index]?.every(isThere));
  const handlers = open.flatMap(({ resource, sourceFiles: [file = ""] }) =>
    (resource.kind === "hook" ? resource.handlers : []).filter(({ authored: { event, handler } }) =>
      isMade(file, (output) => holdsHandler(output, event, handler)),
    ),
  );
  const isCopy = ({ resource, sourceFiles }: Request) => {
    const [file = staged.placeOf(resource.source.path, true)] = sourceFiles;
    if (resource.kind === "hook") return resource.handlers.every((one) => handlers.includes(one));
    if (resource.kind === "mcp-server")
      return isMade(file, (one) => one.type === "entry" && one.key.at(-1) === (resource.key ?? resource.name));
    if (resource.kind === "memory")
      return isMade(file, (one) => one.type === "block" && one.text.trim() === resource.original.trim());
    return [file, ...sourceFiles].every((own) => isMade(own, ({ type }) => type === "file"));
  };
  const heeded = back.carried.filter(({ restriction }) => !restriction.isUnheeded);
  // A limit on a server may be read as part of its entry, though it was written to the settings.
  const inEntries = heeded.flatMap(({ limited: [one], restriction }) =>
    one?.kind === "mcp-server" ? writtenInEntry(restriction) : [],
  );
  const hiding = theirs.requests.flatMap(({ resource }) => {
    const isExplicit = resource.kind === "skill" && resource.explicitOnly;
    const place = targetFor(source, toDestination(staged));
    return (isExplicit && source.kinds.skill?.hideFromModel?.(resource.name, place)) || [];
  });
  const written = [...heeded.flatMap((one) => one.outputs), ...hiding];
  const settings = new Set([
    ...attempt(
      () => readBack(session, source, written),
      () => [],
    ),
    ...inEntries,
  ]);
  return { requests: new Set(open.filter(isCopy)), handlers: new Set(handlers), settings };
}

function holdsHandler(output: Output, event: string, handler: unknown): boolean {
  const text = output.type === "entry" ? JSON.stringify([output.key, output.value]) : wantedText(output);
  const compact = (json: string) => json.replace(/\s/g, "");
  return text.includes(`"${event}"`) && compact(text).includes(compact(JSON.stringify(handler)));
}

/** The settings that a host would have from these outputs alone. */
function readBack(session: Session, host: Adapter, outputs: readonly Output[]): string[] {
  const blank = new StagedChanges(session, { isBlank: true });
  for (const output of outputs) putOutput(blank, output);
  const { settings: table = { uncarriedKeys: [] } } = host;
  const spelled = Object.values(table.files ?? {}).flat();
  const limits = unique(outputs.map(({ path }) => path)).flatMap((path) => {
    const own = spelled.find((file) => relocate(host, file, session.context.env) === path) ?? path;
    return readLimits(table, own, blank.text(path) ?? "", session.root);
  });
  return limits.map(({ written }) => written);
}
