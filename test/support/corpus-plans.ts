import { BUILT_IN_ADAPTERS, supportOf } from "../../src/adapters/index.js";
import { emptyLock } from "../../src/installer/lock/lockfile.js";
import { StagedChanges } from "../../src/installer/outputs/staged-changes.js";
import { planChanges } from "../../src/installer/plan/plan.js";
import { offer, toDestination } from "../../src/installer/plan/translation.js";
import { prepare } from "../../src/installer/resolve/prepare.js";
import { discover } from "../../src/package/discover.js";
import { resolveScope } from "../../src/session/install-root.js";
import { openLocal } from "../../src/sources/local.js";
import { corpusRepositories } from "./corpus.js";

const CONSENT = { allowLossy: () => false, allowExec: () => true };

/** Plans each resource of the corpus alone, for every host, on an empty disk. Nothing is written or run. */
export async function planCorpus(context, kinds) {
  const installRoot = resolveScope(context);
  const rows = [];
  const accountedFor = new Set<string>();
  for (const { repo, folder } of corpusRepositories()) {
    // The snapshot's folder is named after the commit, where a clone's is named after the repository.
    const tree = { ...openLocal(folder, context), lead: [repo.split("/")[1]] };
    const discovery = await discover(tree, { kinds });
    for (const { file } of [...discovery.found, ...discovery.diagnostics]) accountedFor.add(file);
    for (const found of discovery.found) {
      const [one] = (await prepare([found], tree, installRoot, BUILT_IN_ADAPTERS)).prepared;
      for (const adapter of BUILT_IN_ADAPTERS)
        rows.push({
          kind: found.kind,
          host: adapter.id,
          verdict: one ? verdictOf(one.resource, adapter, installRoot) : "invalid",
        });
    }
  }
  return { rows, accountedFor };
}

function verdictOf(resource, adapter, installRoot) {
  const staged = new StagedChanges(installRoot, new Set(), { isBlank: true });
  const [{ hold, losses, outputs }] = offer(resource, [adapter], toDestination(staged), CONSENT).hosts;
  if (hold) return "refused";
  const plan = planChanges(staged, emptyLock(), [
    { urn: resource.urn, record: resource, hosts: new Map([[adapter.id, outputs]]) },
  ]);
  if (plan.outcomes[0].status !== "written" || plan.writes.length === 0) return "not planned";
  if (losses.some(({ grade }) => grade === "behaviour")) return "lossy";
  const isOtherKind = losses.some(({ field }) => ["activation", "disable-model-invocation"].includes(field));
  return supportOf(adapter, resource.kind).mappedTo || isOtherKind ? "mapped" : "native";
}
