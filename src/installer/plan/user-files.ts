import type { Adapter } from "../../model/adapter.js";
import { groupBy } from "../../model/collections.js";
import { contentHash } from "../../model/hash.js";
import type { Resource } from "../../model/resource.js";
import { HostView, type NamedKind, type Visible } from "../doctor/host-view.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import type { SourceTest } from "./own-source.js";
import type { HostTranslation, Translation } from "./translation.js";

function holding(offered: Translation, reasonFor: (one: HostTranslation) => string | undefined): Translation {
  const hosts = offered.hosts.map((one): HostTranslation => {
    const message = one.hold && one.hold.cause !== "exec" ? undefined : reasonFor(one);
    return message ? { ...one, hold: { cause: "taken", message } } : one;
  });
  return { ...offered, hosts };
}

/** Where the project's root is the home, its config files are the user's own, and hold in every project. */
export function sparePersonalConfig(offered: Translation, { kind }: Resource, staged: StagedChanges): Translation {
  const { scope, root, context } = staged.installRoot;
  const isConfig = kind === "hook" || kind === "mcp-server";
  if (!isConfig || scope === "personal" || !context.home || staged.real(root) !== staged.real(context.home))
    return offered;
  return holding(
    offered,
    () => "The project's root is your home, so this would change your own config. Pass -g for that.",
  );
}

const visible = new WeakMap<StagedChanges, { view: HostView; byName: Map<string, Map<string, Visible[]>> }>();

function findNamesakes(staged: StagedChanges, adapter: Adapter, kind: NamedKind, name: string): Visible[] {
  const known = visible.get(staged) ?? { view: new HostView([staged.installRoot]), byName: new Map() };
  visible.set(staged, known);
  const key = `${adapter.id} ${kind}`;
  if (!known.byName.has(key))
    known.byName.set(
      key,
      groupBy(known.view.of(adapter, kind), (one) => one.name),
    );
  return known.byName.get(key)?.get(name) ?? [];
}

/** A host knows a skill or an agent by its name, so another of that name collides under any path. */
export function spareNamesakes(
  offered: Translation,
  { kind, name, original }: Resource,
  staged: StagedChanges,
  adapters: readonly Adapter[],
  isSource?: SourceTest,
): Translation {
  if (kind !== "skill" && kind !== "agent") return offered;
  const isOurs = ({ file, hash }: Visible) =>
    offered.hosts.some(({ outputs }) => outputs.some(({ path }) => staged.placeOf(path, true) === staged.real(file))) ||
    isSource?.(staged, staged.real(file)) ||
    hash === contentHash(original);
  return holding(offered, ({ host }) => {
    const adapter = adapters.find(({ id }) => id === host);
    const rival = adapter && findNamesakes(staged, adapter, kind, name).find((one) => !isOurs(one));
    return rival && `The ${kind} in ${rival.file} is called "${name}" too. Keep both with --as NAME, or pass --force.`;
  });
}
