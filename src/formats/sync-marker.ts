import { DotpackError } from "../model/error.js";
import { contentHash } from "../model/hash.js";
import { readFrontmatter } from "./frontmatter.js";
import { positionAt, withLf, withoutBom } from "./text.js";

/** The file that every target of `sync` is rendered from. */
export const SYNC_SOURCE = "AGENTS.md";

const MARKER_VERSION = 1;
const MARKER = /^<!-- dotpack:sync v(\d+) ([0-9a-f]{16})\b[^\n]*-->[ \t]*(?:\n|$)/;

export const renderHash = (text: string): string => contentHash(text.trimEnd()).slice(0, 16);

/** Puts the marker after any frontmatter. Its hash is that of the file without it. */
export function withSyncMarker(render: string): string {
  const { readable, bodyOffset } = readFrontmatter(render);
  // What only looks like frontmatter is a horizontal rule.
  const at = readable ? bodyOffset : 0;
  const marker = `<!-- dotpack:sync v${MARKER_VERSION} ${renderHash(render)} Rendered from ${SYNC_SOURCE}: edit that, then run dotpack sync. -->\n`;
  return render.slice(0, at) + marker + render.slice(at);
}

export interface Marked {
  /** The file without its marker, with LF line ends. */
  text: string;
  /** It differs from what `sync` last wrote. */
  isEdited: boolean;
  /** The `renderHash` of what `sync` last wrote. */
  hash: string;
}

function markerStart(text: string): number | undefined {
  if (!text.includes("<!-- dotpack:sync")) return undefined;
  if (text.startsWith("<!-- dotpack:sync")) return 0;
  const { bodyOffset, body } = readFrontmatter(text);
  const at = bodyOffset + body.length - body.trimStart().length;
  return text.startsWith("<!-- dotpack:sync", at) ? at : undefined;
}

/** Undefined for a file that `sync` does not manage. A marker counts only at the start of the body. */
export function readSyncMarker(written: string, file: string): Marked | undefined {
  const whole = withLf(withoutBom(written));
  const at = markerStart(whole);
  if (at === undefined) return undefined;
  const [marker, version, hash = ""] = MARKER.exec(whole.slice(at, at + 500)) ?? [];
  if (!marker || Number(version) > MARKER_VERSION) {
    const fault = marker ? "was written by a newer dotpack" : "is malformed";
    throw new DotpackError("unreadable", `${file}:${positionAt(whole, at).line}: this dotpack:sync marker ${fault}.`, {
      hint: marker ? "Upgrade dotpack." : `Delete the line, then run dotpack sync --adopt ${file}.`,
    });
  }
  const text = whole.slice(0, at) + whole.slice(at + marker.length);
  return { text, isEdited: renderHash(text) !== hash, hash };
}

export const findSyncSource = (text: string): string | undefined =>
  markerStart(text) === undefined ? undefined : SYNC_SOURCE;
