import { readDocument } from "../../formats/read-document.js";
import type { Adapter } from "../../model/adapter.js";
import { isText, valueAt } from "../../model/fields.js";
import type { Kind } from "../../model/kind.js";
import type { Limit } from "../../model/restriction.js";
import type { InstallRoot } from "../../session/install-root.js";
import { viewAs } from "./host-file.js";

/** Whether a host's settings, in any of these scopes, keep a resource from its model by name. */
export function switchedOff(scopes: readonly InstallRoot[], host: Adapter): (kind: Kind, name: string) => boolean {
  const { files, read, offLists = [] } = host.settings ?? {};
  const limits = scopes.flatMap((scope) => {
    const target = viewAs(scope, host);
    return (files?.[target.scope] ?? []).flatMap((path): Limit[] => {
      const text = target.read(path);
      if (text === undefined) return [];
      const { fields } = readDocument(path, Buffer.from(text));
      const listed = offLists
        .filter((list) => (list.scope ?? target.scope) === target.scope)
        .flatMap(({ key, kind }) =>
          [valueAt(fields, key.split("."))]
            .flat()
            .filter(isText)
            .map((pattern): Limit => ({ effect: "off", subject: kind, pattern })),
        );
      return [...listed, ...(read?.({ path, text, fields, root: scope.root }) ?? []).filter((one) => !one.isUnheeded)];
    });
  });
  const off = limits.filter(({ effect }) => effect === "off" || effect === "by-hand");
  return (kind, name) => off.some(({ subject, pattern }) => subject === kind && pattern === name);
}
