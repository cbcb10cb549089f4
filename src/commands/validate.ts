import { resolveHosts } from "../adapters/index.js";
import { type Context, type ContextOptions, resolveContext } from "../model/context.js";
import { type Diagnostic, fileDiagnostic, type Severity } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import { nothingFound } from "../package/discover.js";
import { projectConfigAt } from "../session/config-file.js";
import { type OpenedSource, openSource } from "../sources/open-source.js";
import { findProjectRoot } from "../sources/project-root.js";
import { asValidationDiagnostic, diagnose, type ValidationDiagnostic } from "../validator/diagnose.js";
import type { FixedFile } from "../validator/fix.js";
import { type InspectedFile, inspect, type Standard } from "../validator/inspect.js";
import { NOTICES } from "../validator/notices.js";
import { loadRuleSet, type Plugin } from "../validator/rule-set.js";
import { starred } from "../validator/secret-spans.js";
import { readSettings, unknownRuleWarnings } from "../validator/settings.js";

export interface ValidateOptions extends ContextOptions {
  /** Files, resources' folders, whole repositories or remote sources. Defaults to the working folder. */
  paths?: readonly string[];
  /** Only a fault on one of these is an error. Defaults to the `hosts` of dotpack.yaml, else to every host. */
  hosts?: readonly string[];
  /** Warnings fail too. */
  strict?: boolean;
  /** Applies the safe fixes first, and reports what is left. */
  fix?: boolean;
  /** With `fix`: reports the files as they are, and what would change. */
  dryRun?: boolean;
  /** Used beside those of dotpack.yaml. */
  plugins?: readonly Plugin[];
  /** Runs the project's plugins this once, whether or not the user has allowed them. */
  allowPlugins?: boolean;
}

export interface ValidatedResource {
  kind: Kind;
  name: string;
  file: string;
  /** The host in whose format it is written. */
  dialect: string;
  ok: boolean;
  /** For each host, whether it loads the file copied there as it is. */
  loads: Record<string, boolean>;
}

export interface ValidationReport {
  /** Of this format. */
  version: 1;
  ok: boolean;
  /** The hosts that were checked. */
  hosts: string[];
  resources: ValidatedResource[];
  diagnostics: ValidationDiagnostic[];
  /** With `fix`: the files that were changed, or that would be. */
  fixed?: FixedFile[];
}

type Source = OpenedSource & { typed: string };

/** Judges files as they are. Nothing is written unless `fix` is set. */
export async function validate(options: ValidateOptions = {}): Promise<ValidationReport> {
  if (options.dryRun && !options.fix) {
    throw new DotpackError("usage", "--dry-run shows what --fix would change.", { hint: "Add --fix." });
  }
  const context = resolveContext(options);
  const { standard, warnings } = await loadStandard(context, options);
  const paths = options.paths?.length ? options.paths : ["."];
  const failures = new Map<string, DotpackError>();
  let sources = await openAll(paths, context, failures);
  const fixing = options.fix ? await fixAll(sources, standard, options.dryRun) : undefined;
  if (fixing && !options.dryRun) sources = await openAll(fixing.paths, context, failures);

  const inspection = await inspect(
    sources.map(({ tree }) => tree),
    standard,
  );
  for (const { typed, tree } of sources) if (inspection.empty.includes(tree)) failures.set(typed, nothingFound(typed));
  const [firstFailure] = failures.values();
  if (firstFailure && inspection.empty.length === sources.length) throw firstFailure;

  const notices = [
    ...warnings(),
    ...[...failures].map(([typed, error]) => fileDiagnostic("unreadable", "error", typed, error)),
    ...inspection.diagnostics,
    ...(fixing?.diagnostics ?? []),
  ];
  const diagnostics = [...notices.flatMap((one) => settled(one, standard)), ...inspection.files.flatMap(diagnose)];
  const fails = ({ severity }: { severity: Severity }) =>
    severity === "error" || (severity === "warning" && options.strict === true);
  const { adapters, named } = standard.hosts;
  return {
    version: 1,
    ok: !diagnostics.some(fails),
    hosts: (named.length > 0 ? named : adapters).map(({ id }) => id),
    resources: inspection.files.flatMap((file) => listResources(file, fails)),
    diagnostics,
    fixed: fixing?.fixed,
  };
}

