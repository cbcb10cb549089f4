import type { z } from "zod/v3";
import { type Adapter, supportOf, usualHosts } from "../model/adapter.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { KINDS, type Kind } from "../model/kind.js";
import type { ByScope } from "../model/scope.js";
import { findHosts } from "../session/choose-hosts.js";
import { defineOptions, HOSTS, option, readOptions } from "../session/options.js";
import { openSession } from "./open-session.js";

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
  /** Set for a host that takes only skills. `source` says where its folders are documented. */
  skillsOnly?: { source: string };
  kinds: Record<Kind, KindSummary>;
}

function summarise(adapter: Adapter): HostSummary {
  const kindSummary = (kind: Kind): KindSummary => {
    const support = supportOf(adapter, kind);
    if (!support) return { support: "unsupported", paths: { project: [], personal: [] } };
    return { support: support.mappedTo ? "mapped" : "native", mappedTo: support.mappedTo, paths: support.locations };
  };
  const { id, label, aliases = [], checkedAgainst, skillsOnly } = adapter;
  const kinds = Object.fromEntries(KINDS.map((kind) => [kind, kindSummary(kind)])) as HostSummary["kinds"];
  return {
    id,
    label,
    aliases,
    verified: checkedAgainst !== undefined,
    version: checkedAgainst ?? null,
    skillsOnly,
    kinds,
  };
}

/** `all` adds the hosts that take only skills. */
const shape = defineOptions({ ...HOSTS, all: option.flag });

export interface HostsReport {
  hosts: HostSummary[];
  /** How many more hosts `all` would show. It is 0 when hosts were named. */
  more: number;
  diagnostics: Diagnostic[];
}

/** What each host takes, and where. */
export async function hosts(given: z.input<typeof shape> = {}): Promise<HostsReport> {
  const options = readOptions(shape, given);
  const session = await openSession(options);
  const { adapters, diagnostics } = session;
  if (options.hosts?.length) return { hosts: findHosts(session, options.hosts).map(summarise), more: 0, diagnostics };
  const shown = options.all ? adapters : usualHosts(adapters);
  return { hosts: shown.map(summarise), more: adapters.length - shown.length, diagnostics };
}
