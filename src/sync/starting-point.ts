import { stringify } from "yaml";
import { splitParagraphs } from "../formats/markdown.js";
import { SYNC_SOURCE } from "../formats/sync-marker.js";
import { withLf } from "../formats/text.js";
import { openLock } from "../installer/apply/transaction.js";
import { listAllLocked } from "../installer/lock/lockfile.js";
import { StagedChanges } from "../installer/outputs/staged-changes.js";
import { type Adapter, rulesFolderOf } from "../model/adapter.js";
import { type Diagnostic, fileDiagnostic, isError } from "../model/diagnostic.js";
import type { Rule } from "../model/resource.js";
import { CONFIG_FILE } from "../session/project-config.js";
import type { Session } from "../session/session.js";
import { Gatherer } from "./gather.js";
import { metadataComment, SCOPE_END } from "./instructions.js";

import { memoryFileOf, memoryFilesOf } from "./targets.js";

export interface InitReport {
  /** No file was left out for a fault. */
  ok: boolean;
  dryRun: boolean;
  hosts: string[];
  /** The two files, and the text of each that is new. One that exists is left alone. */
  files: { path: string; status: "created" | "exists"; text?: string }[];
  /** The instruction files that were found, and whether AGENTS.md now says all that they say. */
  sources: { path: string; isCovered: boolean }[];
  /** The targets that exist already, and that `sync` skips until they are adopted. */
  toAdopt: string[];
  diagnostics: Diagnostic[];
}

const STARTER =
  "# Instructions for coding agents\n\nSay how to build and test this project, and which conventions to follow.\n";

const renamedRule = ({ source, name }: Rule): Diagnostic =>
  fileDiagnostic("copy", "warning", source.path, {
    message: `Its text goes into ${SYNC_SOURCE}, and sync writes it under the name "${name}".`,
    hint: "Delete this file after the first sync, or its host reads the text twice.",
  });

/** A `dotpack.yaml` for these hosts, and an AGENTS.md made from what is already written. */
export async function proposeStart(session: Session, hosts: readonly Adapter[]): Promise<Omit<InitReport, "dryRun">> {
  const disk = new StagedChanges(session);
  const exists = (path: string) => disk.hashOf(path) !== undefined;
  const installed = listAllLocked(await openLock(session));
  const gatherer = new Gatherer(session, disk);
  const memories = gatherer.memories(installed);
  const rules = await gatherer.rules(new Set(installed.map(({ path }) => path)));
  const diagnostics = [...session.diagnostics, ...gatherer.diagnostics];
  const present = disk.text(SYNC_SOURCE);
  let merged = "";
  const add = (text: string) => {
    if (text) merged += `${merged && "\n"}${text}\n`;
  };
  for (const { text } of memories) add(whatIsNew(text, merged));
  const sections = new Map<string, Rule>();
  for (const rule of rules) {
    const twin = [...sections.values()].find(
      ({ content, globs }) => content.trim() === rule.content.trim() && globs.join() === rule.globs.join(),
    );
    const isLegacy = !rule.source.path.includes("/");
    if (twin || (rule.activation === "always" && !whatIsNew(rule.content, merged))) continue;
    const name = sections.has(rule.name) ? `${rule.name}-${rule.source.dialect}` : rule.name;
    if (isLegacy) add(whatIsNew(rule.content, merged));
    else sections.set(name, { ...rule, name });
  }
  for (const rule of sections.values()) add(sectionFor(rule));

  const written = [...memories, ...rules.map(({ source, content }) => ({ path: source.path, text: content }))];
  const ruleFolders = hosts.filter((host) => !memoryFileOf(host)).flatMap((host) => rulesFolderOf(host) ?? []);
  const targets = [
    // A file that AGENTS.md does not stand for is not to be replaced.
    ...memoryFilesOf(hosts).filter((file) => !gatherer.leftOut.has(file)),
    ...ruleFolders.filter((folder) => rules.some(({ source }) => source.path.startsWith(`${folder}/`))),
  ];
  const config = stringify({ version: 1, hosts: hosts.map(({ id }) => id), sync: { targets } });
  const files = Object.entries({ [CONFIG_FILE]: config, [SYNC_SOURCE]: merged || STARTER }).map(([path, text]) =>
    exists(path) ? ({ path, status: "exists" } as const) : ({ path, status: "created", text } as const),
  );
  const sources = written.map(({ path, text }) => ({
    path,
    isCovered: present === undefined || !whatIsNew(text, withLf(present)),
  }));
  const rendered = (present === undefined ? [...sections.values()] : []).filter(({ source }) =>
    hosts.some(({ id }) => id === source.dialect),
  );
  const renamed = rendered.filter(({ source, name }) => !source.path.includes(`/${name}.`));
  diagnostics.push(...renamed.map(renamedRule));
  const isRendered = (path: string) =>
    targets.includes(path) || rendered.some((rule) => rule.source.path === path && !renamed.includes(rule));
  const toAdopt = sources.filter(({ path, isCovered }) => isCovered && isRendered(path)).map(({ path }) => path);
  return { ok: !diagnostics.some(isError), hosts: hosts.map(({ id }) => id), files, sources, toAdopt, diagnostics };
}

/** The paragraphs of `text` that `known` lacks, each under its heading. Copies that drifted thus add only the difference. */
function whatIsNew(text: string, known: string): string {
  const seen = new Set(splitParagraphs(known).map(({ key }) => key));
  const paragraphs = splitParagraphs(text);
  if (!paragraphs.some(({ key }) => seen.has(key))) return text.trim();
  const fresh: string[] = [];
  let written: string | undefined;
  for (const { text, heading } of paragraphs.filter(({ key }) => !seen.has(key))) {
    if (heading && heading !== written && !text.startsWith(heading)) fresh.push(heading);
    fresh.push(text);
    written = heading;
  }
  return fresh.join("\n\n");
}

/** A rule as a section, which `sync` renders back to a rule of the same name. */
function sectionFor({ name, description, activation, globs, ext, content }: Rule): string {
  const metadata = { name, description: description || undefined, globs: activation === "glob" ? globs : [], ext };
  return [metadataComment("scope", metadata), content.trim(), SCOPE_END].join("\n");
}
