import type { ErrorObject } from "ajv";
import { type ConfigEntry, hookEntries } from "../formats/config-entries.js";
import { type Adapter, supportOf } from "../model/adapter.js";
import { groupBy, unique } from "../model/collections.js";
import { dotted, type FieldPath, type Fields, isFields, textOf, typeOf, valueAt } from "../model/fields.js";
import type { Kind } from "../model/kind.js";
import { bodyKeyOf, bodyOf, nameOf, type SourceDocument } from "../package/source-document.js";
import type { CompiledSchema } from "../schema/compiled-schema.js";
import type { Session } from "../session/session.js";

/** One way in which a resource departs from its schema. */
export interface Violation {
  type: "missing" | "wrong-type" | "empty-body";
  /** Within the document. */
  path: FieldPath;
  message: string;
  hint: string;
}

/** Judges a readable resource against the schema of its kind. */
export type SchemaCheck = (found: SourceDocument) => Violation[];

/** A check for the kinds among `all`. */
export async function loadSchemaCheck(session: Session, all: readonly SourceDocument[]): Promise<SchemaCheck> {
  const compiled = new Map<Kind, CompiledSchema>();
  for (const kind of unique(all.map((found) => found.kind))) compiled.set(kind, await session.schemaFor(kind));
  return (found) => {
    const { template, validate } = compiled.get(found.kind) as CompiledSchema;
    const { body, one_of: oneOf } = template;
    const violations = listEntries(found, session.adapters).flatMap(({ at, value }) => {
      if (!isFields(value)) return [misshapen(found, at)];
      // `key:` with nothing after it says as much as no key.
      const fields = Object.fromEntries(Object.entries(value).filter(([, one]) => one !== null));
      if (!validate(fields)) return explain(validate.errors ?? [], fields, at);
      return oneOf && !oneOf.some((key) => textOf([fields[key]].flat()[0])) ? [nothingToRun(at, oneOf)] : [];
    });
    return body === "required" && !bodyOf(found).trim() ? [...violations, emptyBody(found)] : violations;
  };
}

/** What the schema describes: each handler of a hook, and the fields of anything else. */
function listEntries(found: SourceDocument, adapters: readonly Adapter[]): ConfigEntry[] {
  const { kind, document, at, dialect } = found;
  if (kind === "hook") return hookEntries(document);
  const fields = valueAt(document.fields, at);
  const adapter = adapters.find(({ id }) => id === dialect);
  const respelled =
    isFields(fields) && supportOf(adapter, kind)?.schemaFields?.({ ...found, name: nameOf(found), fields, files: [] });
  return [{ at, value: respelled || fields }];
}

function misshapen({ kind }: SourceDocument, path: FieldPath): Violation {
  const wanted = kind === "hook" && path.length === 2 ? "a list" : "a map";
  return { type: "wrong-type", path, message: `"${dotted(path)}" must be ${wanted}.`, hint: `Write it as ${wanted}.` };
}

function nothingToRun(path: FieldPath, keys: readonly string[]): Violation {
  const message = `"${dotted(path)}" has nothing to run or connect to.`;
  return { type: "missing", path, message, hint: `Give it one of: ${keys.join(", ")}.` };
}

function emptyBody(found: SourceDocument): Violation {
  const key = bodyKeyOf(found);
  const hint = `Write its instructions ${key ? `in "${key}"` : "below the frontmatter"}.`;
  return { type: "empty-body", path: [key ?? "body"], message: `The ${found.kind} has no body.`, hint };
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  array: "a list",
  list: "a list",
  object: "a map",
  map: "a map",
  number: "a number",
  boolean: "true or false",
  null: "empty",
};

function findErrorPath({ instancePath, params }: ErrorObject, fields: Fields): FieldPath {
  const path: (string | number)[] = [];
  for (const step of instancePath.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(Array.isArray(valueAt(fields, path)) ? Number(key) : key);
  }
  return params.missingProperty ? [...path, params.missingProperty] : path;
}

/** ajv reports each branch of a union. The author needs one line for each value that is wrong. */
function explain(errors: readonly ErrorObject[], fields: Fields, at: FieldPath): Violation[] {
  const isInnermost = (error: ErrorObject) =>
    error.keyword === "required" || !errors.some((other) => other.instancePath.startsWith(`${error.instancePath}/`));
  const byField = groupBy(errors.filter(isInnermost), (error) => dotted(findErrorPath(error, fields)));
  return [...byField].map(([field, group]): Violation => {
    const own = findErrorPath(group[0] as ErrorObject, fields);
    const path = [...at, ...own];
    const expected = unique(group.flatMap(({ keyword, params }) => (keyword === "type" ? params.type : [])));
    if (expected.length === 0) {
      const state = group[0]?.keyword === "required" ? "missing" : "empty";
      return { type: "missing", path, message: `"${field}" is ${state}.`, hint: `Give "${field}" a value.` };
    }
    const value = valueAt(fields, own);
    const wanted = expected.map((type) => TYPE_NAMES[type] ?? type).join(" or ");
    const quoting = expected.includes("string") && !isFields(value) ? ": text goes in double quotes" : "";
    const message = `"${field}" must be ${wanted}, not ${TYPE_NAMES[typeOf(value)]}.`;
    return { type: "wrong-type", path, message, hint: `Write it as ${wanted}${quoting}.` };
  });
}
