import { planRequests } from "../../src/installer/plan/plan-requests.js";
import { planAndApply } from "../../src/installer/plan-and-apply.js";
import { loadSource, prepare } from "../../src/installer/resolve/prepare.js";
import { usualHosts } from "../../src/model/adapter.js";
import { openSession } from "../../src/session/session.js";
import { openPath } from "../../src/sources/open-source.js";
import { corpusRepositories } from "./corpus.js";

const POLICY = { purpose: "install", owner: "nobody", areNamed: true, isPreview: true, allowExec: true };

/** Plans each resource of the corpus alone, for every host, on an empty disk. Nothing is written or run. */
export async function planCorpus(context, kinds) {
  const session = await openSession(context);
  const rows = [];
  const accountedFor = new Set<string>();
  for (const { repo, folder } of corpusRepositories()) {
    // The snapshot's folder is named after the commit, where a clone's is named after the repository.
    const { tree, origin } = openPath(folder, context, {});
    const source = await loadSource(session, { origin, tree: { ...tree, lead: [repo.split("/")[1]] } }, kinds);
    for (const { file } of [...source.documents, ...source.pointers, ...source.diagnostics]) accountedFor.add(file);
    for (const found of source.documents) {
      const wanted = await prepare(session, source, [found]);
      // Alone, a resource has no source around it whose subfolder it could leave.
      const requests = wanted.requests.map((request) => ({ ...request, subfolder: undefined }));
      for (const adapter of usualHosts(session.adapters)) {
        const policy = { ...POLICY, hosts: [adapter] };
        const planned = await planAndApply(session, { ...wanted, requests }, policy, undefined, (transaction) =>
          planRequests(transaction, requests, policy),
        );
        const { commands = [], losses = [] } = planned.report.results[0] ?? {};
        const widened = losses.filter(({ grade }) => grade === "permission").map(({ field }) => field.split(".")[0]);
        rows.push({
          found,
          kind: found.kind,
          host: adapter.id,
          verdict: verdictOf(planned, adapter),
          commands,
          widened,
        });
      }
    }
  }
  return { rows, accountedFor };
}

function verdictOf({ translations: [translation], outcomes, writes }, adapter) {
  if (!translation) return "invalid";
  const [{ refusal, losses }] = translation.hosts;
  if (refusal) return "refused";
  if (outcomes[0].status !== "written" || writes.length === 0) return "not planned";
  if (losses.some(({ grade }) => grade === "behaviour")) return "lossy";
  const isOtherKind = losses.some(({ field }) => ["activation", "disable-model-invocation"].includes(field));
  return adapter.kinds[translation.resource.kind].mappedTo || isOtherKind ? "mapped" : "native";
}
