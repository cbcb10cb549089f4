import type { Session } from "../../session/session.js";
import { listOwnPlaces } from "../apply/transaction.js";
import type { Pin } from "../lock/lockfile.js";
import type { ScopeState } from "../lock/scope-state.js";
import { fetchLocked, urnOfInputs } from "./fetch-locked.js";

/** The resources whose local source is no longer what the lock pins, each with its hash now. One that is gone has none. */
export async function findChangedFolders(session: Session, state: ScopeState): Promise<Map<Pin, string | undefined>> {
  const pins = Object.values(state.lock.pins).filter(
    ({ source, hash, managedBy }) => source.type === "local" && hash && !managedBy,
  );
  const now =
    pins.length > 0 ? await fetchLocked(session, pins, { exclude: listOwnPlaces(session, state) }) : undefined;
  return new Map(
    pins
      .map((pin) => [pin, now?.get(urnOfInputs(pin))?.request.hash] as const)
      .filter(([pin, hash]) => pin.hash !== hash),
  );
}
