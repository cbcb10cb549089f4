import type { Adapter } from "../../model/adapter.js";
import { type Diagnostic, fileDiagnostic } from "../../model/diagnostic.js";
import type { InstallRoot } from "../../session/install-root.js";
import type { OpenedSource } from "../../sources/open-source.js";
import type { Request } from "../plan/decide.js";
import { sourceTest } from "../plan/own-source.js";
import { scopeLosses, scriptWarnings } from "./left-behind.js";
import { toLockedSource } from "./locked-source.js";
import { type Chosen, type Preparation, prepare } from "./prepare.js";

/** Prepares what was chosen from one source, and says where each resource came from. */
export async function wishesFor(
  chosen: readonly Chosen[],
  { tree, origin }: OpenedSource,
  installRoot: InstallRoot,
  adapters: readonly Adapter[],
): Promise<{ requests: Request[]; preparation: Preparation }> {
  const preparation = await prepare(chosen, tree, installRoot, adapters);
  const isSource = sourceTest(tree, preparation.prepared);
  const requests: Request[] = [];
  for (const prepared of preparation.prepared) {
    const { resource, found, originalName } = prepared;
    const source = toLockedSource(installRoot, origin, found.path);
    requests.push({ resource, originalName, isSource, source, losses: await scopeLosses(prepared, tree) });
    preparation.diagnostics.push(...(await scriptWarnings(prepared, tree)));
  }
  preparation.diagnostics.push(...hiddenCommands(preparation));
  return { requests, preparation };
}

function hiddenCommands({ prepared }: Preparation): Diagnostic[] {
  const skills = new Set(prepared.flatMap(({ resource: { kind, name } }) => (kind === "skill" ? name : [])));
  return prepared
    .filter(({ resource: { kind, name } }) => kind === "command" && skills.has(name))
    .map(({ resource: { name }, found }) =>
      fileDiagnostic("duplicate-name", "warning", found.file, {
        message: `The skill "${name}" has this command's name, and hides it on a host that calls both with a slash.`,
        hint: `To keep both, install it apart: --only command:${name} --as NAME`,
      }),
    );
}
