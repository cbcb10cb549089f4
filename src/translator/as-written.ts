import { isUtf8 } from "node:buffer";
import { findBlocks } from "../formats/blocks.js";
import { formatOf } from "../formats/read-document.js";
import { sameMarkdown, sameMeaning } from "../formats/same-meaning.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import type { FileOutput, Output } from "../model/output.js";
import { bodyKeyOf } from "../package/source-document.js";
import type { Destination, HostTranslation } from "./emit.js";

/** The key of a TOML output's prompt. A skill or rule that becomes one is a command. */
export const promptKeyOf = (kind: Kind, path: string): string | undefined =>
  bodyKeyOf({ kind: kind === "agent" ? kind : "command", document: { format: formatOf(path) } });

/** Nothing records a converted file, so one that a formatter has been over since is known by what it says. */
export function keepAsWritten(kind: Kind, own: HostTranslation, { read }: Destination): HostTranslation {
  const asWritten = (output: FileOutput): Output => {
    const now = isUtf8(output.bytes) ? read(output.path) : undefined;
    const wanted = now === undefined ? "" : Buffer.from(output.bytes).toString();
    const isSame = now !== undefined && sameMeaning(output.path, now, wanted, promptKeyOf(kind, output.path));
    return isSame ? { ...output, bytes: Buffer.from(now) } : output;
  };
  const isThere = (output: Output) =>
    output.type === "block" &&
    findBlocks(read(output.path) ?? "", output.path).some(
      ({ id, text }) => id === output.id && sameMarkdown(text, output.text),
    );
  try {
    if (own.outputs.length > 0 && own.outputs.every(isThere))
      return { ...own, refusal: { cause: "present", message: "It has this text already." } };
    return { ...own, outputs: own.outputs.map((output) => (output.type === "file" ? asWritten(output) : output)) };
  } catch (error) {
    if (!(error instanceof DotpackError)) throw error;
    return { ...own, refusal: { cause: "taken", message: [error.message, error.hint].filter(Boolean).join(" ") } };
  }
}
