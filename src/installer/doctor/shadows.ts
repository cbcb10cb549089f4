import { type Adapter, supportOf } from "../../model/adapter.js";
import { groupBy, unique } from "../../model/collections.js";
import type { HostView, NamedKind } from "../resolve/host-view.js";
import type { DoctorFinding } from "./finding.js";

/** What a host tells its model about the skills on offer, in every request. */
export interface SkillListing {
  host: string;
  skills: number;
  /** Of the names and descriptions. */
  characters: number;
  /** An estimate, at four characters each. */
  tokens: number;
}

/** One finding for all the names that the same folders share. */
export async function findShadows(
  view: HostView,
  adapters: readonly Adapter[],
  kind: NamedKind,
): Promise<DoctorFinding[]> {
  // A kind that a host takes as another is found under that one.
  const native = adapters.filter((adapter) => !supportOf(adapter, kind)?.mappedTo);
  const seen = await Promise.all(
    native.map(async (adapter) => ({ adapter, byName: await view.byName(adapter, kind) })),
  );
  const clashes = seen.flatMap(({ adapter, byName }) =>
    [...byName]
      .filter(([, copies]) => copies.length > 1)
      .map(([name, copies]) => {
        const differ = copies.some(({ hash }) => hash !== copies[0]?.hash);
        return { host: adapter.id, name, differ, folders: unique(copies.map(({ folder }) => folder)).sort() };
      }),
  );
  return [...groupBy(clashes, ({ differ, folders }) => `${differ} ${folders}`).values()].map((group) => {
    const { differ, folders } = group[0] as (typeof clashes)[number];
    const [hosts, names] = [unique(group.map(({ host }) => host)), unique(group.map(({ name }) => name))];
    const which = names.length === 1 ? `the ${kind} "${names[0]}"` : `${names.length} ${kind}s, such as "${names[0]}",`;
    const outcome = differ ? "The copies differ, and one may shadow the other" : "The copies are the same";
    const message = `${hosts.join(", ")} ${hosts.length > 1 ? "find" : "finds"} ${which} more than once, in ${folders.join(" and ")}. ${outcome}.`;
    const hint = "Remove one, or install it under another name with --as.";
    return { check: "shadowed", severity: differ ? "warning" : "info", message, hint, hosts, names, paths: folders };
  });
}

export async function measureListing(view: HostView, adapter: Adapter): Promise<SkillListing> {
  const byName = await view.byName(adapter, "skill");
  const skills = [...byName.values()].flatMap(
    (copies) => copies.findLast(({ isExplicitOnly }) => !isExplicitOnly) ?? [],
  );
  const characters = skills.reduce((sum, { name, description }) => sum + name.length + description.length, 0);
  return { host: adapter.id, skills: skills.length, characters, tokens: Math.ceil(characters / 4) };
}
