// From `packages` and the lock to requests. A source is opened only for what the lock or the disk lacks.
import { resolve } from "node:path";
import { groupBy, unique } from "../../model/collections.js";
import { fileDiagnostic } from "../../model/diagnostic.js";
import { DotpackError } from "../../model/error.js";
import { withOneHookVariant } from "../../package/hook-variants.js";
import { assertUsableName } from "../../package/repair.js";
import { type Chosen, type Entry, listResources, matcher } from "../../package/select.js";
import { commandFor } from "../../session/install-root.js";
import { CONFIG_FILE } from "../../session/project-config.js";
import type { Session } from "../../session/session.js";
import { type OpenedSource, type OpenOptions, openPath, openRemote } from "../../sources/open-source.js";
import { isRange } from "../../sources/source-spec.js";
import { listOwnPlaces } from "../apply/transaction.js";
import { takeOverCopies } from "../import/import-skills-lock.js";
import type { LockedSource, Pin } from "../lock/lockfile.js";
import type { ScopeState } from "../lock/scope-state.js";
import { applyPolicy } from "../policy/apply-policy.js";
import { refuseBranch, refuseSource } from "../policy/sources.js";
import { finderIn, urnOfInputs, withPatches } from "../resolve/fetch-locked.js";
import { commitOf, describeSource, toLockedSource, toSourceKey } from "../resolve/locked-source.js";
import { withGuards } from "../resolve/neighbours.js";
import { describePatchDrift, type Patch } from "../resolve/patches.js";
import { describeSourceFaults, type LoadedSource, loadSource, prepare } from "../resolve/prepare.js";
import { explainFailure, joinRequests, type Rejected, type Request, type Requests } from "../resolve/request.js";
import { placeOf } from "./choice-words.js";
import { type Declaration, type Declarations, EVERYTHING, fullNameOf } from "./declarations.js";

/** One reading of one package's source. */
export interface Job {
  declaration: Declaration;
  /** The locked source whose commit is read. Without it, the ref is followed. */
  at?: LockedSource;
  /** The locked resources to read again. */
  pins: readonly Pin[];
  /** The words of `only` to choose by. */
  words: readonly string[];
}

export interface ResolveOptions {
  force?: boolean;
  /** Gives a resource a new patch, or none, before it is read. It throws a reason to refuse it. */
  merge?(pin: Pin, opened: OpenedSource): Promise<{ patch?: Patch; merged: string[] } | undefined>;
}

export interface Resolved extends Requests {
  /** By URN, the notes of the words that choose each resource now. */
  notes: Map<string, string[]>;
  /** The locked resources that their package no longer has. */
  gone: Set<string>;
  /** For each package whose words were read, what they chose. */
  chosen: Map<Declaration, string[]>;
  /** A package could not be read, so what it would choose is not known. */
  hasFailed: boolean;
}

/** The jobs that bring these of a package's resources, and these of its words, to what `dotpack.yaml` says. */
export async function listJobs(
  declarations: Declarations,
  declaration: Declaration,
  pins: readonly Pin[],
  words: readonly string[],
): Promise<Job[]> {
  const members = declarations.membersOf(declaration);
  const moved = members.filter(({ source }) => !declaration.hasRefOf(source));
  const settled = members.find(({ source }) => declaration.hasRefOf(source));
  const isMoving = pins.some((pin) => moved.includes(pin));
  const jobs = [
    ...groupBy(
      pins.filter((pin) => !moved.includes(pin)),
      ({ source }) => commitOf(source),
    ).values(),
  ].map((own): Job => ({ declaration, at: own[0]?.source, pins: own, words: [] }));
  if (!isMoving && words.length === 0) return jobs;
  // What joins a package gets the commit that the rest of it has.
  const at = (settled ?? declarations.findSibling(declaration))?.source ?? (await findStillInRange(declaration, moved));
  const same = jobs.find((job) => at && job.at && commitOf(job.at) === commitOf(at));
  const job = {
    declaration,
    at,
    pins: [...(same?.pins ?? []), ...(isMoving ? moved : [])],
    words: isMoving ? declaration.words : words,
  };
  return [...jobs.filter((one) => one !== same), job];
}

/** A range that was widened moves nothing. */
async function findStillInRange({ spec }: Declaration, [pin]: readonly Pin[]): Promise<LockedSource | undefined> {
  if (pin?.source.type !== "git" || !pin.source.tag || !spec?.ref || !isRange(spec.ref)) return undefined;
  const { satisfies } = await import("../../sources/git-refs.js");
  return (await satisfies(pin.source.tag, spec.ref)) ? { ...pin.source, ref: spec.ref } : undefined;
}

