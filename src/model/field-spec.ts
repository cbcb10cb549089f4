import { type Fields, isTrue, lookUp, typeOf, type ValueType } from "./fields.js";
import type { Kind } from "./kind.js";
import type { Grade } from "./loss.js";

/** What an entry of `schema/<kind>.yaml` tells the translator about a field. */
export interface FieldSpec {
  name: string;
  type?: ValueType | ValueType[];
  items?: ValueType | ValueType[];
  aliases?: string[];
  /** By host, its own key for the field. */
  hosts?: Record<string, string>;
  when_lost?: Grade;
  if_ignored?: string;
  default?: unknown;
}

/** The entries of each kind's schema. */
export type FieldSpecs = (kind: Kind) => readonly FieldSpec[];

export const NO_SPECS: FieldSpecs = () => [];

export const specOf = <Spec extends FieldSpec>(specs: readonly Spec[], name: string): Spec | undefined =>
  specs.find((spec) => spec.name === name);

/** The host's key for each field that the schema says it has, by the field's name. */
export const keysOnHost = (specs: readonly FieldSpec[], host: string): Record<string, string> =>
  Object.fromEntries(
    specs.flatMap(({ name, hosts }) => {
      const key = lookUp(hosts, host);
      return key ? [[name, key]] : [];
    }),
  );

export function hasTypeOf({ type, items }: FieldSpec, value: unknown): boolean {
  const isAmong = (types: FieldSpec["type"], one: unknown) => !types || [types].flat().includes(typeOf(one));
  return isAmong(type, value) && (!Array.isArray(value) || value.every((item) => isAmong(items, item)));
}

/** Whether a value asks for nothing that a host would not do anyway. */
export const isDefault = (spec: FieldSpec | undefined, value: unknown): boolean =>
  value === undefined ||
  value === null ||
  (spec?.default !== undefined &&
    (spec.default === true ? isTrue(value) : String(value).trim() === String(spec.default)));

/** The same fields in the same order, under other keys. A key that is there already is never replaced. */
export function withKeys<Values extends Fields>(fields: Values, keys: Readonly<Record<string, string>>): Values {
  const renamed = (key: string, to = lookUp(keys, key) ?? key) => (Object.hasOwn(fields, to) ? key : to);
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [renamed(key), value])) as Values;
}
