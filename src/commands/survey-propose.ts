import { join } from "node:path";
import { z } from "zod/v3";
import { exclusively, settle, textChange } from "../installer/apply/exclusive.js";
import { DotpackError } from "../model/error.js";
import { type Kind, parseKind } from "../model/kind.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { openSession } from "../session/session.js";
import { findProjectRoot } from "../sources/project-root.js";
import { planAcceptance, type Writes } from "../survey/adr/decide.js";
import { draftAdr } from "../survey/adr/draft.js";
import { type Adr, nextNumber } from "../survey/adr/records.js";
import type { Cluster } from "../survey/report/result.js";
import { describeChanges } from "../survey/review/changes.js";
import { needlessOverrides } from "../survey/review/drift.js";
import { type Impact, measureImpact } from "../survey/review/impact.js";
import { readSurvey, revise } from "../survey/review/revision.js";
import type { Finding } from "../survey/runtime/audit.js";

const proposing = { kind: z.string(), yes: option.flag, dryRun: option.flag };
const proposeShape = defineOptions(proposing);
const acceptShape = defineOptions({
  ...proposing,
  /** Called with the changes before they are written. */
  confirm: option.callback<(acceptance: SchemaProposal) => boolean | Promise<boolean>>(),
});

export type ProposeSurveyOptions = z.input<typeof proposeShape>;
export type AcceptOptions = z.input<typeof acceptShape>;

export interface SchemaProposal {
  kind: Kind;
  /** The folder that `files` are relative to. */
  root: string;
  /** The ADR that holds the change, with its absolute path. Null when there is nothing to propose. */
  adr: { number: number; file: string } | null;
  /** The ADR that rejected this very proposal. */
  rejectedBy?: number;
  /** How the counts and decisions differ from the accepted ones. */
  changes: Finding[];
  /** What the schema would say anew: decisions, aliases and types. */
  decisions: Finding[];
  /** A unified diff of the schema. Empty when it stays as it is. */
  diff: string;
  clusters: Cluster[];
  /** Absent when no rule of the schema changes. */
  impact?: Impact;
  needlessOverrides: Finding[];
  files: string[];
  written: boolean;
}

/** Writes the last survey of a kind as a proposed ADR that holds its schema change. Nothing takes effect. */
export const proposeSurvey = async (given: ProposeSurveyOptions): Promise<SchemaProposal> =>
  propose(readOptions(proposeShape, given), async (_, adr, isNew) => (isNew ? [[adr.path, adr.text]] : []));

/** Proposes the last survey of a kind and accepts that ADR, in one step. A census changes no schema. */
export const acceptSurvey = async (given: AcceptOptions): Promise<SchemaProposal> =>
  propose(readOptions(acceptShape, given), async (root, adr) => (await planAcceptance(root, adr)).writes);

type Finish = (root: string, adr: Adr, isNew: boolean) => Promise<Writes>;

async function propose(options: z.output<typeof acceptShape>, finish: Finish): Promise<SchemaProposal> {
  const kind = parseKind(options.kind);
  const session = await openSession(options);
  const surveyed = await readSurvey(session, kind);
  const { root } = surveyed;
  const project = findProjectRoot(root);
  await settle(project, options.signal);
  const first = await revise(surveyed, session);
  const impact = first.isAccepted || first.rejectedBy ? undefined : await measureImpact(session, first);

  const plan = async (revision = first) => {
    const { isAccepted, rejectedBy, pending, grounds, drift, diff } = revision;
    const isOpen = !isAccepted && !rejectedBy;
    const adr = isOpen ? (pending ?? draftAdr(revision, impact, nextNumber(root, session.context.cwd))) : undefined;
    const writes = adr ? await finish(root, adr, !pending) : [];
    const result: SchemaProposal = {
      ...{ kind, root, impact, rejectedBy: rejectedBy?.number },
      adr: adr ? { number: adr.number, file: join(root, adr.path) } : null,
      changes: isOpen ? drift : [],
      decisions: isOpen ? describeChanges(revision.proposal.changes) : [],
      diff: isOpen ? diff : "",
      clusters: grounds.clusters ?? [],
      needlessOverrides: surveyed.run.census ? [] : needlessOverrides(grounds),
      files: writes.map(([path]) => path),
      written: false,
    };
    return { result, writes };
  };
  const { result } = await plan();
  if (result.files.length === 0 || options.dryRun) return result;
  if (!options.yes && (await options.confirm?.(result)) === false) return result;
  return exclusively(project, options.signal, async (apply) => {
    // Another run may since have taken the next ADR's number, or changed the schema.
    const now = await plan(await revise(surveyed, session));
    if (now.writes.length > 0 && now.result.diff !== result.diff) {
      throw new DotpackError("conflict", `The ${kind} schema changed in the meantime.`, { hint: "Run it again." });
    }
    await apply(now.writes.map(([path, text]) => textChange(join(root, path), text)));
    return { ...now.result, written: now.writes.length > 0 };
  });
}
