import { DotpackError } from "../../model/error.js";
import type { Fields } from "../../model/fields.js";
import type { Kind } from "../../model/kind.js";
import type { Observation } from "./observe.js";
import { maskedFields } from "./values.js";

const COLUMNS = ["kind", "source", "path", "hash", "dialect", "fields"] as const;

/** A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe comes first. */
const toCell = (text: string): string =>
  `"${/^[\t\r\n]|^\s*[=+\-@＝＋－＠]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;

/** One row for each example, as JSON Lines or as CSV, by the file's ending. */
export class Export {
  rows = 0;
  private readonly isCsv: boolean;
  private readonly chunks: Buffer[] = [];
  private pending = "";

  constructor(readonly file: string) {
    if (!/\.(jsonl|csv)$/i.test(file)) {
      throw new DotpackError("usage", `The ending of ${file} names no format to export.`, {
        hint: "End it in .jsonl or .csv.",
      });
    }
    this.isCsv = /\.csv$/i.test(file);
    if (this.isCsv) this.pending = `${COLUMNS.join(",")}\r\n`;
  }

  /** Without `fields`, the example comes from the evidence. */
  add(kind: Kind, example: Observation, fields = recordedFields(example)): void {
    const { source, path, sha256: hash, dialect } = example;
    const row = { kind, source, path, hash, dialect, fields: maskedFields(fields) };
    const cells = () => COLUMNS.map((key) => toCell(key === "fields" ? JSON.stringify(row.fields) : row[key]));
    this.pending += this.isCsv ? `${cells().join(",")}\r\n` : `${JSON.stringify(row)}\n`;
    if (++this.rows % 1000 > 0) return;
    this.chunks.push(Buffer.from(this.pending));
    this.pending = "";
  }

  bytes = (): Buffer => Buffer.concat([...this.chunks, Buffer.from(this.pending)]);
}

/** The evidence keeps short values only. The others are null. */
const recordedFields = ({ fields }: Observation): Fields =>
  Object.fromEntries(
    fields.map(({ name, type, shape, values }) => {
      if (!values || type === "list") return [name, values ?? null];
      return [name, shape === "comma list" ? values.join(", ") : values[0]];
    }),
  );