export const refuseDeclared = (session: Session, { entry }: Declaration): string | undefined =>
  refuseSource(session, { ...entry, from: session.stateFolder });

/** Runs each job. One that fails does not stop the others. */
export async function resolveJobs(
  session: Session,
  state: ScopeState,
  declarations: Declarations,
  jobs: readonly Job[],
  options: ResolveOptions,
): Promise<Resolved> {
  const resolver = new Resolver(session, state, declarations, options);
  for (const job of jobs) await resolver.run(job);
  return resolver.result;
}

class Resolver {
  readonly result: Resolved = {
    ...joinRequests(),
    notes: new Map(),
    gone: new Set(),
    chosen: new Map(),
    hasFailed: false,
  };
  private readonly requests = new Map<string, Request>();
  private opening?: OpenOptions;

  constructor(
    private readonly session: Session,
    private readonly state: ScopeState,
    private readonly declarations: Declarations,
    private readonly options: ResolveOptions,
  ) {}

  async run(job: Job): Promise<void> {
    try {
      await this.read(job, await this.open(job));
    } catch (error) {
      const reason = explainFailure(error);
      const isRefused = error instanceof DotpackError && error.code === "refused";
      for (const pin of job.pins) this.reject(pin, reason, !isRefused);
      if (job.words.length === 0) return;
      this.result.hasFailed = true;
      if (job.pins.length === 0) this.fail(job.declaration, error);
    }
  }

  private reject(pin: Pin, reason: string, isUnreachable = false): void {
    this.result.rejected.push({
      kind: pin.kind,
      name: pin.name,
      reason,
      isUnreachable,
      hosts: this.declarations.hostsFor(pin),
    });
  }

  private fail({ label }: Declaration, error: unknown): void {
    const { message, hint } = error as DotpackError;
    this.result.diagnostics.push(
      fileDiagnostic("package", "error", CONFIG_FILE, { message: `${label}: ${message}`, hint }),
    );
  }

  private async open({ declaration, at }: Job): Promise<OpenedSource> {
    const { session } = this;
    const { spec, folder = "" } = declaration;
    const refuse = (reason?: string) => {
      if (reason) throw new DotpackError("refused", reason);
    };
    refuse(refuseDeclared(session, declaration));
    this.opening ??= { ...session, exclude: listOwnPlaces(session, this.state) };
    if (!spec) return openPath(resolve(session.stateFolder, folder), session.context, this.opening);
    const locked = at?.type === "git" ? at : undefined;
    const opened = await openRemote(
      locked ? { ...spec, refAndPath: undefined, subpath: locked.subpath, ref: locked.commit } : spec,
      session.context,
      this.opening,
    );
    if (opened.origin.type !== "git") return opened;
    const origin = { ...opened.origin, ...(locked && { ref: locked.ref, tag: locked.tag }) };
    if (locked?.ref && refuseBranch(session, origin)) {
      // A lock of version 1 does not say whether a ref is a tag.
      const { resolveRef } = await import("../../sources/git-refs.js");
      const { name } = await resolveRef({ url: spec.url, env: session.context.env, signal: session.signal }, [
        locked.ref,
      ]);
      origin.tag = /^refs\/tags\/(.+)/.exec(name)?.[1];
    }
    refuse(refuseBranch(session, origin));
    return { ...opened, origin };
  }