async function loadStandard(context: Context, options: ValidateOptions) {
  const projectRoot = findProjectRoot(context.cwd);
  const { hosts: projectHosts = [], validate: config = {} } = await projectConfigAt(projectRoot);
  const { rules, adapters, diagnostics } = await loadRuleSet(context, options);
  // What the project names may belong to a plugin that did not load, and that has been said already.
  const isWhole = diagnostics.length === 0;
  const usable = projectHosts.filter((name) => isWhole || isHost(name, adapters));
  const named = resolveHosts(options.hosts?.length ? options.hosts : usable, adapters);
  const settings = await readSettings(config, projectRoot, context.cwd);
  const ids = [...rules, ...NOTICES].map(({ id }) => id);
  const standard: Standard = {
    hosts: { adapters, named, areTyped: Boolean(options.hosts?.length) },
    rules,
    settings,
    projectRoot,
  };
  return { standard, warnings: () => [...diagnostics, ...(isWhole ? unknownRuleWarnings(config, ids) : [])] };
}

function isHost(name: string, adapters: Standard["hosts"]["adapters"]): boolean {
  try {
    return resolveHosts([name], adapters).length > 0;
  } catch {
    return false;
  }
}

/** A path that cannot be opened does not stop the others. */
async function openAll(paths: readonly string[], context: Context, failures: Map<string, DotpackError>) {
  const sources: Source[] = [];
  for (const typed of new Set(paths)) {
    try {
      sources.push({ typed, ...(await openSource(typed, context)) });
    } catch (error) {
      if (!(error instanceof DotpackError) || !["not-found", "unreadable"].includes(error.code)) throw error;
      failures.set(typed, error);
    }
  }
  return sources;
}

/** `paths` are the sources as they are to be opened afterwards. */
async function fixAll(sources: readonly Source[], standard: Standard, dryRun = false) {
  const remote = sources.find(({ origin }) => origin.type !== "local");
  if (remote && !dryRun) {
    throw new DotpackError(
      "usage",
      `--fix changes only local files, and ${starred(remote.typed)} is a remote source.`,
      {
        hint: "Clone it and fix the clone, or add --dry-run to see the diff.",
      },
    );
  }
  const { fixTree } = await import("../validator/fix.js");
  const all = { fixed: [] as FixedFile[], diagnostics: [] as Diagnostic[], paths: [] as string[] };
  for (const { tree, typed } of sources) {
    const { fixed, diagnostics } = await fixTree(tree, standard, dryRun ? undefined : tree.folder);
    all.fixed.push(...fixed.filter(({ file }) => !all.fixed.some((earlier) => earlier.file === file)));
    all.diagnostics.push(...diagnostics);
    all.paths.push((tree.focus !== undefined && fixed.find((one) => one.renamedTo)?.renamedTo) || typed);
  }
  return all;
}

function settled(notice: Diagnostic, { settings }: Standard): ValidationDiagnostic[] {
  const { isIgnored, levelOf } = settings(notice.file);
  const severity = levelOf(notice.rule) ?? notice.severity;
  const shown = { ...asValidationDiagnostic(notice), file: starred(notice.file), message: starred(notice.message) };
  return isIgnored || severity === "off" ? [] : [{ ...shown, severity }];
}

function listResources(file: InspectedFile, fails: (problem: { severity: Severity }) => boolean): ValidatedResource[] {
  const failed = new Set(file.problems.filter(fails).flatMap(({ subjects }) => subjects));
  return file.subjects.map((subject) => ({
    kind: subject.kind,
    name: starred(subject.name),
    file: subject.file,
    dialect: subject.dialect,
    ok: !failed.has(subject),
    loads: Object.fromEntries([...subject.rejections].map(([host, rejections]) => [host, rejections.length === 0])),
  }));
}
