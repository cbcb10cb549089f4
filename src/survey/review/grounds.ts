import { type Adapter, supportOf } from "../../model/adapter.js";
import { unique } from "../../model/collections.js";
import type { Kind } from "../../model/kind.js";
import { memoise } from "../../model/memoise.js";
import type { SchemaFile } from "../../schema/find-schema.js";
import { upgradeSchemaText } from "../../schema/inherit.js";
import { type KindSchema, loadSchema, parseSchema } from "../../schema/schema-file.js";
import { admitAliases, folded, type Proposed } from "./aliases.js";
import { aliasChange, isRejected } from "./changes.js";
import { type Cluster, type Grounds, listAdapterFields, listedFields } from "./derive.js";
import { findSpellings } from "./spellings.js";

export const BUILT_IN = "builtin";

/** Authors carry a setting over from one of these kinds to another. */
const PROMPT_KINDS: readonly Kind[] = ["skill", "agent", "command"];

const shippedSchema = memoise((kind: Kind) => loadSchema(kind));

/** These say what a resource is, though a host reads them. */
const CONTENT = ["name", "description"];

/** A schema as a review edits it, with what its entries inherit. */
export function parseReviewed(file: SchemaFile): KindSchema {
  const written = parseSchema(file);
  const text = upgradeSchemaText(file.text);
  return text === file.text ? written : parseSchema({ ...file, text });
}

/** The keys that some host acts on, or that dotpack's own review gave to the hosts, less those that it typed or overrode. */
function settingsOf(kind: Kind, adapters: readonly Adapter[]): string[] {
  const shipped = shippedSchema(kind);
  const reviewed = listAdapterFields(shipped);
  const judged = listedFields(shipped).filter(({ type, override }) => type || override);
  const content = [...CONTENT, ...judged.map(({ name }) => name)];
  const read = adapters.flatMap((adapter) => {
    const { reads, keys } = supportOf(adapter, kind)?.vocabulary ?? {};
    return reads ?? keys ?? [];
  });
  return unique([...reviewed, ...read.filter((key) => !content.includes(key))]);
}

/** Adds what the hosts' tables say of the keys, so that no host's setting becomes universal, however it is spelled. */
export function withHostKeys(grounds: Grounds, adapters: readonly Adapter[]): Grounds {
  const { kind } = grounds.reviewed;
  const own = unique([...listAdapterFields(grounds.reviewed), ...settingsOf(kind, adapters)]);
  const content = shippedSchema(kind).fields.map(({ name }) => name);
  const known = unique([...content, ...settingsOf(kind, adapters)]);
  // A single word, such as `memory`, may well mean something else in another kind.
  const borrowed = (PROMPT_KINDS.includes(kind) ? PROMPT_KINDS : [])
    .flatMap((other) => settingsOf(other, adapters))
    .filter((key) => folded(key) !== key);
  const folds = new Set([...own, ...borrowed].map(folded));
  const slips = findSpellings({ ...grounds, known }).filter(({ field }) => own.includes(field));
  const spelled = grounds.counts.fields.map(({ name }) => name).filter((name) => folds.has(folded(name)));
  const settings = unique([...own, ...spelled, ...slips.map(({ alias }) => alias)]);
  return { ...grounds, known, settings: settings.filter((key) => !content.includes(key)) };
}

/** Adds a runtime's audited clusters, then the spellings that code finds, less any alias that a review has rejected. */
export function withClusters(grounds: Grounds, proposed: readonly Cluster[] = []): Grounds {
  const isOpen = ({ field, alias }: Proposed) => !isRejected(grounds, field, aliasChange(alias));
  const reviewed = listedFields(grounds.reviewed).map(({ name, aliases = [] }) => ({ field: name, aliases }));
  const pairsOf = ({ field, aliases }: Omit<Cluster, "proposedBy">) => aliases.map((alias) => ({ field, alias }));
  // `permissions` stays out as a setting, but need not mean what one host's `permission` does.
  const isSafe = ({ field, alias }: Proposed) =>
    !grounds.known?.includes(field) || folded(alias) !== `${folded(field)}s`;
  const offers = [
    ...proposed.map((cluster) => [cluster.proposedBy, pairsOf(cluster)] as const),
    [BUILT_IN, findSpellings(grounds).filter(isSafe)] as const,
    ["schema", reviewed.flatMap(pairsOf)] as const,
  ];
  let clusters: Cluster[] = [];
  for (const [proposedBy, pairs] of offers) {
    ({ clusters } = admitAliases(pairs.filter(isOpen), { ...grounds, clusters }, proposedBy));
  }
  return { ...grounds, clusters };
}
