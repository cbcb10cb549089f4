import { posix } from "node:path";
import type { BundledFile, Hook, McpServer } from "../model/resource.js";
import { PLUGIN_ROOT } from "./script-paths.js";

/** What may stand before a path that is run as a program: the start of a command, and the path's own folders. */
const AS_PROGRAM = /(?:^|[;&|(`{]|\b(?:exec|then|do|else|env|if)\s|\w=\S*\s)\s*(?:\$\([^()]*\)|[^\s;&|(`=])*$/;

const isRunIn = (text: string, path: string): boolean =>
  text
    .split(path)
    .slice(0, -1)
    .some((before) => AS_PROGRAM.test(before.slice(before.lastIndexOf("\n") + 1).slice(-200)));

/** The bundled files of a hook or server so that they run, and what was done to each. */
export function repairScripts(resource: Hook | McpServer): { files: BundledFile[]; repairs: string[] } {
  const lines = resource.kind === "hook" ? resource.handlers.map(({ command }) => command) : [resource.command];
  const texts = resource.files.map(({ bytes }) => Buffer.from(bytes).toString("latin1"));
  const isShell = (index: number) =>
    /\.(ba|z)?sh$/.test(resource.files[index]?.path ?? "") || /^[^\n]{0,3}#!.*sh\b/.test(texts[index] ?? "");
  const shellCode = texts.filter((_, index) => isShell(index)).join("\n");
  const repairs: string[] = [];
  const files = resource.files.map((file, index) => {
    const text = texts[index] ?? "";
    const hasShebang = /^(\xef\xbb\xbf)?#!/.test(text);
    const isProgram =
      isRunIn(lines.join("\n"), `${PLUGIN_ROOT}/${file.path}`) ||
      isRunIn(lines.join("\n"), `${PLUGIN_ROOT}"/${file.path}`) ||
      (hasShebang && isRunIn(shellCode, `/${posix.basename(file.path)}`));
    // The kernel reads the first line, and a shell every line, with the carriage return as part of it.
    const needsLf = isShell(index) || (hasShebang && (isProgram || file.executable));
    const mended = needsLf && !text.includes("\0") ? text.replace(/^\xef\xbb\xbf|\r(?=\n)/g, "") : text;
    if (mended !== text) repairs.push(`Gave ${file.path} LF line ends and no byte-order mark, so that it runs.`);
    if (isProgram && !file.executable) repairs.push(`Made ${file.path} executable.`);
    const bytes = mended === text ? file.bytes : Buffer.from(mended, "latin1");
    return { ...file, bytes, executable: file.executable || isProgram };
  });
  return { files, repairs };
}
