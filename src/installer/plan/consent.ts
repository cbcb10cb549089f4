import type { Adapter } from "../../model/adapter.js";
import { contentHash, sha256 } from "../../model/hash.js";
import type { Loss } from "../../model/loss.js";
import type { Resource } from "../../model/resource.js";
import { fileNameOf } from "../../sources/file-tree.js";
import { declaredCommands } from "../../translator/declared-commands.js";
import type { HostTranslation, Refusal } from "../../translator/emit.js";
import type { GivenConsent } from "../lock/consents.js";
import type { Request } from "../resolve/request.js";
import type { InstallPolicy } from "./policy.js";

/** A request, translated for its hosts and judged. */
export interface Translation extends Request {
  hosts: HostTranslation[];
  /** What a host would run by itself. */
  commands: string[];
  /** It changes whenever those commands do. */
  commandsDigest?: string;
  /** Set when the whole resource is refused, whatever its hosts could take. */
  reason?: string;
  /** An update found nothing new. */
  isCurrent?: boolean;
}

/** Refuses each host for which the user's consent is missing. `given` is what they allowed on an earlier run. */
export function judgeConsent(
  request: Request,
  translated: readonly HostTranslation[],
  adapters: readonly Adapter[],
  { allowExec, allowLossy }: InstallPolicy,
  given: GivenConsent | undefined,
): Translation {
  const commands = declaredCommands(request.resource, adapters);
  const commandsDigest = commands.length > 0 ? digestCommands(request.resource, commands) : undefined;
  const findRefusal = ({ host, losses, refusal }: HostTranslation): Refusal | undefined => {
    if (refusal && !(refusal.cause === "skipped" && allowLossy)) return refusal;
    if (commandsDigest && !allowExec && given?.exec !== commandsDigest) {
      return { cause: "exec", message: "It makes the host run commands by itself. Read them, then pass --allow-exec." };
    }
    const widening = losses.find(({ grade }) => grade === "permission");
    if (!widening || allowLossy || given?.lossy[host] === wideningDigest(losses)) return undefined;
    return { cause: "lossy", message: `${widening.message} Pass --allow-lossy to accept that.` };
  };
  return {
    ...request,
    commands,
    commandsDigest,
    hosts: translated.map((one) => ({ ...one, refusal: findRefusal(one) })),
  };
}

export const wideningDigest = (losses: readonly Loss[]): string =>
  sha256(
    JSON.stringify(losses.filter(({ grade }) => grade === "permission").map(({ field, message }) => [field, message])),
  );

/** A command changes with the scripts that it runs and the environment that it gets, though its line stays the same. */
function digestCommands(resource: Resource, commands: readonly string[]): string {
  const isOnlyToRun = resource.kind === "hook" || resource.kind === "mcp-server";
  const scripts = resource.files
    .filter(({ path }) => isOnlyToRun || commands.some((command) => command.includes(fileNameOf(path))))
    .map(({ path, bytes }) => [path, contentHash(bytes)]);
  const surroundings = resource.kind === "mcp-server" ? [resource.env, resource.cwd, resource.headers] : [];
  return sha256(JSON.stringify([commands, scripts, surroundings]));
}
