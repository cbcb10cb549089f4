import type { Adapter } from "../model/adapter.js";
import { groupBy } from "../model/collections.js";
import { type Diagnostic, fileDiagnostic } from "../model/diagnostic.js";
import type { SourceDocument } from "./source-document.js";

/**
 * A package often holds the same hooks once for each host. Translating them all would run each hook several times,
 * so those of one dialect are taken: of the first of `hosts` that has its own.
 */
export function withOneHookVariant<One extends SourceDocument>(
  all: readonly One[],
  hosts: readonly Adapter[],
): { chosen: One[]; notes: Diagnostic[] } {
  const hooks = all.filter(({ kind }) => kind === "hook");
  const leftOut = [...groupBy(hooks, ({ folder }) => folder).values()].flatMap((variants) => {
    const dialects = variants.map(({ dialect }) => dialect);
    const taken = [...hosts.map(({ id }) => id), ...dialects].find((id) => dialects.includes(id));
    return variants.filter(({ dialect }) => dialect !== taken);
  });
  const notes = leftOut.map(({ file, placeName }) =>
    fileDiagnostic("copy", "info", file, {
      message: `It is another host's version of this package's hooks, and is left out. --only hook:${placeName} installs it.`,
    }),
  );
  return { chosen: all.filter((one) => !leftOut.includes(one)), notes };
}
