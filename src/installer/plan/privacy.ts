import type { Output } from "../../model/output.js";
import type { HostTranslation } from "../../translator/emit.js";
import type { Translation } from "./consent.js";
import type { Transaction } from "./plan.js";

/** Refuses each host for which private text would land in a file that git would take. */
export function keepPrivate({ session, staged }: Transaction, translations: readonly Translation[]): Translation[] {
  const placeOf = ({ path }: Output) => staged.placeOf(path, true);
  const outputs = translations.flatMap(({ privateSources, hosts }) =>
    privateSources?.length ? hosts.flatMap((one) => one.outputs) : [],
  );
  const taken = session.ignores.taken(outputs.map(placeOf));
  return translations.map((translation) => {
    const [source] = translation.privateSources ?? [];
    const judge = (one: HostTranslation): HostTranslation => {
      const shared = source && !one.refusal && one.outputs.find((output) => taken.has(placeOf(output)));
      if (!shared) return one;
      const message = `Git ignores ${source}, and would take ${shared.path}. Ignore that too, or name the file as the source.`;
      return { ...one, refusal: { cause: "private", message } };
    };
    return { ...translation, hosts: translation.hosts.map(judge) };
  });
}
