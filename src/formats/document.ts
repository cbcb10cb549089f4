import type { FieldPath, Fields } from "../model/fields.js";
import { LIMITS } from "../model/limits.js";
import { pasteDamageAt } from "./paste-damage.js";
import { BOM, type TextEdit } from "./text.js";

export type Format = "markdown" | "toml" | "json";

export type FaultCode =
  | "bom"
  | "bare-cr"
  | "late-frontmatter"
  | "unclosed-frontmatter"
  /** A plain YAML value that holds `: `. */
  | "unquoted-colon"
  /** Any other YAML that can still be read as its author meant. */
  | "loose-yaml"
  /** Text that YAML takes for a list, a number or a boolean. */
  | "not-text"
  | "duplicate-key"
  /** A plain YAML value that ends early at ` #`. */
  | "comment-cut"
  /** Comments or trailing commas in JSON. */
  | "loose-json"
  /** The file cannot be read at all. */
  | "broken";

export interface Fault {
  code: FaultCode;
  message: string;
  hint: string;
  offset: number;
  path?: FieldPath;
  /** Edits that keep the author's meaning. */
  fix?: TextEdit[];
}

export interface Span {
  /** Where the key starts. For an item of a list, where its value does. */
  key: number;
  /** The value. */
  start: number;
  end: number;
}

/** A file as it is, with everything that could be read from it. */
export interface Document {
  format: Format;
  text: string;
  /** What a strict parser makes of the file, or of its frontmatter. */
  status: "ok" | "none" | "late" | "unclosed" | "invalid";
  /** False when not even a lenient reading is safe. `faults` then says why. */
  readable: boolean;
  /** The fields as their author meant them. */
  fields: Fields;
  /** The fields as a strict parser reads them, when it can. */
  strictFields?: Fields;
  /** What follows the frontmatter. Empty in other formats. */
  body: string;
  bodyOffset: number;
  faults: Fault[];
  locate(path: FieldPath): Span | undefined;
}

export const hasFault = (document: Document, ...codes: FaultCode[]): boolean =>
  document.faults.some(({ code }) => codes.includes(code));

/** Where to point for a field: at the field itself, else at the nearest parent that exists. */
export function findOffset(document: Document, path: FieldPath): number {
  return path.length === 0 ? 0 : (document.locate(path)?.key ?? findOffset(document, path.slice(0, -1)));
}

export function bomFaults(text: string): Fault[] {
  if (!text.startsWith(BOM)) return [];
  const fix = [{ start: 0, end: 1, text: "" }];
  const hint = "Save it as UTF-8 without a BOM.";
  return [{ code: "bom", message: "The file starts with a byte-order mark.", hint, offset: 0, fix }];
}

export function unreadable(format: Format, text: string, fault: Fault): Document {
  const status = fault.code === "unclosed-frontmatter" ? "unclosed" : "invalid";
  const nothing = { fields: {}, body: "", bodyOffset: text.length, locate: () => undefined };
  return {
    format,
    text,
    status,
    readable: false,
    faults: [{ ...fault, hint: pasteDamageAt(text, fault.offset) ?? fault.hint }],
    ...nothing,
  };
}

export const tooDeep = (): RangeError => new RangeError(`values are nested deeper than the limit of ${LIMITS.nesting}`);

/** Also stops at a YAML alias that contains itself. */
export function assertShallow(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= LIMITS.nesting) throw tooDeep();
  for (const child of Object.values(value)) assertShallow(child, depth + 1);
}
