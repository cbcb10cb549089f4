export interface MarkdownLine {
  /** Without its line end. */
  text: string;
  start: number;
}

export function splitLines(text: string): MarkdownLine[] {
  let start = 0;
  return text.split("\n").map((line) => {
    const one = { text: line.endsWith("\r") ? line.slice(0, -1) : line, start };
    start += line.length + 1;
    return one;
  });
}

/** The backticks or tildes with which this line opens a code fence. */
export const fenceMarksOf = (line: string): string | undefined =>
  /^[ \t]*(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 1000))?.[1];

export const closesFence = (line: string, marks: string): boolean =>
  line.trim().startsWith(marks) && /^(`+|~+)$/.test(line.trim());

/**
 * Returns a function that, given the index of a line that opens a code fence, gives that of the line that closes it.
 * A fence that never closes is taken for plain text, so that it cannot hide the rest of a file.
 */
export function fenceCloser(lines: readonly MarkdownLine[]): (index: number) => number | undefined {
  const neverClosed = new Set<string>();
  return (index) => {
    const marks = fenceMarksOf(lines[index]?.text ?? "");
    if (!marks || neverClosed.has(marks)) return undefined;
    for (let at = index + 1; at < lines.length; at++) {
      if (closesFence(lines[at]?.text ?? "", marks)) return at;
    }
    neverClosed.add(marks);
    return undefined;
  };
}

/** The lines that are not in a code fence. */
export function proseLines(text: string): MarkdownLine[] {
  const lines = splitLines(text);
  const closerOf = fenceCloser(lines);
  const prose: MarkdownLine[] = [];
  for (let index = 0; index < lines.length; index++) {
    const closer = closerOf(index);
    if (closer === undefined) prose.push(lines[index] as MarkdownLine);
    else index = closer;
  }
  return prose;
}

export interface Paragraph {
  text: string;
  /** The last heading at or before it. */
  heading: string | undefined;
  /** Equal for two paragraphs that say the same under the same heading. A file's title is none. */
  key: string;
}

/** Runs of lines between blank ones. A code fence is never split. */
export function splitParagraphs(markdown: string): Paragraph[] {
  const lines = splitLines(markdown);
  const closerOf = fenceCloser(lines);
  const paragraphs: Paragraph[] = [];
  let heading: string | undefined;
  for (let first = 0; first < lines.length; first++) {
    let end = first;
    while (lines[end]?.text.trim()) end = (closerOf(end) ?? end) + 1;
    const text = lines
      .slice(first, end)
      .map((line) => line.text)
      .join("\n");
    const isTitle = paragraphs.length === 0 && text.startsWith("# ");
    heading = isTitle ? undefined : (/^#{1,6} (?!.*\.md\b).*/.exec(text)?.[0] ?? heading);
    if (text) paragraphs.push({ text, heading, key: `${heading} ${text}`.replace(/\s+/g, " ").trim() });
    first = end;
  }
  return paragraphs;
}
