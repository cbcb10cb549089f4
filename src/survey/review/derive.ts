import { type Adapter, supportOf } from "../../model/adapter.js";
import type { Decision, KindSchema, SchemaField } from "../../schema/schema-file.js";
import { type Counts, type FieldCount, type Floor, fieldIn } from "../count/counts.js";

export interface Ruling {
  decision: Decision;
  basis: "every-example" | "above-floor" | "below-floor" | "adapter-layer" | "override";
}

export interface FieldDecision extends FieldCount, Ruling {
  /** Only one owner uses it. */
  concentrated: boolean;
  /** The hosts that act on it, according to their adapters. */
  hosts: string[];
}

/** All that a decision rests on. What a runtime says has no part in it. */
export interface Grounds {
  counts: Counts;
  reviewed: KindSchema;
  floor: Floor;
}

export function derive(grounds: Grounds, adapters: readonly Adapter[]): FieldDecision[] {
  const hostsReading = (name: string) =>
    adapters.filter((adapter) => supportOf(adapter, grounds.reviewed.kind)?.vocabulary?.reads?.includes(name));
  return grounds.counts.fields.map((field) => ({
    ...field,
    ...decide(field.name, grounds, field),
    concentrated: field.owners === 1,
    hosts: hostsReading(field.name).map(({ id }) => id),
  }));
}

export function decide(name: string, grounds: Grounds, field = fieldIn(grounds.counts, name)): Ruling {
  const override = listedIn(grounds.reviewed, name)?.override;
  return override ? { decision: override.decision, basis: "override" } : decideByRules(name, grounds, field);
}

export function decideByRules(name: string, grounds: Grounds, field = fieldIn(grounds.counts, name)): Ruling {
  const { counts, reviewed, floor } = grounds;
  if (listAdapterFields(reviewed).includes(name)) return { decision: "excluded", basis: "adapter-layer" };
  // Byte-identical copies count once, towards the floor of owners too.
  if (!field || field.distinct < floor.examples || Math.min(field.owners, field.distinct) < floor.owners) {
    return { decision: "excluded", basis: "below-floor" };
  }
  if (field.count === counts.total) return { decision: "required", basis: "every-example" };
  return { decision: "optional", basis: "above-floor" };
}

export const listedFields = ({ fields, excluded }: KindSchema): SchemaField[] => [...fields, ...excluded];

export const listedIn = (schema: KindSchema, name: string): SchemaField | undefined =>
  listedFields(schema).find((field) => field.name === name);

/** What the schema file says today. */
export function reviewedDecision({ fields }: KindSchema, name: string): Decision {
  const field = fields.find((one) => one.name === name);
  return field ? (field.required ? "required" : "optional") : "excluded";
}

export const listAdapterFields = ({ excluded }: KindSchema): string[] =>
  excluded.filter(({ reason }) => reason === "adapter-layer").map(({ name }) => name);
