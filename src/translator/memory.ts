import { findBlocks } from "../formats/blocks.js";
import { findImports, inlineImports, resolveImport } from "../formats/imports.js";
import { withLf, withoutBom } from "../formats/text.js";
import {
  type Emission,
  joinByScope,
  type KindSupport,
  type MemoryFiles,
  type Target,
  unsupported,
} from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { formatBytes } from "../model/limits.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
import type { Memory } from "../model/resource.js";
import type { ByScope } from "../model/scope.js";
import { isPrivateFile } from "../package/source-document.js";
import { notText, runChecks } from "./rejections.js";

export interface MemoryTable {
  label: string;
  /** In tiers: the host reads every file of the first tier that has one, and no later tier. */
  files: ByScope<readonly (readonly string[])[]>;
  /** The file to create when there is none. Defaults to the first of the first tier. */
  ownFile?: ByScope<string>;
  /** The files that the user's settings name instead, if they do. */
  configuredFiles?(place: Target): string[] | undefined;
  /** Other files that `configuredFiles` or an import may lead to. */
  alsoReads?: Partial<ByScope<readonly string[]>>;
  hasImports?: boolean;
  /** It takes any `@word` for an import, and puts an error in its place. */
  manglesMentions?: boolean;
  /** It reads no more than this of a file. */
  byteLimit?: number;
}

export function memorySupport(table: MemoryTable): KindSupport<"memory"> & { memory: MemoryFiles } {
  const tiers = { project: table.files.project.flat(), personal: table.files.personal.flat() };
  const { project, personal } = joinByScope(table.ownFile, tiers, table.alsoReads);
  const locations = { project: unique(project), personal: unique(personal) };
  const memory: MemoryFiles = {
    hasImports: table.hasImports ?? false,
    filesRead: (place) => filesRead(table, place, locations[place.scope]),
    misreadings(text) {
      const mention = table.manglesMentions && findImports(text).find(({ looksLikeFile }) => !looksLikeFile);
      return mention
        ? [`${table.label} takes @${mention.path} for an import and replaces it. Backticks around it would protect it.`]
        : [];
    },
    fileToCreate: (scope) => table.ownFile?.[scope] ?? table.files[scope][0]?.[0],
  };
  const emitSection = (id: string, text: string, target: Target) =>
    emitBlock(table, memory, locations[target.scope], { id, text }, target);
  return {
    locations,
    memory,
    read: ({ document }) => ({ description: "", content: withLf(withoutBom(document.text)), ext: {}, stakes: {} }),
    emit(resource, target) {
      const { text, losses } = withImportsInlined(resource);
      const block = emitSection(`memory:${resource.name}`, text, target);
      return { ...block, losses: [...losses, ...block.losses] };
    },
    emitSection,
    rejections: runChecks([notText]),
  };
}

function filesRead(table: MemoryTable, place: Target, known: readonly string[]): string[] {
  const exists = (path: string) => place.read(path) !== undefined;
  const configured = table.configuredFiles?.(place);
  const tiers = configured ? [configured] : table.files[place.scope];
  const direct = tiers.find((tier) => tier.some(exists))?.filter(exists) ?? [];
  const imported = direct.flatMap((file) => (table.hasImports ? place.parsed(file, listImports) : []));
  return unique([...direct, ...imported.filter((path) => known.includes(path) && exists(path))]);
}

const listImports = (text: string, file: string): string[] =>
  findImports(text).flatMap(({ path }) => resolveImport(file, path) ?? []);

/**
 * The block goes into a file that the host already reads, since creating another could hide that one.
 * AGENTS.md is preferred: other hosts put the same block there, and it must be read only once.
 */
function emitBlock(
  table: MemoryTable,
  memory: MemoryFiles,
  locations: readonly string[],
  { id, text }: { id: string; text: string },
  target: Target,
): Emission {
  const isWritable = (file: string) => !isPrivateFile(file) && locations.includes(file);
  const read = memory.filesRead(target).filter(isWritable);
  const configured = table.configuredFiles?.(target);
  const fresh = configured ? configured.find(isWritable) : memory.fileToCreate(target.scope);
  const chosen = read.find((file) => file === "AGENTS.md") ?? read[0] ?? fresh;
  if (chosen === undefined) {
    const own = memory.fileToCreate("project");
    return unsupported(`${table.label} is set to read only ${configured?.join(", ")}. Add ${own} to that setting.`);
  }
  const path = target.sourceOf(chosen) ?? chosen;
  const losses: Loss[] = [];
  const existing = target.read(path) ?? "";
  const old = target.parsed(path, findBlocks).find((block) => block.id === id);
  const size = table.byteLimit ? Buffer.byteLength(existing.slice(0, old?.start)) + Buffer.byteLength(text) : 0;
  if (table.byteLimit && size > table.byteLimit) {
    const message = `${table.label} reads only the first ${formatBytes(table.byteLimit)} of ${path}, and this text ends at ${formatBytes(size)}: the rest is cut.`;
    losses.push(loss("behaviour", "body", message));
  }
  // A project's files must be the same for everyone, so one person's settings get a warning and no say.
  const personal = configured ? undefined : table.configuredFiles?.({ ...target, scope: "personal" });
  if (personal && !personal.some((file) => file.endsWith(`/${chosen}`) || file.endsWith(`/${path}`))) {
    const message = `Your own settings keep ${table.label} from reading ${path}. Name it there, or name a file in the project's settings and install again.`;
    losses.push(loss("behaviour", "memory", message));
  }
  losses.push(...memory.misreadings(text).map((message) => loss("behaviour", "body", message)));
  return { outputs: [{ type: "block", path, id, text }], losses };
}

const IMPORT_FAULTS = {
  missing: "is not in the package",
  outside: "is outside the package",
  loop: "loops",
  private: "is private",
  "too-deep": "is too deep",
};

/** The imported files are not installed, and one block may serve hosts with and without imports. So all are inlined. */
function withImportsInlined({ source, content, files }: Memory): { text: string; losses: Loss[] } {
  const read = (path: string) => {
    const file = files.find((one) => one.path === path);
    return path === source.path ? content : file && Buffer.from(file.bytes).toString();
  };
  const { text, inlined, problems } = inlineImports(source.path, content, read);
  const losses = lossIf(inlined.length > 0, "note", "imports", `The imports are inlined: ${inlined.join(", ")}.`);
  for (const { path, type } of problems) {
    losses.push(loss("behaviour", "imports", `The import @${path} ${IMPORT_FAULTS[type]}, and stays as text.`));
  }
  return { text, losses };
}
