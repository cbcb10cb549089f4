import { hookEntries } from "../formats/config-entries.js";
import { parseByPath } from "../formats/read-document.js";
import { isOnDisk } from "../installer/outputs/compare.js";
import { lockOutput } from "../installer/outputs/on-disk.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import { findLeak } from "../installer/plan/privacy.js";
import { explainFailure } from "../installer/resolve/request.js";
import { type Adapter, findLayout, relocate } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import type { HostSettings, SettingsPlace } from "../model/host-settings.js";
import { type Output, textFile } from "../model/output.js";
import type { McpServer, Resource } from "../model/resource.js";
import type { Limit, Restriction } from "../model/restriction.js";
import { SKILL_FILE } from "../package/source-document.js";
import type { Session } from "../session/session.js";
import { fileNameOf } from "../sources/file-tree.js";
import { type Destination, emit, targetFor } from "../translator/emit.js";
import type { Terms } from "../translator/in-place.js";
import { settingEntry, settingItem } from "../translator/restrictions.js";
import { parseMcpTool } from "../translator/tool-names.js";
import { parseSettings } from "./host-settings.js";
import { isAbout, limitsInEntry } from "./restrictions.js";
import type { SetUp } from "./set-up.js";

/** How one host can have one restriction: by `outputs` in its settings, in a server's entry, or not at all. */
export interface Carried {
  restriction: Restriction;
  /** The resources that it is about. */
  limited: Resource[];
  /** It is part of the server's entry in the source, and no setting. */
  isFromEntry?: boolean;
  isInEntry?: boolean;
  outputs: Output[];
  /** Why it is lost. */
  obstacle?: string;
}

export interface Scene {
  session: Session;
  staged: StagedChanges;
  setUp: SetUp;
}

/** The host reads a resource of this kind there, in its own places or in those that it borrows. */
export function readsPath({ adapters }: Session, host: Adapter, { kind }: Resource, path: string): boolean {
  const lenders = adapters.filter(({ id }) => host.borrows?.some((one) => one.kind === kind && one.from === id));
  return [host.kinds[kind]?.borrowedFolders, ...[host, ...lenders].map(({ kinds }) => kinds[kind]?.locations)]
    .flatMap((places) => Object.values(places ?? {}).flat())
    .some((place) => `${path.replace(/^~\//, "")}/`.startsWith(`${place.replace(/^~\//, "")}/`));
}

/** Works out how a host can have each restriction of a set-up. It changes nothing. */
export function carryRestrictions(scene: Scene, host: Adapter): Carried[] {
  const { session, staged, setUp } = scene;
  const destination = toDestination(staged);
  const resources = setUp.requests.map(({ resource }) => resource);
  const fromEntries = setUp.requests.flatMap(({ resource, privateSources = [] }) =>
    limitsInEntry(resource).map((one) => ({ ...one, isPrivate: privateSources.length > 0 })),
  );
  const loadsOriginal = (one: Resource) =>
    readsPath(session, host, one, one.source.path) && !host.kinds[one.kind]?.prefersOwnCopy;
  const wanted = [...fromEntries, ...setUp.restrictions]
    .map((restriction) => ({
      restriction,
      limited: resources.filter((one) => isAbout(restriction, one)),
      isFromEntry: fromEntries.some((one) => one === restriction),
      outputs: [],
    }))
    // A converted copy is explicit-only by itself, so only a host that also reads the original needs a setting.
    .filter(({ restriction, limited: [one] }) => restriction.effect !== "by-hand" || !one || loadsOriginal(one))
    // Where the last rule that matches wins, the strictest must come last.
    .sort((a, b) => strictness(a.restriction) - strictness(b.restriction));
  const all = wanted.map((one) => asSpelled(one, host, destination));
  return withTextsJoined(
    wanted.map((one, index): Carried => {
      const { restriction, limited, isFromEntry } = one;
      const entry = limited[0]?.kind === "mcp-server" && entryWith(restriction, limited[0], host, destination);
      if (entry && (isFromEntry || !findPublished(scene, host, restriction, entry))) return { ...one, isInEntry: true };
      try {
        return { ...one, ...inSettings(scene, host, { ...one, restriction: all[index] ?? restriction }, all) };
      } catch (error) {
        return { ...one, obstacle: explainFailure(error) };
      }
    }),
  );
}

/** A host's settings know a server by the key of its entry there, which need not be its name. */
function asSpelled({ restriction, limited: [server] }: Carried, host: Adapter, destination: Destination): Restriction {
  const [entry] = server?.kind === "mcp-server" ? emit(server, host, destination).outputs : [];
  if (entry?.type !== "entry") return restriction;
  const [key, [, tool] = []] = [entry.key.at(-1), parseMcpTool(restriction.subject)];
  return tool ? { ...restriction, subject: `mcp__${key}__${tool}` } : { ...restriction, pattern: key };
}

const strictness = ({ effect, pattern }: Limit): number => (effect === "ask" ? 0 : 2) + (pattern ? 1 : 0);

/** What a server's entry says once it has these limits, and no others. */
const entryLimits = (limits: readonly Limit[]): Pick<McpServer, "disabled" | "deniedTools"> => {
  const denied = unique(limits.flatMap(({ subject }) => parseMcpTool(subject)?.[1] ?? []));
  return {
    disabled: limits.some(({ effect }) => effect === "off"),
    deniedTools: denied.length > 0 ? denied : undefined,
  };
};

/** A server's entry keeps the limits that do not go to the settings. The entry's own translation says if it cannot. */
export function changesFor(resource: Resource, carried: readonly Carried[]): Terms["changes"] {
  const own = carried.filter(({ limited }) => resource.kind === "mcp-server" && limited.includes(resource));
  const kept = own.filter(({ isInEntry, isFromEntry, obstacle }) => isInEntry || (isFromEntry && obstacle));
  return own.length > 0 ? entryLimits(kept.map(({ restriction }) => restriction)) : undefined;
}

