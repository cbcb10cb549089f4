import type { Adapter } from "../model/adapter.js";
import { lossIf } from "../model/loss.js";
import { type Destination, emitForEach, type HostTranslation } from "./emit.js";
import { type InPlaceRequest, translateInPlace } from "./in-place.js";

/**
 * Translates one resource for its hosts. `subfolder` is set for instructions that hold only there in their source.
 * References between resources are left for `linkReferences`, which needs the places of them all.
 */
export function translateResource(
  request: InPlaceRequest & { subfolder?: string },
  hosts: readonly Adapter[],
  destination: Destination,
): HostTranslation[] {
  const { resource, subfolder } = request;
  if (destination.inPlace) return translateInPlace(request, hosts, destination, destination.inPlace.memoryFiles);
  const message = `In its source it holds only under ${subfolder}, and here it would hold everywhere.`;
  const widened = lossIf(subfolder, "permission", "scope", message);
  return emitForEach(resource, hosts, destination).map((one) => ({ ...one, losses: [...widened, ...one.losses] }));
}
