// How `remove` edits `packages`.
import type { DeclaredPackage } from "../../session/project-config.js";
import type { LockRecord, Pin, Pins } from "../lock/lockfile.js";
import type { Transaction } from "../plan/plan.js";
import { urnOfInputs } from "../resolve/fetch-locked.js";
import { type Declaration, Declarations, isInPlugin, isNamed } from "./declarations.js";
import { dropHosts } from "./declare.js";
import { coverPins, tidy } from "./edit-packages.js";
import type { Named } from "./name-resources.js";
import { tidyPins } from "./note-pins.js";

/** What each entry becomes. */
type Rewritten = Map<DeclaredPackage, DeclaredPackage[]>;

/** Takes whole packages and plugins out of the list. A member that another word still asks for is not removed. */
export function spareShared(
  declarations: Declarations,
  pins: Pins,
  named: Named,
  names: readonly string[],
  all: boolean,
) {
  const isDropped = (word: string) => named.plugins.includes(word);
  const staying = declarations.all.filter(
    (one) => !all && !named.packages.includes(one) && !one.words.every(isDropped),
  );
  const shrink = ({ entry, words }: Declaration) => {
    const only = words.filter((word) => !isDropped(word));
    const except = only.some((word) => word.startsWith("plugin:")) ? entry.except : [];
    return only.length === words.length
      ? entry
      : tidy({ ...entry, only, except, disabled: entry.disabled?.filter((word) => !isDropped(word)) });
  };
  const rewritten: Rewritten = new Map(
    declarations.all.map((one) => [one.entry, staying.includes(one) ? [shrink(one)] : []]),
  );
  const isShared = (pin: Pin | undefined) => {
    if (!pin || names.some((word) => isNamed(word, pin))) return false;
    const claims = declarations
      .claiming(pin)
      .flatMap((one) => one.wordsFor(pin).map((word) => staying.includes(one) && !isDropped(word)));
    const isOnlyMember = named.plugins.some((word) => isInPlugin(word, pin)) && !claims.includes(false);
    return claims.includes(true) && !isOnlyMember;
  };
  return { rewritten, records: named.records.filter((record) => !isShared(pins[urnOfInputs(record)])) };
}

/** Takes the resources, or some of their hosts, out of `packages`. What stopped at an edit stays declared. */
export function undeclare(
  transaction: Transaction,
  rewritten: Rewritten | undefined,
  removed: readonly LockRecord[],
  only?: readonly string[],
): void {
  const { session, ledger, records } = transaction;
  const before = Object.values(ledger.pins);
  const former = new Declarations(session, ledger.packages, before);
  const pins = removed.flatMap((record) => ledger.pins[urnOfInputs(record)] ?? []);
  ledger.follow(records);
  const dropped = new Map(
    pins.map((pin) => {
      const urn = urnOfInputs(pin);
      const left = ledger.pins[urn]?.hosts ?? {};
      const staying = (only ? former.hostsFor(pin) : []).filter((host) => !only?.includes(host));
      const isOff = former.isDisabled(pin);
      const isGone = Object.keys(left).length === 0 && !(isOff && staying.length > 0);
      if (isGone) delete ledger.pins[urn];
      else {
        const joined = pin.joined?.filter(() => Object.keys(left).some((host) => !pin.joined?.includes(host)));
        ledger.pin(urn, {
          joined,
          waiting: isOff ? staying : [],
          skipped: pin.skipped?.filter((host) => staying.includes(host)),
        });
      }
      return [pin, former.hostsFor(pin).filter((host) => isGone || !(left[host] || staying.includes(host)))];
    }),
  );
  const isHeldBack = (pin: Pin) => dropped.has(pin) && ledger.pins[urnOfInputs(pin)] !== undefined;
  const packages = former.all.flatMap((one) =>
    former.membersOf(one).some(isHeldBack) ? one.entry : (rewritten?.get(one.entry) ?? one.entry),
  );
  dropHosts(transaction, new Declarations(session, packages, before), dropped);
  const left = pins.flatMap((pin) => ledger.pins[urnOfInputs(pin)] ?? []);
  ledger.packages = coverPins(session, ledger.packages, left, false, Object.values(ledger.pins));
  tidyPins(session, ledger);
}
