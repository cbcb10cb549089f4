import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod/v3";
import { writeFrontmatter } from "../formats/frontmatter.js";
import { readOwnFile } from "../formats/own-file.js";
import { formatOf, parseDocument } from "../formats/read-document.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import type { Adapter } from "../model/adapter.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { definedOnly } from "../model/fields.js";
import { contentHash } from "../model/hash.js";
import { KINDS, urnOf } from "../model/kind.js";
import { isSafeName } from "../model/name.js";
import { toPosix } from "../model/paths.js";
import type { Resource } from "../model/resource.js";
import { RESOURCE_JSON_VERSION, resourceFromJson, resourceToJson } from "../model/resource-json.js";
import { isUnsafeSegment } from "../package/bundle.js";
import { readResource } from "../package/read-resource.js";
import { secretsIn } from "../translator/server-values.js";
import { EXPLICIT_ONLY_KEY } from "../translator/skill.js";

export const NEUTRAL_FORMAT = "ir";
export const NEUTRAL_FILE = "dotpack.ir.json";

const texts = z.array(z.string());
const fields = z.record(z.unknown());
const plainPath = z
  .string()
  .refine((path) => !path.split("/").some((part) => isUnsafeSegment(part)), "Expected a plain relative path");

const piece: z.ZodTypeAny = z.lazy(() =>
  z.union([
    z.object({ type: z.literal("text"), text: z.string() }),
    z.object({ type: z.literal("arguments") }),
    z.object({ type: z.literal("position"), index: z.number() }),
    z.object({ type: z.literal("shell"), command: z.array(piece), escapesArguments: z.boolean().optional() }),
    z.object({ type: z.literal("file"), path: z.string() }),
  ]),
);

const common = z.object({
  version: z.number(),
  name: z
    .string()
    .refine((name) => name.split("/").every((part) => isSafeName(part.toLowerCase())), "Expected a safe name"),
  description: z.string(),
  content: z.string(),
  source: z.object({ path: plainPath, dialect: z.string() }),
  ext: fields,
  stakes: z.record(z.enum(["note", "behaviour", "permission"])),
  files: z.array(z.object({ path: plainPath, executable: z.boolean(), base64: z.string() })),
  tools: texts.optional(),
  deniedTools: texts.optional(),
  model: z.string().optional(),
  args: texts.optional(),
  ...Object.fromEntries(["command", "url", "cwd"].map((key) => [key, z.string().optional()])),
  ...Object.fromEntries(["env", "headers"].map((key) => [key, z.record(z.string()).optional()])),
});

const handler = z.object({
  event: z.string(),
  type: z.string(),
  ext: fields,
  authored: z.object({ event: z.string(), handler: fields }).passthrough(),
});

const OWN_FIELDS = {
  command: { prompt: z.array(piece) },
  rule: { activation: z.enum(["always", "glob", "description", "manual"]), globs: texts },
  hook: { handlers: z.array(handler.passthrough()), conventions: texts },
  "mcp-server": { transport: z.enum(["stdio", "http", "sse"]) },
};

const [first, ...others] = KINDS.map((kind) =>
  common.extend({ kind: z.literal(kind), ...OWN_FIELDS[kind as keyof typeof OWN_FIELDS] }).passthrough(),
);
const shape = z.object({
  version: z.literal(RESOURCE_JSON_VERSION),
  resources: z.array(z.discriminatedUnion("kind", [first as NonNullable<typeof first>, ...others])),
});

export function stageNeutralFile(
  staged: StagedChanges,
  file: string,
  resources: readonly Resource[],
  force = false,
): void {
  const stored = { version: RESOURCE_JSON_VERSION, resources: resources.map(resourceToJson) };
  const bytes = Buffer.from(`${JSON.stringify(stored, null, 2)}\n`);
  const path = toPosix(relative(staged.installRoot.root, file));
  if (![undefined, contentHash(bytes)].includes(staged.hashOf(path)) && !force) {
    throw new DotpackError("conflict", `${file} exists, with other content.`, {
      hint: "Pass --force to overwrite it, or --file for another.",
    });
  }
  staged.write(path, bytes);
}

export const warnOfSecrets = (resources: readonly Resource[]): Diagnostic[] =>
  resources
    .filter((one) => one.kind === "mcp-server" && secretsIn(one).length > 0)
    .map(({ source }) =>
      fileDiagnostic("literal-secret", "warning", source.path, {
        message: "A server here seems to hold a literal secret, which the neutral file holds too.",
        hint: "Do not commit that file.",
      }),
    );

export function readNeutralFile(file: string, adapters: readonly Adapter[]): Resource[] {
  const hint = `dotpack convert --from HOST --to ${NEUTRAL_FORMAT} writes one.`;
  const stored = readOwnFile(file, { syntax: "json", version: RESOURCE_JSON_VERSION, shape, hint });
  if (!stored) throw new DotpackError("not-found", `${file} does not exist.`, { hint });
  return stored.resources
    .map(resourceFromJson)
    .map((one) => consistent({ ...one, urn: urnOf(one.kind, one.name) }, adapters));
}

/**
 * A host of the resource's own dialect is given its original text. That text must say what the fields say, or an
 * edit of the file would be ignored, and a hook could hide in it from the request for consent.
 */
function consistent(resource: Resource, adapters: readonly Adapter[]): Resource {
  if (resource.kind === "memory" || resource.kind === "mcp-server") return resource;
  const { kind, name, source, original, files, scope } = resource;
  const document =
    kind === "hook" ? parseDocument("json", `{"hooks":${original}}`) : parseDocument(formatOf(source.path), original);
  const found = { kind, ...source, file: source.path, document, at: [], placeName: name, folder: "" };
  const canRead = adapters.some(({ id, kinds }) => id === source.dialect && kinds[kind]?.read);
  const toMeaning = (one: Resource) =>
    JSON.parse(JSON.stringify({ ...one, files: [], description: kind === "hook" ? "" : one.description }));
  if (canRead && isDeepStrictEqual(toMeaning(readResource(found, files, scope, adapters)), toMeaning(resource)))
    return resource;
  if (resource.kind !== "skill") return { ...resource, source: { ...source, dialect: "" } };
  const { description, explicitOnly, allowedTools, ext, content } = resource;
  const header = definedOnly({
    ...ext,
    name,
    description,
    [EXPLICIT_ONLY_KEY]: explicitOnly || undefined,
    "allowed-tools": allowedTools,
  });
  return { ...resource, original: writeFrontmatter(header, content) };
}
