import { resolve } from "node:path";
import { z } from "zod/v3";
import {
  NEUTRAL_FILE,
  NEUTRAL_FORMAT,
  readNeutralFile,
  stageNeutralFile,
  warnOfSecrets,
} from "../convert/neutral-file.js";
import { readSetUp, toRequest } from "../convert/set-up.js";
import { settle } from "../installer/apply/exclusive.js";
import { transact } from "../installer/apply/transaction.js";
import { type InstallReport, installReport } from "../installer/install-report.js";
import { permissionsIn } from "../installer/plan/policy.js";
import { planAndApply } from "../installer/plan-and-apply.js";
import { joinRequests } from "../installer/resolve/request.js";
import { DotpackError } from "../model/error.js";
import { KINDS, parseKinds } from "../model/kind.js";
import { findHosts } from "../session/choose-hosts.js";
import { CONSENT, defineOptions, KIND_FILTER, option, readOptions, SCOPE, WRITING } from "../session/options.js";
import { openSession } from "../session/session.js";

const shape = defineOptions({
  ...SCOPE,
  ...WRITING,
  ...CONSENT,
  ...KIND_FILTER,
  /** A host, or `ir` for the neutral file. */
  from: z.string(),
  /** Hosts, or `ir`. */
  to: option.words,
  /** The neutral file. Defaults to `dotpack.ir.json` in the working folder. */
  file: option.text,
});

export type ConvertOptions = z.input<typeof shape>;

export interface ConvertReport extends InstallReport {
  /** Set when the neutral file was the target. */
  neutral?: { file: string; resources: number };
}

/** Writes one host's whole set-up for another. The first host's files stay, and the new ones are the user's: no lock records them. */
export async function convert(given: ConvertOptions): Promise<ConvertReport> {
  const options = readOptions(shape, given);
  const { to } = options;
  const session = await openSession(options);
  const { adapters } = session;
  const file = resolve(session.context.cwd, options.file ?? NEUTRAL_FILE);
  const kinds = parseKinds(options.kinds) ?? KINDS;
  const [from, second] = options.from === NEUTRAL_FORMAT ? [] : findHosts(session, [options.from]);
  const hosts = to.includes(NEUTRAL_FORMAT) && to.length === 1 ? [] : findHosts(session, to);
  if (second)
    throw new DotpackError("usage", `${options.from} is several hosts.`, { hint: `Name one, such as ${from?.id}.` });
  if (from ? hosts.includes(from) : hosts.length === 0)
    throw new DotpackError("usage", "--from and --to are the same.", { hint: "Name two hosts." });

  await settle(session.stateFolder, session.signal);
  const stored = from ? [] : readNeutralFile(file, adapters).filter(({ kind }) => kinds.includes(kind));
  const setUp = from
    ? await readSetUp(session, from, kinds)
    : { ...joinRequests({ requests: stored.map(toRequest) }), sourceMemory: [] };
  if (setUp.requests.length + setUp.rejected.length === 0) {
    throw new DotpackError(
      "not-found",
      `${from?.label ?? file} has nothing to convert in the ${session.scope} scope.`,
      {
        hint: "dotpack hosts shows where each host keeps its files. -g converts those in your home.",
      },
    );
  }
  const { sourceMemory } = setUp;
  const policy = {
    ...permissionsIn(options),
    hosts,
    areNamed: true,
    purpose: "install",
    owner: "nobody",
    sourceMemory,
  } as const;
  if (hosts.length > 0) return (await planAndApply(session, setUp, policy)).report;

  const resources = setUp.requests.map(({ resource }) => resource);
  const { writes } = await transact(session, policy, ({ staged }) =>
    stageNeutralFile(staged, file, resources, options.force),
  );
  const translations = setUp.requests.map((request) => ({ ...request, hosts: [], commands: [] }));
  const wanted = joinRequests(setUp, { diagnostics: warnOfSecrets(resources) });
  return {
    ...installReport(session, wanted, policy, { translations, outcomes: [], writes }),
    neutral: { file, resources: resources.length },
  };
}
