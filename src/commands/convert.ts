import { resolve } from "node:path";
import { resolveHosts } from "../adapters/index.js";
import { appliesTo } from "../convert/host-memory.js";
import { NEUTRAL_FILE, NEUTRAL_FORMAT, renderNeutralFile } from "../convert/neutral-file.js";
import { readSetUp, type SetUp, storedSetUp } from "../convert/set-up.js";
import { readIfPresent } from "../formats/own-file.js";
import { transact, type WriteOptions } from "../installer/apply/transaction.js";
import { type InstallReport, installReport } from "../installer/install-report.js";
import { emptyLock } from "../installer/lock/lockfile.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import type { ConsentOptions } from "../installer/plan/decide.js";
import { spareSource } from "../installer/plan/own-source.js";
import { type Change, planChanges } from "../installer/plan/plan.js";
import { fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { KINDS, parseKind } from "../model/kind.js";
import type { Resource } from "../model/resource.js";
import { availableAdapters } from "../session/available.js";
import { type InstallRoot, resolveScope, type ScopeOptions } from "../session/install-root.js";
import { type Conversion, convertOffer, DECLARES_HOOKS } from "../translator/in-place.js";
import { type Moves, moveOf } from "../translator/references.js";
import { secretsIn } from "../translator/server-values.js";

export interface ConvertOptions extends ScopeOptions, WriteOptions, ConsentOptions {
  /** A host, or `ir` for the neutral file. */
  from: string;
  /** Hosts, or `ir`. */
  to: string | readonly string[];
  kinds?: readonly string[];
  /** The neutral file. Defaults to `dotpack.ir.json` in the working folder. */
  file?: string;
}

export interface ConvertReport extends InstallReport {
  /** Set when the neutral file was the target. */
  neutral?: { file: string; resources: number };
}

/** Writes one host's whole set-up for another. The first host's files stay, and the new ones are the user's: no lock records them. */
export async function convert(options: ConvertOptions): Promise<ConvertReport> {
  const installRoot = resolveScope(options);
  const { adapters } = await availableAdapters(installRoot.context);
  const file = resolve(installRoot.context.cwd, options.file ?? NEUTRAL_FILE);
  const kinds = options.kinds?.length ? options.kinds.map(parseKind) : KINDS;
  const to = [options.to].flat();
  const [from, second] = options.from === NEUTRAL_FORMAT ? [] : resolveHosts([options.from], adapters);
  const hosts = to.includes(NEUTRAL_FORMAT) && to.length === 1 ? [] : resolveHosts(to, adapters);
  if (second)
    throw new DotpackError("usage", `${options.from} is several hosts.`, { hint: `Name one, such as ${from?.id}.` });
  if (from ? hosts.includes(from) : hosts.length === 0)
    throw new DotpackError("usage", "--from and --to are the same.", { hint: "Name two hosts." });

  const setUp = from ? await readSetUp(installRoot, from, adapters, kinds) : storedSetUp(file, adapters, kinds);
  const asFound = await setUp.read();
  if (asFound.resources.length + asFound.preparation.rejected.length === 0) {
    throw new DotpackError(
      "not-found",
      `${from?.label ?? file} has nothing to convert in the ${installRoot.scope} scope.`,
      {
        hint: "dotpack hosts shows where each host keeps its files. -g converts those in your home.",
      },
    );
  }
  if (hosts.length === 0) return writeNeutral(installRoot, file, asFound, options);

  const conversion = { ...options, hosts, sourceMemory: setUp.sourceMemory };
  // One text cannot mention two hosts' paths.
  const { resources, preparation } =
    hosts.length === 1 ? await setUp.read(movesOf(asFound.resources, installRoot, conversion)) : asFound;
  const sourcePlaces = (staged: StagedChanges) =>
    new Set(
      from
        ? resources.filter(({ kind }) => kind !== "memory").map(({ source }) => staged.placeOf(source.path, true))
        : [],
    );
  const planned = await transact(installRoot, { ...options, adapters }, (staged, lock) => {
    const places = sourcePlaces(staged);
    const offers = resources.map((resource) => {
      const offered = convertOffer(resource, staged, conversion);
      return { ...offered, ...spareSource(offered, staged, (_, place) => places.has(place)) };
    });
    const changes = offers.map(({ resource: { urn, kind, name, source }, hosts: offered }): Change => {
      const taken = offered.filter(({ hold }) => !hold).map(({ host, outputs }) => [host, outputs] as const);
      return {
        urn,
        record: { kind, name, source: { type: "local", location: ".", path: source.path } },
        hosts: new Map(taken),
      };
    });
    const { outcomes, ...plan } = planChanges(staged, emptyLock(), changes, options);
    // A memory file in a subfolder is in no host's list of places, and the subfolder is a plain relative path.
    const nested = new Set(resources.filter((one) => one.kind === "memory" && appliesTo(one)).map(({ urn }) => urn));
    return { offers, outcomes, plan: { ...plan, lock, outcomes: outcomes.filter(({ urn }) => !nested.has(urn)) } };
  });
  const { offers, outcomes, plan } = planned;
  const report = installReport({
    installRoot,
    choice: { hosts, areNamed: true },
    preparation,
    offers,
    plan: { ...plan, outcomes },
    dryRun: options.dryRun ?? false,
  });
  return {
    ...report,
    results: report.results.map((one) => (one.reason === DECLARES_HOOKS ? { ...one, status: "skipped" } : one)),
  };
}

function movesOf(resources: readonly Resource[], installRoot: InstallRoot, conversion: Conversion): Moves["paths"] {
  const staged = new StagedChanges(installRoot, new Set());
  return new Map(
    resources.flatMap((resource) => {
      const [offered] = convertOffer(resource, staged, conversion).hosts;
      return offered && !offered.hold ? moveOf(resource, offered.outputs) : [];
    }),
  );
}

async function writeNeutral(
  installRoot: InstallRoot,
  file: string,
  { resources, preparation }: Awaited<ReturnType<SetUp["read"]>>,
  options: ConvertOptions,
): Promise<ConvertReport> {
  const bytes = Buffer.from(renderNeutralFile(resources));
  const old = readIfPresent(file);
  const withSecrets = resources.filter((one) => one.kind === "mcp-server" && secretsIn(one).length > 0);
  const remark = {
    message: "A server here seems to hold a literal secret, which the neutral file holds too.",
    hint: "Do not commit that file.",
  };
  preparation.diagnostics.push(
    ...withSecrets.map(({ source }) => fileDiagnostic("literal-secret", "warning", source.path, remark)),
  );
  if (old && !old.equals(bytes) && !options.force) {
    throw new DotpackError("conflict", `${file} exists, with other content.`, {
      hint: "Pass --force to overwrite it, or --file for another.",
    });
  }
  const writes = old?.equals(bytes) ? [] : [{ path: NEUTRAL_FILE, place: file, bytes, executable: undefined }];
  const { plan } = await transact(installRoot, options, (_, lock) => ({
    plan: { writes, foldersToPrune: [], lock, outcomes: [] },
  }));
  const report = installReport({
    installRoot,
    choice: { hosts: [], areNamed: true },
    preparation,
    offers: [],
    plan,
    dryRun: options.dryRun ?? false,
  });
  return { ...report, neutral: { file, resources: resources.length } };
}
