import { formatOf, parseDocument } from "../formats/read-document.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import { type Adapter, relocate } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import { isTextList, valueAt } from "../model/fields.js";
import type { Resource } from "../model/resource.js";
import { targetFor } from "../translator/emit.js";
import { switchesServerOff } from "../translator/server.js";

/** What a host's settings say beyond its resources. */
export function readSettings(staged: StagedChanges, host: Adapter) {
  const { scope, read } = targetFor(host, toDestination(staged));
  const { privateFile, disabledSkills, uncarriedKeys = [], uncarriedPlaces = {} } = host.settings ?? {};
  const shared = [host.kinds.hook, host.kinds["mcp-server"]].flatMap((support) => support?.locations[scope] ?? []);
  const files = unique([...shared, ...(privateFile && scope === "project" ? [privateFile] : [])])
    .filter((path) => formatOf(path) !== "markdown")
    .map((path) => ({ path, fields: parseDocument(formatOf(path), read(path) ?? "").fields }));
  const staysBehind = (path: string, what: string): Diagnostic =>
    fileDiagnostic("unexplored", "warning", path, {
      message: `${what} not converted.`,
      hint: "Set that up in the other host by hand.",
    });
  const leftBehind = [
    ...files.flatMap(({ path, fields }) => {
      const keys = path === privateFile ? ["hooks", ...uncarriedKeys] : uncarriedKeys;
      const present = keys.filter((key) => valueAt(fields, key.split(".")) !== undefined);
      return present.length > 0 ? staysBehind(path, `What it sets under ${present.join(", ")} is`) : [];
    }),
    ...(uncarriedPlaces[scope] ?? [])
      .filter((path) => staged.exists(relocate(host, path, staged.installRoot.context.env)))
      .map((path) => staysBehind(path, "What it holds is")),
  ];
  const isOff = ({ kind, name }: Resource) =>
    files.some(({ fields }) => {
      const skills = disabledSkills && valueAt(fields, disabledSkills);
      return kind === "mcp-server"
        ? switchesServerOff(fields, name)
        : kind === "skill" && isTextList(skills) && skills.includes(name);
    });
  return { leftBehind, isOff };
}
