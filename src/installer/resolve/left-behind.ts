import { readJson } from "../../formats/json.js";
import { type Diagnostic, fileDiagnostic } from "../../model/diagnostic.js";
import { isFields } from "../../model/fields.js";
import { type Loss, loss } from "../../model/loss.js";
import { readManifests } from "../../package/manifests.js";
import { findPackageFolder, findSubproject } from "../../package/place-names.js";
import { fieldsOf } from "../../package/source-document.js";
import { entriesUnder, entryAt, type FileTree, fileNameOf, folderOf, under } from "../../sources/file-tree.js";
import { missingScripts } from "../../validator/run-scripts.js";
import type { Prepared } from "./prepare.js";

// What a resource had in its source, and does not have once it is installed.

/** Instructions in a project's subfolder hold only there. A plugin's, or those of a collection, are meant for anywhere. */
export async function scopeLosses({ resource, found: { path } }: Prepared, tree: FileTree): Promise<Loss[]> {
  const isBelowAnother = (folder: string): boolean =>
    folder !== "" &&
    (entryAt(tree, under(folderOf(folder), fileNameOf(path))) !== undefined || isBelowAnother(folderOf(folder)));
  const isAlwaysOn = resource.kind === "rule" && resource.activation === "always" && path.includes("/rules/");
  const folder = isAlwaysOn ? findSubproject(path) : resource.kind === "memory" ? findPackageFolder(path) : "";
  if (folder === "" || !(isAlwaysOn || isBelowAnother(folder))) return [];
  const isPlugin =
    entriesUnder(tree, folder).some((entry) =>
      /^\.\w+-plugin\/plugin\.json$/.test(entry.path.slice(folder.length + 1)),
    ) || (await readManifests(tree)).plugins.some((plugin) => plugin.folder === folder);
  if (isPlugin) return [];
  return [
    loss("permission", "scope", `In its source it holds only under ${folder}, and here it would hold everywhere.`),
  ];
}

/** What a hook or server runs, and would not find. */
export async function scriptWarnings({ resource, found }: Prepared, tree: FileTree): Promise<Diagnostic[]> {
  if (found.kind !== "hook" && found.kind !== "mcp-server") return [];
  const warning = (message: string, hint: string) =>
    fileDiagnostic("script-missing", "warning", found.file, { message, hint });
  const missing = missingScripts({ ...found, fields: fieldsOf(found), tree }).map(({ file }) =>
    warning(
      `${file} is not in the package, so the command fails each time.`,
      "Build it in the source, and install again.",
    ),
  );
  const manifest = under(found.folder, "package.json");
  const runsNode = resource.files.some(({ path }) => /\.[cm]?[jt]s$/.test(path)) && entryAt(tree, manifest);
  const [bytes] = runsNode ? await tree.read([manifest]) : [];
  const { dependencies } =
    bytes instanceof Uint8Array ? readJson(Buffer.from(bytes).toString()).fields : { dependencies: {} };
  const names = Object.keys(isFields(dependencies) ? dependencies : {});
  const message = `The packages that ${manifest} depends on, such as ${names[0]}, are not installed with its scripts.`;
  return names.length > 0
    ? [...missing, warning(message, "If the scripts need them, install them beside the copy.")]
    : missing;
}
