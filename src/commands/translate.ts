import { resolve } from "node:path";
import { z } from "zod/v3";
import { GateError, type InstallReport } from "../installer/install-report.js";
import { findSecretIn, secretsInBytes } from "../installer/outputs/secrets-in.js";
import { planRequests } from "../installer/plan/plan-requests.js";
import { type InstallPolicy, permissionsIn } from "../installer/plan/policy.js";
import { planAndApply } from "../installer/plan-and-apply.js";
import { loadSource, prepareAll } from "../installer/resolve/prepare.js";
import { DotpackError } from "../model/error.js";
import type { Resource } from "../model/resource.js";
import { nothingFound } from "../package/load.js";
import { findHosts } from "../session/choose-hosts.js";
import { CONSENT, defineOptions, FETCHING, option, readOptions, WRITING } from "../session/options.js";
import { openSource } from "../sources/open-source.js";
import { withoutCredentials } from "../sources/source-spec.js";
import { openSession } from "./open-session.js";

const shape = defineOptions({
  ...WRITING,
  ...CONSENT,
  ...FETCHING,
  /** A file, a resource's folder or a whole repository. */
  path: z.string(),
  to: option.words,
  /** A folder to write into, laid out as a project. Without it nothing is written, and no command needs consent. */
  out: option.text,
});

export type TranslateOptions = z.input<typeof shape>;

export interface TranslatedFile {
  /** Relative to a project's root. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

export interface TranslateReport extends InstallReport {
  /** The neutral form of each resource that passed the schema check, and holds no secret. */
  resources: Resource[];
  /** The files that are new or would change, less those that hold a secret. */
  files: TranslatedFile[];
}

/**
 * Translates as an install would, and records nothing in a lock.
 * @throws {GateError} when every resource fails the schema check.
 */
export async function translate(given: TranslateOptions): Promise<TranslateReport> {
  const options = readOptions(shape, given);
  const opened = await openSession(options);
  const root = resolve(opened.context.cwd, options.out ?? ".");
  const session = { ...opened, root, stateFolder: root };
  const hosts = findHosts(session, options.to);
  if (hosts.length === 0) throw new DotpackError("usage", "No host was named.", { hint: "Pass --to HOST." });

  const source = await loadSource(session, await openSource(options.path, session.context, session));
  if (source.documents.length === 0) throw nothingFound(withoutCredentials(options.path));
  const wanted = await prepareAll(session, source);
  const isPreview = options.out === undefined;
  const policy: InstallPolicy = {
    ...permissionsIn(options),
    ...{ hosts, areNamed: true, purpose: "install", owner: "nobody", isPreview },
    allowExec: isPreview || options.allowExec,
  };
  const { report, writes } = await planAndApply(session, wanted, policy, undefined, (transaction) =>
    planRequests(transaction, wanted.requests, policy),
  );
  // A file below `out` may hold a secret of the user's, or one that was let into a private place.
  const files = writes.flatMap(({ path, bytes, executable = false }) =>
    bytes && secretsInBytes(path, bytes).length === 0 ? [{ path, bytes, executable }] : [],
  );
  const resources = wanted.requests.map(({ resource }) => resource).filter((one) => !findSecretIn(one));
  const result = { ...report, approvals: [], resources, files };
  if (wanted.requests.length === 0) throw new GateError(wanted, result);
  return result;
}
