import { unique } from "../../model/collections.js";
import type { Grant } from "../../model/grant.js";
import { sha256 } from "../../model/hash.js";
import { type Loss, widensPermissions } from "../../model/loss.js";
import type { FileOutput, Output } from "../../model/output.js";
import type { Resource } from "../../model/resource.js";
import type { HostTranslation, Refusal } from "../../translator/emit.js";
import { shownCommand } from "../../translator/shown-command.js";
import { isPackageFile } from "../link/package-folder.js";
import type { GivenConsent } from "../lock/consents.js";
import type { LockRecord } from "../lock/lockfile.js";
import { readState } from "../outputs/compare.js";
import { lockOutput } from "../outputs/on-disk.js";
import type { Request } from "../resolve/request.js";
import { scriptsRunByOthers, widenedApprovals } from "./changed-grants.js";
import { withMissingScript } from "./missing-guards.js";
import type { Transaction } from "./plan.js";
import type { InstallPolicy } from "./policy.js";
import { isAmong, promptFiles } from "./readers.js";
import { digestCommands, digestGrant, findGrants } from "./written-grants.js";

/** One resource for one host, with what the user has to agree to. */
export interface JudgedHost extends HostTranslation {
  /** What hosts would run by themselves, given this copy, as the user is shown it. */
  commands?: string[];
  /** The digests of what the user has allowed for this copy, now or before. */
  allowed?: { grants: string[]; lossy?: string };
  /** All of its outputs are on the disk already. It is only worked out for a copy that would need consent. */
  isWritten?: boolean;
  /** The host was not asked for, and must get the resource to go on reading a memory file. */
  isJoined?: boolean;
}

/** A request, translated for its hosts and judged. */
export interface Translation extends Request {
  hosts: JudgedHost[];
  /** It changes whenever the commands of its copies do. */
  commandsDigest?: string;
  /** Set when the whole resource is refused, whatever its hosts could take. */
  reason?: string;
  /** An update found nothing new. */
  isCurrent?: boolean;
}

/** What is known of a resource from earlier runs. */
interface History {
  recorded?: LockRecord;
  /** What this user allowed. */
  given?: GivenConsent;
}

const NEEDS_EXEC = "It lets a host run commands without asking. Read them, then pass --allow-exec.";
const WIDENS_APPROVAL = "This version pre-approves more than the installed one. Read what, then pass --allow-exec.";

/** Refuses each host for which the user's consent is missing. */
export function judgeConsent(
  transaction: Transaction,
  request: Request,
  copies: readonly HostTranslation[],
  { allowExec, allowLossy, isPreview }: InstallPolicy,
  { recorded, given }: History,
): Translation {
  // What comes with a resource is as much a part of what the user allows as its own files are.
  const brought = unique(
    copies.flatMap(({ outputs }) => outputs.filter((one): one is FileOutput => isPackageFile(one))),
  );
  const { files } = request.resource;
  const resource = brought.length > 0 ? { ...request.resource, files: [...files, ...brought] } : request.resource;
  const translated = isPreview ? copies : copies.map((one) => withMissingScript(transaction.staged, resource, one));
  const chosen = translated.map(({ host }) => host);
  // However narrow it is, a pre-approval that only an alias brings is one that its author's file did not have.
  const asGained = (grant: Grant): Grant =>
    grant.type === "approves" && request.aliases?.grants.includes(grant.text) ? { ...grant, type: "opens" } : grant;
  const found = translated.map(({ outputs, refusal }) =>
    refusal && outputs.length === 0 ? [] : findGrants(transaction, resource, outputs, chosen).map(asGained),
  );
  const standing = found.flat().filter(({ type }) => type !== "approves");

  const hosts = translated.map((one, index): JudgedHost => {
    const [grants, before] = [found[index] ?? [], recorded?.hosts[one.host]];
    const own = grants.filter(({ type }) => type !== "approves");
    const asked = [
      ...own,
      ...widenedApprovals(transaction, resource, one.outputs, grants, before),
      ...scriptsRunByOthers(transaction, resource, one.outputs, recorded),
    ];
    const isLossy = widensPermissions(one.losses);
    if (asked.length === 0 && !isLossy) return one;

    const isGiven = (grant: Grant) =>
      given?.grants?.includes(digestGrant(resource, grant)) ??
      (grant.type === "starts" && isReleasedConsent(resource, grants, one.outputs, { recorded, given }));
    const missing = allowExec ? [] : asked.filter((grant) => !isGiven(grant));
    const lossy = isLossy ? wideningDigest(one.losses) : undefined;
    const mayWiden = allowLossy || given?.lossy[one.host] === lossy;
    // Git may have dropped a script's executable bit, which changes nothing of what the project holds.
    const isWritten = one.outputs.every(
      (output) => readState(transaction.staged, { ...lockOutput(output), executable: undefined }).state === "ok",
    );
    // A new limit that a host cannot keep may leave its copy as it is. So only a loss that the lock knows of passes.
    const isAccepted =
      (request.isPinned && before) || (recorded?.consents?.lossy?.includes(one.host) && !given?.lossy[one.host]);
    const findRefusal = (): Refusal | undefined => {
      const isOnlyWider = missing.every(({ type }) => type === "approves");
      if (missing.length > 0 && !isWritten)
        return { cause: "exec", message: isOnlyWider ? WIDENS_APPROVAL : NEEDS_EXEC };
      const widening = one.losses.find(({ grade }) => grade === "permission");
      if (!widening || mayWiden || (isWritten && isAccepted)) return undefined;
      return { cause: "lossy", message: `${widening.message} Pass --allow-lossy to accept that.` };
    };
    const allowed = own.filter((grant) => !missing.includes(grant)).map((grant) => digestGrant(resource, grant));
    return {
      ...one,
      commands: unique(asked.map(({ text, shown = text }) => shownCommand(shown))),
      allowed: { grants: allowed, lossy: mayWiden ? lossy : undefined },
      isWritten,
      refusal: one.refusal ?? findRefusal(),
    };
  });
  return { ...request, hosts, commandsDigest: standing.length > 0 ? digestCommands(resource, standing) : undefined };
}

const wideningDigest = (losses: readonly Loss[]): string =>
  sha256(
    JSON.stringify(losses.filter(({ grade }) => grade === "permission").map(({ field, message }) => [field, message])),
  );

/** The first release stored one digest, of the hooks and servers. Of a skill's files it covers only those named. */
function isReleasedConsent(
  resource: Resource,
  grants: readonly Grant[],
  outputs: readonly Output[],
  { recorded, given }: History,
): boolean {
  const covered = grants.filter(({ type }) => type === "starts");
  if (given?.exec !== digestCommands(resource, covered)) return false;
  const [prompts, locked] = [promptFiles(resource, outputs), Object.values(recorded?.hosts ?? {}).flat()];
  return (
    resource.kind !== "skill" ||
    outputs.every((one) => prompts.some((prompt) => prompt === one) || isAmong(locked, one))
  );
}
