import { existsSync } from "node:fs";
import { join } from "node:path";
import { hookEntries } from "../../formats/config-entries.js";
import { type Diagnostic, fileDiagnostic } from "../../model/diagnostic.js";
import { dotted, isFields, isText, valueAt } from "../../model/fields.js";
import type { Hook, Resource } from "../../model/resource.js";
import { repairScripts } from "../../package/script-repair.js";
import { fieldsOf, type SourceDocument } from "../../package/source-document.js";
import type { Session } from "../../session/session.js";
import { type FileTree, under } from "../../sources/file-tree.js";
import { diagnosticAt } from "../../validator/install-check.js";
import { absentScripts } from "../../validator/run-scripts.js";

/** Why a hook's handlers or a server would not run, beyond what the schema says. */
export function findRunErrors(session: Session, found: SourceDocument, tree: FileTree): Diagnostic[] {
  if (found.kind !== "hook" && found.kind !== "mcp-server") return [];
  // A personal config may name a script that each project has for itself.
  const isPersonal = session.scope === "personal" && tree.listsPrivate;
  const isInProject = (file: string) =>
    isPersonal ||
    [session.root, session.context.cwd].some((root) =>
      existsSync(join(root, file.slice(under(found.folder, "").length))),
    );
  const missing = absentScripts({ ...found, fields: fieldsOf(found), tree })
    .filter(({ file, isNeeded, isBundled }) => isNeeded && (isBundled || !isInProject(file)))
    .map(({ file, path }) => {
      const hint = "Add or build it, and install again. If its package has it, name the whole package as the source.";
      return diagnosticAt(found, "script-missing", "error", {
        path,
        message: `It runs ${file}, which is missing.`,
        hint,
      });
    });
  const unmatchable = (found.kind === "hook" ? hookEntries(found.document) : [])
    .filter(({ group, value }) => !isText(valueAt(group ?? value, ["matcher"]) ?? ""))
    .map(({ at }) => diagnosticAt(found, "field-type", "error", { path: at, ...NOT_A_MATCHER }));
  return [...missing, ...unmatchable];
}

const NOT_A_MATCHER = { message: '"matcher" must be text.', hint: "Join its tools with |." };

const isAbout = ({ path = "" }: Diagnostic, at: readonly (string | number)[]): boolean =>
  `${path}.`.startsWith(`${dotted(at)}.`);

/** Whether the errors lie in some of a file's handlers, and leave others to install. */
export function sparesSomeHandlers({ kind, document }: SourceDocument, errors: readonly Diagnostic[]): boolean {
  const entries = kind === "hook" ? hookEntries(document) : [];
  return (
    errors.every((error) => entries.some(({ at }) => isAbout(error, at))) &&
    entries.some(({ at }) => !errors.some((error) => isAbout(error, at)))
  );
}

/** Sets aside the handlers that have errors. */
export function withoutBroken(hook: Hook, { document }: SourceDocument, errors: readonly Diagnostic[]): Hook {
  const entries = hookEntries(document);
  const broken = hook.handlers.flatMap((handler) => {
    const { event, handler: fields } = handler.authored;
    // An entry that is no map was read as an empty one.
    const entry =
      entries.find((one) => one.value === fields) ?? entries.find((one) => one.event === event && !isFields(one.value));
    const error = entry && errors.find((one) => isAbout(one, entry.at));
    return error ? [{ ...handler, fault: error.message }] : [];
  });
  const handlers = hook.handlers.filter(({ authored }) => !broken.some((one) => one.authored === authored));
  return broken.length > 0 ? { ...hook, handlers, broken } : hook;
}

/** The resource with scripts that run, and a diagnostic for each repair. */
export function withRunnableScripts(resource: Resource, file: string): { resource: Resource; repairs: Diagnostic[] } {
  if (resource.kind !== "hook" && resource.kind !== "mcp-server") return { resource, repairs: [] };
  const { files, repairs } = repairScripts(resource);
  const hint = "Only the installed copy is changed.";
  return {
    resource: { ...resource, files },
    repairs: repairs.map((message) => fileDiagnostic("repair", "info", file, { message, hint })),
  };
}
