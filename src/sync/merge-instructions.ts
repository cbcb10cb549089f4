import { splitParagraphs } from "../formats/markdown.js";
import type { Rule } from "../model/resource.js";
import { metadataComment, SCOPE_END } from "./instructions.js";

/** The paragraphs of `text` that `known` lacks, each under its heading. Copies that drifted thus add only the difference. */
export function whatIsNew(text: string, known: string): string {
  const seen = new Set(splitParagraphs(known).map(({ key }) => key));
  const paragraphs = splitParagraphs(text);
  if (!paragraphs.some(({ key }) => seen.has(key))) return text.trim();
  const fresh: string[] = [];
  let written: string | undefined;
  for (const { text, heading } of paragraphs.filter(({ key }) => !seen.has(key))) {
    if (heading && heading !== written && !text.startsWith(heading)) fresh.push(heading);
    fresh.push(text);
    written = heading;
  }
  return fresh.join("\n\n");
}

/** A rule as a section, which `sync` renders back to a rule of the same name. */
export function sectionFor({ name, description, activation, globs, ext, content }: Rule): string {
  const metadata = { name, description: description || undefined, globs: activation === "glob" ? globs : [], ext };
  return [metadataComment("scope", metadata), content.trim(), SCOPE_END].join("\n");
}
