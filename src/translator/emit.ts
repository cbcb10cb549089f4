import { resolve } from "node:path";
import { relocate, supportOf } from "../adapters/index.js";
import { findSyncSource } from "../formats/sync-marker.js";
import { type Adapter, type Emission, type Target, unsupported } from "../model/adapter.js";
import { type Loss, loss } from "../model/loss.js";
import type { Resource } from "../model/resource.js";

/** What translation may know about the place that it writes for. */
export interface Destination {
  scope: Target["scope"];
  isWorkspace?: boolean;
  /** For the hosts' home overrides. */
  env: Readonly<Record<string, string | undefined>>;
  /** Defaults to `env.HOME`. */
  home?: string;
  /** The text now at an output path. */
  read(path: string): string | undefined;
}

export function targetFor(adapter: Adapter, { scope, isWorkspace, env, home = env.HOME, read }: Destination): Target {
  return {
    host: adapter.id,
    scope,
    isWorkspace,
    read: (path) => read(relocate(adapter, path, env)),
    sourceOf: (path) => (scope === "project" ? findSyncSource(read(path) ?? "") : undefined),
    placeOf(path) {
      const [first = "", ...rest] = relocate(adapter, path, env).split("/");
      return resolve((first === "~" ? home : env[first.slice(1)]) ?? "", ...rest);
    },
  };
}

/** Translates one resource for one host. */
export function emit(resource: Resource, adapter: Adapter, destination: Destination): Emission {
  const support = supportOf(adapter, resource.kind);
  if (!support) return unsupported(`${adapter.label} has no config file for a ${resource.kind}.`);
  if (support.locations[destination.scope].length === 0) {
    return unsupported(`${adapter.label} has no file for a ${resource.kind} in ${destination.scope} scope.`);
  }
  const emission = support.emit(resource, targetFor(adapter, destination));
  const outputs = emission.outputs.map((output) => ({
    ...output,
    path: relocate(adapter, output.path, destination.env),
  }));
  return { ...emission, outputs };
}

/**
 * Translates one resource for several hosts, in order. Each sees the memory files that the earlier ones create,
 * so it shares one that it reads anyway, and a second run chooses the same.
 */
export function emitForEach(resource: Resource, adapters: readonly Adapter[], destination: Destination): Emission[] {
  const created = new Set<string>();
  const after = {
    ...destination,
    read: (path: string) => destination.read(path) ?? (created.has(path) ? "" : undefined),
  };
  const emissions = adapters.map((adapter) => {
    const emission = emit(resource, adapter, after);
    for (const { type, path } of emission.outputs) if (type === "block") created.add(path);
    return { adapter, emission };
  });
  return emissions.map(({ adapter, emission }) => {
    const losses = [
      ...(created.size > 0 ? hiddenMemory(adapter, destination, after) : []),
      ...(resource.kind === "skill" && resource.explicitOnly
        ? lentSkill(adapter, emission, adapters, destination)
        : []),
    ];
    return losses.length > 0 ? { ...emission, losses: [...emission.losses, ...losses] } : emission;
  });
}

function hiddenMemory(adapter: Adapter, before: Destination, after: Destination): Loss[] {
  const filesRead = (now: Destination) => adapter.kinds.memory?.memory?.filesRead(targetFor(adapter, now)) ?? [];
  const read = filesRead(after);
  const hidden = filesRead(before).filter((file) => !read.includes(file));
  const message = `${adapter.label} stops reading ${hidden.join(", ")} once ${read.join(", ")} exists, which another host needs.`;
  return hidden.length > 0 ? [loss("behaviour", "memory", message)] : [];
}

/** An explicit-only skill in a folder that a host without such skills reads too. */
function lentSkill(lender: Adapter, { outputs }: Emission, all: readonly Adapter[], { scope }: Destination): Loss[] {
  const [folder] = lender.kinds.skill?.locations[scope] ?? [];
  const borrowers = all.filter(
    ({ kinds, borrows = [] }) =>
      kinds.skill?.ignoresExplicitOnly && borrows.some(({ kind, from }) => kind === "skill" && from === lender.id),
  );
  return (outputs[0]?.path.startsWith(`${folder}/`) ? borrowers : []).map(({ label }) =>
    loss(
      "behaviour",
      "borrowed",
      `${label} reads ${folder} too, and its model can invoke an explicit-only skill there.`,
    ),
  );
}