  private async read(job: Job, plain: OpenedSource): Promise<void> {
    const { session, declarations, options } = this;
    const { declaration, words } = job;
    // A resource that gets another name keeps its patch.
    const renamed = Object.values(this.state.lock.pins).filter(
      (pin) =>
        pin.patch && words.length > 0 && declaration.hasSource(pin.source) && declarations.claiming(pin).length === 0,
    );
    const { opened, patches, merged, pins } = await this.patch(job, plain, renamed);
    const kinds = words.length > 0 ? declaration.entry.kinds : unique(job.pins.map(({ kind }) => kind));
    const source = await loadSource(session, opened, kinds);
    const entries = listResources(source);
    const find = finderIn(session, source, entries);
    const members = new Map(
      declarations
        .membersOf(declaration)
        .flatMap((pin) => [find(pin)].flatMap((entry) => (entry ? [[entry.found, pin] as const] : []))),
    );
    const wordsByDocument = await this.choose(job, source, entries);

    const chosen: Chosen[] = [];
    for (const pin of pins) {
      const found = find(pin)?.found;
      const stays = declaration
        .wordsFor(pin)
        .some(
          (word) =>
            !words.includes(word) ||
            declaration.namesFor(pin).includes(word) ||
            (found && (!declaration.notedFor(pin).includes(word) || wordsByDocument.get(found)?.includes(word))),
        );
      const hasTagMoved =
        pin.source.type === "git" &&
        opened.origin.type === "git" &&
        pin.source.tag &&
        pin.source.tag === opened.origin.tag &&
        !options.force;
      if (!stays && !hasTagMoved && entries.length > 0 && declarations.claiming(pin).length === 1)
        this.result.gone.add(urnOfInputs(pin));
      else if (found) chosen.push({ ...found, installAs: pin.name });
      else
        this.reject(
          pin,
          `${describeSource(toLockedSource(session, opened.origin, "")).replace(/\/(?=#|$)/, "")} no longer holds it. Run: ${commandFor(session, `remove ${fullNameOf(pin)}`)}`,
          true,
        );
    }
    const fresh = [...wordsByDocument.keys()]
      .filter((found) => !members.has(found))
      .map((found) => ({ ...found, installAs: declaration.entry.as }));
    for (const [found, pin] of members) this.note(declaration, pin, wordsByDocument.get(found));

    const hosts = session.adapters.filter(({ id }) => declarations.hostsOf(declaration).includes(id));
    const prepared = await applyPolicy(session, await prepare(session, source, [...chosen, ...fresh]), hosts);
    const isWanted = ({ kind, name }: Pick<Rejected, "kind" | "name">) => !declaration.excepts({ kind, name });
    const rejected = prepared.rejected.filter(isWanted).map((one) => ({ ...one, hosts: hosts.map(({ id }) => id) }));
    this.result.rejected.push(...rejected);
    if (fresh.length > 0) this.result.diagnostics.push(...describeSourceFaults(source));
    const requests = prepared.requests.filter(({ resource }) => isWanted(resource));
    const wordsByPlace = new Map([...wordsByDocument].map(([found, own]) => [placeOf(found), own]));
    const pinsByUrn = new Map(pins.map((pin) => [urnOfInputs(pin), pin]));
    for (const request of takeOverCopies(session, this.state, requests, options.force)) {
      const { resource, found } = request;
      const pin = pinsByUrn.get(resource.urn);
      const isPinned =
        pin?.source.type === request.source.type &&
        job.at !== undefined &&
        commitOf(pin.source) === commitOf(request.source) &&
        !pin.isMisplaced &&
        !describePatchDrift(session, pin);
      if (!pin)
        this.note(
          declaration,
          { ...request, ...resource, source: request.source },
          found && wordsByPlace.get(placeOf(found)),
        );
      const originalName = isPinned ? pin.originalName : request.originalName;
      this.add(declaration, {
        ...request,
        originalName,
        pin,
        isPinned,
        patch: patches.get(
          urnOfInputs(pin ?? renamed.find(({ source }) => source.path === request.source.path) ?? resource),
        ),
        merged: merged.get(resource.urn),
      });
    }
    if (words.length > 0)
      this.result.chosen.set(declaration, [...requests.map(({ resource }) => resource), ...rejected].map(fullNameOf));
  }

  /** Lays each resource's patch over the source. A resource whose patch does not fit is left out. */
  private async patch({ pins: all }: Job, plain: OpenedSource, renamed: readonly Pin[]) {
    const [made, merged, refused] = [new Map<string, Patch | undefined>(), new Map<string, string[]>(), new Set<Pin>()];
    for (const pin of this.options.merge ? all : []) {
      try {
        const outcome = await this.options.merge?.(pin, plain);
        if (outcome) made.set(urnOfInputs(pin), outcome.patch);
        if (outcome) merged.set(urnOfInputs(pin), outcome.merged);
      } catch (error) {
        this.reject(pin, explainFailure(error));
        refused.add(pin);
      }
    }
    const { opened, patches, faults } = await withPatches(
      this.session,
      plain,
      [...all.filter((pin) => !refused.has(pin)), ...renamed],
      made,
    );
    const pins = all.filter((pin) => {
      const fault = this.options.force ? undefined : faults.get(urnOfInputs(pin));
      if (fault) this.reject(pin, explainFailure(fault));
      return !fault && !refused.has(pin);
    });
    return { opened, patches, merged, pins };
  }

