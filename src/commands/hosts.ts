import { resolveHosts, supportOf } from "../adapters/index.js";
import type { Adapter, ByScope } from "../model/adapter.js";
import { type ContextOptions, resolveContext } from "../model/context.js";
import { KINDS, type Kind } from "../model/kind.js";
import { availableAdapters } from "../session/available.js";

export interface KindSummary {
  support: "native" | "mapped" | "unsupported";
  /** What a resource of a mapped kind becomes. */
  mappedTo?: string;
  /** The places that the host reads, the usual one first. */
  paths: ByScope<readonly string[]>;
}

export interface HostSummary {
  id: string;
  label: string;
  aliases: readonly string[];
  /** False when the table rests on documentation and real files alone. */
  verified: boolean;
  /** The release that the table was run against. */
  version: string | null;
  kinds: Record<Kind, KindSummary>;
}

function summarise(adapter: Adapter): HostSummary {
  const kindSummary = (kind: Kind): KindSummary => {
    const support = supportOf(adapter, kind);
    if (!support) return { support: "unsupported", paths: { project: [], personal: [] } };
    return { support: support.mappedTo ? "mapped" : "native", mappedTo: support.mappedTo, paths: support.locations };
  };
  const { id, label, aliases = [], checkedAgainst } = adapter;
  const kinds = Object.fromEntries(KINDS.map((kind) => [kind, kindSummary(kind)])) as HostSummary["kinds"];
  return { id, label, aliases, verified: checkedAgainst !== undefined, version: checkedAgainst ?? null, kinds };
}

/** What each host takes, and where. */
export async function hosts(
  options: ContextOptions & { hosts?: readonly string[] } = {},
): Promise<{ hosts: HostSummary[] }> {
  const { adapters } = await availableAdapters(resolveContext(options));
  return { hosts: (options.hosts?.length ? resolveHosts(options.hosts, adapters) : adapters).map(summarise) };
}
