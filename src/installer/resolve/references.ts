import type { Package } from "../../package/load.js";
import { manifestsAround, readPluginContext } from "../../package/plugin-context.js";
import type { Session } from "../../session/session.js";
import type { Request } from "./request.js";

/** Adds to each request what it refers to in its package. */
export async function withReferences<One extends Request>(
  _session: Session,
  source: Package,
  requests: readonly One[],
): Promise<One[]> {
  return requests.map((one) => {
    const plugin = readPluginContext(manifestsAround(source, one.resource.source.path));
    return plugin ? { ...one, resource: { ...one.resource, plugin } } : one;
  });
}
