import { findOffset } from "../formats/document.js";
import { positionAt } from "../formats/text.js";
import type { Diagnostic, Severity } from "../model/diagnostic.js";
import { dotted, type FieldPath } from "../model/fields.js";
import type { SourceDocument } from "../package/source-document.js";
import type { SchemaCheck } from "./schema-check.js";

export interface Remark {
  message: string;
  hint: string;
  path?: FieldPath;
  /** Defaults to where the field is. */
  offset?: number;
}

export function diagnosticAt(found: SourceDocument, rule: string, severity: Severity, remark: Remark): Diagnostic {
  const { message, hint, path = [], offset = findOffset(found.document, path) } = remark;
  const where = { file: found.file, ...positionAt(found.document.text, offset), path: dotted(path) };
  return { rule, severity, ...where, message, hint };
}

const RULE_OF_VIOLATION = { missing: "required-field", "wrong-type": "field-type", "empty-body": "empty-body" };

/** What stops a resource from being installed. An unreadable file gets one diagnostic and no more. */
export function schemaDiagnostics(found: SourceDocument, checkSchema: SchemaCheck): Diagnostic[] {
  if (!found.document.readable) {
    return found.document.faults.map((fault) => diagnosticAt(found, "unreadable", "error", fault));
  }
  return checkSchema(found).map((violation) =>
    diagnosticAt(found, RULE_OF_VIOLATION[violation.type], "error", violation),
  );
}