  /** What each word chooses. A word that chooses nothing is an error of its own. */
  private async choose(
    { declaration, words, pins }: Job,
    source: LoadedSource,
    entries: Entry[],
  ): Promise<Map<Chosen, string[]>> {
    const { session, declarations } = this;
    const hosts = session.adapters.filter(({ id }) => declarations.hostsOf(declaration).includes(id));
    const { as } = declaration.entry;
    const match = matcher(entries);
    const admitted = entries.filter((entry) => !declaration.excepts(entry)).map(({ found }) => found);
    const chosen = new Map<Chosen, string[]>();
    // A name that the lock holds is found by its file, though its source may have renamed it.
    for (const word of words.filter((one) => !pins.some((pin) => declaration.namesFor(pin).includes(one)))) {
      try {
        if (word === EVERYTHING && entries.length === 0)
          throw new DotpackError("not-found", "No resources were found in it.", {
            hint: "Check the source and its kinds.",
          });
        const own =
          word === EVERYTHING
            ? withOneHookVariant(admitted, [...hosts, ...session.adapters]).chosen
            : match(word)
                .map(({ found }) => found)
                .filter((found) => admitted.includes(found));
        if (as && own.length > 1)
          throw new DotpackError("usage", `"as" renames one resource, and ${own.length} are chosen.`, {
            hint: 'Name one under "only".',
          });
        if (as && own[0]) assertUsableName(own[0].kind, as);
        for (const found of as ? own : await withGuards(session, source, own, hosts))
          chosen.set(found, [...(chosen.get(found) ?? []), word]);
      } catch (error) {
        explainFailure(error);
        if (pins.length > 0 && word === EVERYTHING) throw error;
        this.fail(declaration, error);
        this.result.hasFailed = true;
        for (const pin of pins.filter((one) => declaration.wordsFor(one).includes(word))) {
          const found = finderIn(session, source, entries)(pin)?.found;
          if (found) chosen.set(found, [...(chosen.get(found) ?? []), word]);
        }
      }
    }
    return chosen;
  }

  private note(
    declaration: Declaration,
    one: Parameters<Declaration["namesFor"]>[0],
    words: readonly string[] = [],
  ): void {
    const notes = words
      .filter((word) => !declaration.namesFor(one).includes(word))
      .map((word) => declaration.noteOf(word));
    const urn = urnOfInputs(one);
    if (notes.length > 0) this.result.notes.set(urn, [...(this.result.notes.get(urn) ?? []), ...notes]);
  }

  /** One name has one source and one version, whichever packages ask for it. */
  private add(declaration: Declaration, request: Request): void {
    const { declarations, state } = this;
    const { urn, kind, name } = request.resource;
    const held = state.lock.pins[urn];
    const claims = held ? declarations.claiming(held) : [];
    const rival =
      this.requests.get(urn) ?? (held && !request.pin && (held.managedBy || claims.length > 0) ? held : undefined);
    const asPin: Pin = {
      ...(request.pin ?? { hosts: {} }),
      kind,
      name,
      source: request.source,
      plugins: request.plugins,
    };
    const isDisabled = declaration.disables({
      ...asPin,
      chosenBy: [...(asPin.chosenBy ?? []), ...(this.result.notes.get(urn) ?? [])],
    });
    const hosts = request.pin
      ? declarations.activeHostsFor(request.pin)
      : isDisabled
        ? []
        : declarations.hostsOf(declaration);
    const otherRef = claims.find((one) => request.pin && !one.hasRefOf(request.source));
    if (!rival && !otherRef) {
      const added = { ...request, askedHosts: hosts };
      this.requests.set(urn, added);
      this.result.requests.push(added);
    } else if (
      rival &&
      !rival.managedBy &&
      toSourceKey(rival.source) === toSourceKey(request.source) &&
      declaration.hasRefOf(rival.source)
    ) {
      const first = this.requests.get(urn);
      if (first) first.askedHosts = unique([...(first.askedHosts ?? []), ...hosts]);
      else if (held)
        this.add(declaration, {
          ...request,
          pin: { ...held, chosenBy: [...(held.chosenBy ?? []), ...(this.result.notes.get(urn) ?? [])] },
          isPinned: true,
        });
    } else {
      const other = rival ? describeSource(rival.source) : `${otherRef?.label}#${otherRef?.spec?.ref ?? "HEAD"}`;
      const reason = `${CONFIG_FILE} asks for it from both ${other} and ${describeSource(request.source)}. Take it out of one package, with "only" or "except", or rename one with "as".`;
      this.result.notes.delete(urn);
      this.result.rejected.push({ kind, name, reason, hosts });
    }
  }
}
