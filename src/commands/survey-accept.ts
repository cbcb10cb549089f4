import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { readIfPresent } from "../formats/own-file.js";
import { unifiedDiff } from "../formats/unified-diff.js";
import { exclusively, settle, textChange } from "../installer/apply/exclusive.js";
import { resolveContext } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { type Kind, parseKind } from "../model/kind.js";
import { findSchemaFile } from "../schema/find-schema.js";
import { jsonSchemaText, toJsonSchema } from "../schema/json-schema.js";
import { PACKAGE_ROOT } from "../schema/package-root.js";
import { parseSchema } from "../schema/schema-file.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { findProjectRoot } from "../sources/project-root.js";
import { draftAdr } from "../survey/adr/draft.js";
import { findWorkdirs, ownFolder } from "../survey/corpus/own-folder.js";
import { evidencePathOf, readCounts, readEvidence, toCounts } from "../survey/count/evidence.js";
import { countDrift, decisionDrift, needlessOverrides } from "../survey/review/drift.js";
import { reviseSchema } from "../survey/review/revise-schema.js";
import type { Finding } from "../survey/runtime/audit.js";
import { findWorkdir, readRun } from "../survey/runtime/workdir.js";

const shape = defineOptions({
  kind: z.string(),
  yes: option.flag,
  dryRun: option.flag,
  /** Called with the changes before they are written. */
  confirm: option.callback<(acceptance: Acceptance) => boolean | Promise<boolean>>(),
});

export type AcceptOptions = z.input<typeof shape>;

export interface Acceptance {
  kind: Kind;
  /** The folder that `files` are relative to. */
  root: string;
  /** How the counts and decisions differ from the accepted ones. */
  changes: Finding[];
  /** A unified diff of the schema. Empty when it stays as it is. */
  diff: string;
  needlessOverrides: Finding[];
  files: string[];
  written: boolean;
}

/** Makes the last survey of a kind the reviewed result. A census changes no schema: it only gets a proposed ADR. */
export async function acceptSurvey(given: AcceptOptions): Promise<Acceptance> {
  const options = readOptions(shape, given);
  const { cwd } = resolveContext(options);
  const kind = parseKind(options.kind);
  const surveyed = await readSurvey(cwd, kind, options.signal);
  const root = ownFolder(surveyed.run.home, cwd);
  const project = findProjectRoot(root);
  await settle(project, options.signal);
  const { acceptance } = await planAcceptance(kind, root, surveyed);
  if (acceptance.files.length === 0 || options.dryRun) return acceptance;
  if (!options.yes && (await options.confirm?.(acceptance)) === false) return acceptance;
  return exclusively(project, options.signal, async (apply) => {
    // Another run may since have taken the next ADR's number, or changed the schema.
    const now = await planAcceptance(kind, root, surveyed);
    if (now.writes.length > 0 && now.acceptance.diff !== acceptance.diff) {
      throw new DotpackError("conflict", `The ${kind} schema changed in the meantime.`, { hint: "Run it again." });
    }
    await apply(now.writes.map(([path, text]) => textChange(join(root, path), text)));
    return { ...now.acceptance, written: now.writes.length > 0 };
  });
}

/** It waits for a survey that is under way, which lays out the workdir afresh. */
async function readSurvey(cwd: string, kind: Kind, signal?: AbortSignal) {
  await settle(findWorkdirs(cwd), signal);
  const workdir = findWorkdir(cwd, kind);
  const run = readRun(workdir);
  const evidence = run && readEvidence(join(workdir, "evidence.json"));
  if (!run || !evidence) {
    throw new DotpackError("not-found", `There is no finished survey of ${kind} to accept.`, {
      hint: `Run \`dotpack survey ${kind}\` first.`,
    });
  }
  if (run.isAheadOfPins) {
    const message = "The last survey was a check, and counted commits that the corpus does not pin.";
    throw new DotpackError("conflict", message, { hint: `Run \`dotpack survey ${kind} --update\`, then accept that.` });
  }
  return { run, evidence, text: readFileSync(join(workdir, "evidence.json"), "utf8") };
}

async function planAcceptance(kind: Kind, root: string, surveyed: Awaited<ReturnType<typeof readSurvey>>) {
  const { run, evidence } = surveyed;
  const current = findSchemaFile(kind, root);
  const grounds = { counts: toCounts(evidence), reviewed: parseSchema(current), floor: evidence.floor };
  const [schemaPath, evidencePath] = [`schema/${kind}.yaml`, evidencePathOf(kind, run.census)];
  const revised = run.census ? current.text : reviseSchema(current.text, grounds);
  const reviewed = parseSchema({ file: current.file, text: revised });
  const usesShipped = !run.census && current.file !== join(root, schemaPath);
  const recorded = readCounts(root, evidencePath) ?? (usesShipped ? readCounts(PACKAGE_ROOT, evidencePath) : undefined);
  const changes = [...(recorded ? countDrift(recorded, grounds.counts) : []), ...decisionDrift(grounds)];

  const wanted = new Map([[evidencePath, surveyed.text]]);
  if (!run.census) {
    assertReplaceable(join(root, schemaPath), current.file);
    wanted.set(schemaPath, revised).set(`schema/json/${kind}.json`, jsonSchemaText(toJsonSchema(reviewed)));
  }
  const writes = [...wanted].filter(([path, text]) => readIfPresent(join(root, path))?.toString() !== text);
  if (writes.length > 0) writes.push(...draftAdr(root, { ...grounds, reviewed }, changes, run.census));
  const acceptance: Acceptance = {
    kind,
    root,
    changes,
    diff: revised === current.text ? "" : ((await unifiedDiff([schemaPath, schemaPath], current.text, revised)) ?? ""),
    needlessOverrides: run.census ? [] : needlessOverrides(grounds),
    files: writes.map(([path]) => path),
    written: false,
  };
  return { acceptance, writes };
}

/** A project may have a schema/agent.yaml that has nothing to do with dotpack. */
function assertReplaceable(file: string, schemaInUse: string): void {
  if (file === schemaInUse || !readIfPresent(file)) return;
  throw new DotpackError("conflict", `${file} exists and is no dotpack schema.`, {
    hint: "Keep the corpus in a folder of its own, and pass it with --corpus.",
  });
}