/** The outputs of a server whose own entry states the limit, if the host's entries can. */
function entryWith(limit: Limit, server: McpServer, host: Adapter, destination: Destination): Output[] | undefined {
  if (limit.effect !== "off" && (limit.effect !== "deny" || limit.subject.includes("*"))) return undefined;
  const { outputs, losses, unsupported } = emit({ ...server, ...entryLimits([limit]) }, host, destination);
  const isLost = unsupported || losses.some(({ field }) => field === "disabled" || field === "deniedTools");
  return isLost ? undefined : outputs;
}

function inSettings(
  scene: Scene,
  host: Adapter,
  { restriction, limited }: Carried,
  all: readonly Limit[],
): Pick<Carried, "outputs" | "obstacle"> {
  const { session, staged, setUp } = scene;
  const { effect, subject, pattern, except, isPrivate } = restriction;
  const lost = (obstacle: string) => ({ outputs: [], obstacle });
  const destination = toDestination(staged);
  const { scope, read } = targetFor(host, destination);
  const { settings: table } = host;
  const files = table?.files?.[scope] ?? [];
  const shared = files.find((file) => read(file) !== undefined) ?? files[0];
  const path = (isPrivate && scope === "project" && table?.privateFile) || shared;
  // Without its exceptions, a denial of a whole tool would leave nothing to work with.
  const isTooWide = except && effect !== "ask" && !pattern;
  // A host's switch for a skill does not reach the command that the skill may become there.
  const staysSkill = (one: Resource) =>
    emit(one, host, destination).outputs.some((output) => fileNameOf(output.path) === SKILL_FILE);
  const missesIt = effect === "off" && limited.some((one) => one.kind === "skill" && !staysSkill(one));
  const cannot =
    effect === "other"
      ? "It is not known how to say that in another host."
      : `${host.label} has no such setting in the ${scope} scope.`;
  if (!table || !path || isTooWide || missesIt) return lost(cannot);
  const text = read(path) ?? "";
  const { fields, isLoose } = parseSettings(path, text);
  const written = writeLimit(table, restriction, { scope, path, text, fields, name: `from-${setUp.origin}`, all });
  if (!written) return lost(cannot);
  if (isLoose && table.needsStrictJson) return lost(`${host.label} ignores ${path}, which is not strict JSON.`);
  const outputs = written.map((output) => ({ ...output, path: relocate(host, output.path, session.context.env) }));
  // This throws where the file has something else in an entry's place.
  const isThere = outputs.map((output) => isOnDisk(staged, lockOutput(output))).every(Boolean);
  if (!isThere && effect === "off" && subject === "hook" && hasHooks(staged, host))
    return lost(`It would switch off the hooks that ${host.label} has already.`);
  const leak = findLeak(scene, outputs);
  if (leak) return lost(leak);
  const published = findPublished(scene, host, restriction, outputs);
  return published ? lost(`It is private, and git would take ${published}.`) : { outputs };
}

function hasHooks(staged: StagedChanges, host: Adapter): boolean {
  const { scope, env } = toDestination(staged);
  return (findLayout(host, "hook")?.places[scope] ?? [])
    .map((path) => relocate(host, path, env))
    .some((path) => staged.isFolder(path) || hookEntries(parseByPath(staged.lenientText(path) ?? "", path)).length > 0);
}

function writeLimit(table: HostSettings, limit: Limit, place: SettingsPlace): Output[] | undefined {
  const { effect, subject, pattern } = limit;
  const holdsHere = ({ scope = place.scope }) => scope === place.scope;
  const own = table.switches?.filter(holdsHere).find((one) => {
    return one.limit.effect === effect && one.limit.subject === subject && !pattern;
  });
  if (own) return [settingEntry(place, own.key.split("."), own.value)];
  const list = table.offLists?.filter(holdsHere).find(({ kind }) => kind === subject);
  if (effect === "off" && pattern?.includes("*")) return undefined;
  return list && effect === "off" && pattern ? [settingItem(place, list.key, pattern)] : table.write?.(limit, place);
}

/** The first file that a private restriction may not reach. Outside git, only a host's private file stays private. */
function findPublished(
  { session, staged }: Scene,
  host: Adapter,
  { isPrivate }: Restriction,
  outputs: readonly Output[],
) {
  const { ignores, scope } = session;
  return outputs.find(({ path }) => {
    const places = [staged.placeOf(path, true)];
    const isOwn = scope === "personal" || path === host.settings?.privateFile;
    return isPrivate && (isOwn ? ignores.taken(places).size > 0 : ignores.ignored(places).size === 0);
  })?.path;
}

/** Several restrictions share a file of rules or a block, and each then stands for the whole of it. */
function withTextsJoined(all: readonly Carried[]): Carried[] {
  const texts = all.flatMap(({ outputs }) => outputs).filter(({ type }) => type !== "entry");
  const joined = new Map(
    [...groupBy(texts, ({ path }) => path)].map(([path, parts]): [string, Output | undefined] => {
      const [first] = parts;
      const own = unique(
        parts.map((one) =>
          one.type === "block" ? one.text : one.type === "file" ? Buffer.from(one.bytes).toString() : "",
        ),
      );
      return [
        path,
        first?.type === "block" ? { ...first, text: own.join("\n") } : textFile(path, `${own.join("").trimEnd()}\n`),
      ];
    }),
  );
  return all.map((one) => ({ ...one, outputs: one.outputs.map((output) => joined.get(output.path) ?? output) }));
}
