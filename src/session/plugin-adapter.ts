import { HOST_GROUPS } from "../adapters/index.js";
import { type Adapter, type Emission, type KindSupport, type Rejection, unsupported } from "../model/adapter.js";
import { DotpackError, messageOf } from "../model/error.js";
import { isFields, isText, isTextList } from "../model/fields.js";
import { KINDS, type Kind } from "../model/kind.js";
import { isAsciiSlug } from "../model/name.js";

type Warn = (message: string) => void;

/** A plugin's adapter, made safe to call, or nothing and a warning. */
export function admit(offered: unknown, taken: readonly Adapter[], warn: Warn): Adapter[] {
  const flaw = findFlaw(offered, taken);
  if (flaw) {
    warn(`An adapter is left out: ${flaw}.`);
    return [];
  }
  const adapter = offered as Adapter;
  const kinds = Object.entries(adapter.kinds).map(([kind, support]) => [
    kind,
    guarded(support as KindSupport<Kind>, `The adapter "${adapter.id}" failed on a ${kind}`, warn),
  ]);
  return [{ ...adapter, kinds: Object.fromEntries(kinds) }];
}

const isByScope = (value: unknown): boolean =>
  isFields(value) && isTextList(value.project) && isTextList(value.personal);

function findFlaw(adapter: unknown, taken: readonly Adapter[]): string | undefined {
  if (!isFields(adapter) || !isText(adapter.id) || !isAsciiSlug(adapter.id) || !isText(adapter.label)) {
    return 'it needs a "label", and an "id" of lower-case letters, digits and hyphens';
  }
  const { id, markers, kinds, aliases = [], dialectFolders = [], gates = [], homeOverrides = [] } = adapter;
  if (!isTextList(aliases) || !isTextList(dialectFolders) || !Array.isArray(gates) || !Array.isArray(homeOverrides)) {
    return `"aliases", "dialectFolders", "gates" and "homeOverrides" of "${id}" must be lists`;
  }
  const names = [...taken, ...HOST_GROUPS].flatMap((other) => [other.id, ...(other.aliases ?? [])]);
  const clash = [id, ...aliases].find((name) => names.includes(name));
  if (clash) return `the name "${clash}" is taken`;
  if (!isByScope(markers) || !isFields(kinds)) return `"${id}" needs "kinds", and "markers" for project and personal`;
  const [broken] = Object.entries(kinds).find(([kind, support]) => !isSupport(kind, support)) ?? [];
  return broken && `"kinds.${broken}" of "${id}" must be a kind with "locations", "emit" and "rejections"`;
}

const isSupport = (kind: string, support: unknown): boolean =>
  KINDS.some((known) => known === kind) &&
  isFields(support) &&
  isByScope(support.locations) &&
  [support.emit, support.rejections].every((member) => typeof member === "function");

const isEmission = (value: Emission): boolean => Array.isArray(value.outputs) && Array.isArray(value.losses);

const areRejections = (all: Rejection[]): boolean =>
  all.every(({ path, reason }) => Array.isArray(path) && isText(reason));

function guarded(support: KindSupport<Kind>, failure: string, warn: Warn): KindSupport<Kind> {
  let hasWarned = false;
  function attempt<Value>(call: () => Value, instead: (cause: string) => Value, isSound = (_: Value) => true): Value {
    try {
      const value = call();
      if (isSound(value)) return value;
      throw new Error("it returned a value of the wrong shape");
    } catch (error) {
      const cause = `${failure}: ${messageOf(error)}`;
      if (!hasWarned) warn(cause);
      hasWarned = true;
      return instead(cause);
    }
  }
  const { read, recognises, schemaFields, vocabulary } = support;
  const lenient = (isKnown?: (name: string) => boolean) =>
    isKnown &&
    ((name: string) =>
      attempt(
        () => isKnown(name),
        () => true,
      ));
  const unread = (cause: string): never => {
    throw new DotpackError("unreadable", cause, { hint: "Mend the plugin." });
  };
  return {
    ...support,
    vocabulary: vocabulary && {
      ...vocabulary,
      isTool: lenient(vocabulary.isTool),
      isModel: lenient(vocabulary.isModel),
    },
    emit: (resource, target) => attempt(() => support.emit(resource, target), unsupported, isEmission),
    // As "format", so that no file is taken to be in the dialect of an adapter that cannot judge it.
    rejections: (file) =>
      attempt(
        () => support.rejections(file),
        (reason) => [{ cause: "format", path: [], reason }],
        areRejections,
      ),
    read: read && ((unit) => attempt(() => read(unit), unread, isFields)),
    recognises:
      recognises &&
      ((file) =>
        attempt(
          () => recognises(file),
          () => false,
        )),
    schemaFields:
      schemaFields &&
      ((unit) =>
        attempt(
          () => schemaFields(unit),
          () => unit.fields,
          isFields,
        )),
  };
}
