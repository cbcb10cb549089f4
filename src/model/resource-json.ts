import { DotpackError } from "./error.js";
import { isFields, isText } from "./fields.js";
import { KINDS } from "./kind.js";
import type { BundledFile, Resource } from "./resource.js";

export const RESOURCE_JSON_VERSION = 1;

type WithJsonFiles<R> = R extends Resource
  ? Omit<R, "files"> & {
      version: typeof RESOURCE_JSON_VERSION;
      files: (Omit<BundledFile, "bytes"> & { base64: string })[];
    }
  : never;

/** A resource as plain JSON. */
export type ResourceJson = WithJsonFiles<Resource>;

export function resourceToJson({ files, ...resource }: Resource): ResourceJson {
  const encoded = files.map(({ bytes, ...file }) => ({ ...file, base64: Buffer.from(bytes).toString("base64") }));
  return { version: RESOURCE_JSON_VERSION, ...resource, files: encoded };
}

export function resourceFromJson(json: unknown): Resource {
  if (isFields(json) && typeof json.version === "number" && json.version > RESOURCE_JSON_VERSION) {
    const message = `This resource has format version ${json.version}, and this dotpack reads up to ${RESOURCE_JSON_VERSION}.`;
    throw new DotpackError("newer-format", message, { hint: "Upgrade dotpack." });
  }
  if (!isResourceJson(json)) {
    const hint = "Export it again.";
    throw new DotpackError("unreadable", "This is not a resource in dotpack's JSON form.", { hint });
  }
  const { version: _, files, ...resource } = json;
  const decoded = files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, "base64") }));
  return { ...resource, files: decoded };
}

const isResourceJson = (json: unknown): json is ResourceJson =>
  isFields(json) &&
  json.version === RESOURCE_JSON_VERSION &&
  KINDS.some((kind) => kind === json.kind) &&
  [json.urn, json.name, json.description, json.content, json.original].every(isText) &&
  [json.source, json.ext, json.stakes].every(isFields) &&
  Array.isArray(json.files) &&
  json.files.every((file) => isFields(file) && isText(file.path) && isText(file.base64));
