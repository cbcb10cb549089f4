import { posix } from "node:path";
import { hookEntries } from "../formats/config-entries.js";
import { type FieldPath, isText, valueAt } from "../model/fields.js";
import { mentionedPaths } from "../package/script-paths.js";
import { entriesUnder, entryAt, fileNameOf, folderOf, under } from "../sources/file-tree.js";
import type { Subject } from "./rule.js";

/** A file that a hook or server names in its command. */
export interface RunScript {
  /** In the tree. */
  file: string;
  path: FieldPath;
  /** Below a plugin-root variable, so the package must have it. */
  isBundled: boolean;
  /** The command's first word, so no interpreter runs it. */
  isProgram: boolean;
}

type Runner = Pick<Subject, "kind" | "document" | "at" | "fields" | "folder" | "path" | "tree">;

/** Only a path below a plugin-root variable is surely the package's to bring. */
export function missingScripts(runner: Runner): RunScript[] {
  const { tree, path, kind } = runner;
  // The package's root is above the tree when the user named the file, or its folder, alone.
  if (folderOf(path) === "" && kind === "hook" && tree.lead.at(-1) === "hooks") return [];
  return runScripts(runner)
    .filter(({ file, isBundled }) => isBundled && /\.\w+$/.test(fileNameOf(file)))
    .filter(({ file }) => !entryAt(tree, file) && entriesUnder(tree, file).length === 0);
}

export function runScripts({ kind, document, at, fields, folder }: Runner): RunScript[] {
  const entries = kind === "hook" ? hookEntries(document) : [{ at, value: fields }];
  return entries.flatMap((entry) =>
    ["command", "bash", "args"].flatMap((key) => {
      const line = [valueAt(entry.value, [key])].flat().filter(isText).join(" ").trim();
      const [program] = key === "args" ? [] : mentionedPaths(line.split(/\s/, 1)[0] ?? "");
      return mentionedPaths(line).flatMap(({ path, isBundled }) => {
        const own = posix.normalize(path).replace(/\/$/, "");
        if (/^\.\.?(\/|$)/.test(own)) return [];
        return { isBundled, isProgram: path === program?.path, file: under(folder, own), path: [...entry.at, key] };
      });
    }),
  );
}
