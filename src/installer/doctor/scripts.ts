import { join } from "node:path";
import type { Adapter } from "../../model/adapter.js";
import { fieldsOf } from "../../package/source-document.js";
import type { Session } from "../../session/session.js";
import { entryAt } from "../../sources/file-tree.js";
import { absentScripts, runScripts } from "../../validator/run-scripts.js";
import { loadHostFiles } from "../resolve/host-files.js";
import { findScriptFault } from "../resolve/runnable.js";
import type { DoctorFinding } from "./finding.js";

/** The project's scripts that a host's hooks and servers start, and that cannot run. `known` are reported already. */
export async function checkScripts(
  session: Session,
  host: Adapter,
  known: readonly string[],
): Promise<DoctorFinding[]> {
  if (session.scope === "personal") return [];
  const { documents, tree } = await loadHostFiles(session, host, ["hook", "mcp-server"]);
  return documents.flatMap((found): DoctorFinding[] => {
    if (!found.document.readable) {
      const message = `${found.path} does not parse, so its hooks and servers cannot be checked.`;
      const where = { hosts: [host.id], names: [], paths: [found.path] };
      const isKnown = known.some((one) => one.endsWith(found.path));
      return isKnown ? [] : [{ check: "unreadable", severity: "error", message, hint: "Mend the file.", ...where }];
    }
    const runner = { ...found, fields: fieldsOf(found), tree };
    // The tree holds only the host's own folders, so what it lacks may still be in the project.
    return [...absentScripts(runner), ...runScripts(runner).filter(({ file }) => entryAt(tree, file))]
      .filter(({ file, isNeeded, isBundled }) => isNeeded && !isBundled && !known.includes(file))
      .flatMap(({ file, isProgram }): DoctorFinding[] => {
        const fault = findScriptFault(file, join(session.root, file), isProgram);
        if (!fault) return [];
        const message = `A ${found.kind} in ${found.path} fails each time. ${fault.message}`;
        const where = { hosts: [host.id], names: [found.placeName], paths: [file] };
        return [{ check: "script", severity: "error", message, hint: fault.hint, ...where }];
      });
  });
}
