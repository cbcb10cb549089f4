import { setField } from "../formats/read-document.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import { isAsciiSlug } from "../model/name.js";
import { isUsableName, withEdits } from "./repair.js";
import { isSelfNamed, type SourceDocument } from "./source-document.js";

/** The resource under another name. Only the copy changes. */
export function renamed(found: SourceDocument, name: string): SourceDocument {
  if (!isSelfNamed(found.kind)) return { ...found, placeName: name };
  return found.document.readable ? withEdits(found, [setField(found.document, "name", name)]) : found;
}

export function assertUsableName(kind: Kind, name: string): void {
  // A command's or a rule's name keeps its subfolders.
  const segments = kind === "command" || kind === "rule" ? name.split("/") : [name];
  if (isSelfNamed(kind) ? isUsableName(kind, name) : segments.every(isAsciiSlug)) return;
  throw new DotpackError("usage", `"${name}" is not safe as the name of a ${kind}.`, {
    hint: "Use lower-case letters, digits and hyphens, at most 64.",
  });
}
