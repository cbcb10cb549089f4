import { markdownLines } from "./markdown.js";

/** The lines, from 1, that open or close a merge conflict. In a code fence they may be an illustration. */
export function findConflictLines(text: string): { line: number; isCode: boolean }[] {
  if (!text.includes("<<<<<<<") && !text.includes(">>>>>>>")) return [];
  return markdownLines(text).flatMap(({ text: line, isCode }, index) =>
    /^(<{7}( |$)|>{7} \S)/.test(line) ? { line: index + 1, isCode } : [],
  );
}
