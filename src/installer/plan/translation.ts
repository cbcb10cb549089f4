import type { Adapter, Emission } from "../../model/adapter.js";
import { contentHash, sha256 } from "../../model/hash.js";
import { type Loss, widensPermissions } from "../../model/loss.js";
import type { Output } from "../../model/output.js";
import type { Resource } from "../../model/resource.js";
import { fileNameOf } from "../../sources/file-tree.js";
import { declaredCommands } from "../../translator/declared-commands.js";
import { type Destination, emitForEach } from "../../translator/emit.js";
import type { LockRecord } from "../lock/lockfile.js";
import type { StagedChanges } from "../outputs/staged-changes.js";
import { hostScopeOf } from "./confinement.js";

/** Why a host does not get a resource. */
export interface Refusal {
  /** With `present` and `source`, the destination is the source itself, which does or does not serve as it is. */
  cause: "unsupported" | "taken" | "lossy" | "exec" | "present" | "source";
  message: string;
}

export interface HostTranslation {
  host: string;
  outputs: Output[];
  losses: Loss[];
  hold?: Refusal;
}

/** A resource translated for its hosts, and judged against the user's consent. */
export interface Translation {
  hosts: HostTranslation[];
  /** What a host would run by itself. */
  commands: string[];
  consents: LockRecord["consents"];
}

export interface Consent {
  /** `digest` changes whenever the permissions that widen do. */
  allowLossy(host: string, digest: string): boolean;
  /** `digest` changes whenever the commands do. */
  allowExec(digest: string): boolean;
}

const texts = new WeakMap<Uint8Array, string>();

export function toDestination(staged: StagedChanges): Destination {
  const read = (path: string) => {
    const bytes = path.startsWith("~/") ? staged.readInHome(path) : staged.read(path, true);
    if (bytes && !texts.has(bytes)) texts.set(bytes, Buffer.from(bytes).toString());
    return bytes && texts.get(bytes);
  };
  const { env, home } = staged.installRoot.context;
  return {
    scope: hostScopeOf(staged.installRoot),
    isWorkspace: staged.installRoot.scope === "workspace",
    env,
    home,
    read,
  };
}

export function offer(
  resource: Resource,
  adapters: readonly Adapter[],
  destination: Destination,
  consent: Consent,
  commonLosses: readonly Loss[] = [],
): Translation {
  const commands = declaredCommands(resource);
  const digest = commands.length > 0 ? commandsDigest(resource, commands) : undefined;
  const emissions = emitForEach(resource, adapters, destination);
  const hosts = adapters.map((adapter, index): HostTranslation => {
    const { outputs, losses: own, unsupported } = emissions[index] as Emission;
    const losses = [...commonLosses, ...own];
    const translated = { host: adapter.id, outputs, losses };
    const held = (cause: Refusal["cause"], message: string) => ({ ...translated, hold: { cause, message } });
    if (unsupported) return held("unsupported", unsupported);
    if (digest && !consent.allowExec(digest)) {
      return held("exec", "It makes the host run commands by itself. Read them, then pass --allow-exec.");
    }
    const widening = losses.find(({ grade }) => grade === "permission");
    if (!widening || consent.allowLossy(adapter.id, wideningDigest(losses))) return translated;
    return held("lossy", `${widening.message} Pass --allow-lossy to accept that.`);
  });
  const taken = hosts.filter(({ hold }) => !hold);
  const lossy = taken.filter(({ losses }) => widensPermissions(losses)).map(({ host }) => host);
  const consents = { ...(lossy.length > 0 && { lossy: lossy.toSorted() }), ...(digest && { exec: digest }) };
  return { hosts, commands, consents: Object.keys(consents).length > 0 ? consents : undefined };
}

export const wideningDigest = (losses: readonly Loss[]): string =>
  sha256(
    JSON.stringify(losses.filter(({ grade }) => grade === "permission").map(({ field, message }) => [field, message])),
  );

/** A command changes with the scripts that it runs and the environment that it gets, though its line stays the same. */
function commandsDigest(resource: Resource, commands: readonly string[]): string {
  const isOnlyToRun = resource.kind === "hook" || resource.kind === "mcp-server";
  const scripts = resource.files
    .filter(({ path }) => isOnlyToRun || commands.some((command) => command.includes(fileNameOf(path))))
    .map(({ path, bytes }) => [path, contentHash(bytes)]);
  const surroundings = resource.kind === "mcp-server" ? [resource.env, resource.cwd, resource.headers] : [];
  return sha256(JSON.stringify([commands, scripts, surroundings]));
}
