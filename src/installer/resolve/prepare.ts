import type { Adapter } from "../../model/adapter.js";
import { groupBy } from "../../model/collections.js";
import { type Diagnostic, fileDiagnostic, isError } from "../../model/diagnostic.js";
import { DotpackError } from "../../model/error.js";
import type { Kind } from "../../model/kind.js";
import type { Resource } from "../../model/resource.js";
import { readBundles } from "../../package/bundle.js";
import { readResource } from "../../package/read-resource.js";
import { renamed } from "../../package/rename.js";
import { isUsableName, repair } from "../../package/repair.js";
import { isSelfNamed, nameOf, type SourceDocument } from "../../package/source-document.js";
import type { InstallRoot } from "../../session/install-root.js";
import type { FileTree } from "../../sources/file-tree.js";
import { findProjectRoot } from "../../sources/project-root.js";
import { loadSchemaCheck, type SchemaCheck } from "../../validator/schema-check.js";
import { diagnosticAt, schemaDiagnostics } from "../../validator/schema-diagnostics.js";

export interface Chosen extends SourceDocument {
  /** The name to install it under, in place of its own. */
  installAs?: string;
}

export interface Prepared {
  resource: Resource;
  found: SourceDocument;
  /** Set when it is installed under another name. */
  originalName?: string;
}

/** A resource that cannot go to any host. */
export interface Rejected {
  kind: Kind;
  name: string;
  errors: Diagnostic[];
}

export interface Preparation {
  prepared: Prepared[];
  rejected: Rejected[];
  /** Repairs and warnings, and the errors of what was rejected. */
  diagnostics: Diagnostic[];
}

/** Repairs each resource, gates the result, and reads its files. One that fails does not stop the others. */
export async function prepare(
  chosen: readonly Chosen[],
  tree: FileTree,
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
): Promise<Preparation> {
  const result: Preparation = { prepared: [], rejected: [], diagnostics: [] };
  const reject = (found: Chosen, errors: Diagnostic[]) => {
    result.rejected.push({ kind: found.kind, name: found.installAs ?? nameOf(found), errors });
    result.diagnostics.push(...errors);
  };
  const checkSchema = await loadSchemaCheck(chosen, adapters, findProjectRoot(installRoot.context.cwd));
  const passed = chosen.flatMap((source) => {
    const { found: repaired, repairs } = repair(source);
    const { installAs = nameOf(repaired) } = source;
    const originalName = installAs === nameOf(repaired) ? undefined : nameOf(repaired);
    const found = originalName === undefined ? repaired : renamed(repaired, installAs);
    const errors = findErrors(found, checkSchema);
    if (errors.length > 0) reject(found, errors);
    else result.diagnostics.push(...repairs, ...cutText(found));
    return errors.length > 0 ? [] : [{ found, originalName }];
  });

  const bundles = await readBundles(
    passed.map(({ found }) => found),
    tree,
  );
  const read = passed.flatMap(({ found, originalName }, index): Prepared[] => {
    const files = bundles[index];
    try {
      if (files instanceof DotpackError) throw files;
      return [{ found, originalName, resource: readResource(found, { files, scope: installRoot.scope, adapters }) }];
    } catch (error) {
      if (!(error instanceof DotpackError)) throw error;
      reject(found, [fileDiagnostic(error === files ? "bundled-file" : "unreadable", "error", found.file, error)]);
      return [];
    }
  });

  for (const [first, ...others] of groupBy(read, ({ resource }) => resource.urn).values()) {
    if (!first) continue;
    const rival = others.find(({ resource }) => !isSameResource(resource, first.resource));
    if (rival) {
      for (const { found } of [first, ...others])
        reject(found, [sameName(found, found === first.found ? rival : first)]);
      continue;
    }
    result.prepared.push(first);
    const message = `It is a copy of ${first.found.file}, and is installed once.`;
    result.diagnostics.push(...others.map(({ found }) => fileDiagnostic("copy", "info", found.file, { message })));
  }
  return result;
}

function findErrors(found: SourceDocument, checkSchema: SchemaCheck): Diagnostic[] {
  const errors = schemaDiagnostics(found, checkSchema).filter(isError);
  // Without a body there was nothing to repair the other fields from, so that is the one thing to say.
  const emptyBody = errors.find(({ rule }) => rule === "empty-body");
  if (errors.length > 0) return emptyBody ? [emptyBody] : errors;
  const unmended = found.document.faults.find(({ code }) => code === "duplicate-key");
  if (unmended) return [diagnosticAt(found, "duplicate-key", "error", unmended)];
  if (!isSelfNamed(found.kind) || isUsableName(found.kind, nameOf(found))) return [];
  const message = `No safe name can be made from "${nameOf(found)}".`;
  const hint = "Give it a name of lower-case letters, digits and hyphens.";
  return [diagnosticAt(found, "name-slug", "error", { path: ["name"], message, hint })];
}

const cutText = (found: SourceDocument): Diagnostic[] =>
  found.document.faults
    .filter(({ code }) => code === "comment-cut")
    .map((fault) => diagnosticAt(found, "comment-cut", "warning", fault));

const isSameResource = (a: Resource, b: Resource): boolean =>
  a.original === b.original &&
  a.files.length === b.files.length &&
  a.files.every(({ path, bytes }, index) => {
    const other = b.files[index];
    return other?.path === path && Buffer.compare(other.bytes, bytes) === 0;
  });

const sameName = (found: SourceDocument, other: Prepared): Diagnostic =>
  diagnosticAt(found, "duplicate-name", "error", {
    path: ["name"],
    message: `${found.file} and ${other.found.file} are both the ${found.kind} "${other.resource.name}".`,
    hint: `Pick one by its path, as in --only ${found.path}, and add --as NAME to keep both.`,
  });
