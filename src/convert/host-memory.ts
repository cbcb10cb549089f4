import { basename } from "node:path";
import { relocate } from "../adapters/index.js";
import { findBlocks, withoutBlocks } from "../formats/blocks.js";
import { findSyncSource } from "../formats/sync-marker.js";
import { withLf, withoutBom } from "../formats/text.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/translation.js";
import { checkImports, inlineProjectImports, textAt } from "../installer/resolve/project-imports.js";
import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { urnOf } from "../model/kind.js";
import { slugify } from "../model/name.js";
import type { Memory } from "../model/resource.js";
import { folderOf, under } from "../sources/file-tree.js";
import { filesNamed } from "../sources/project-files.js";
import { targetFor } from "../translator/emit.js";

/** The folder that a memory applies to. A host's own dot-folder stands for the root. */
export const appliesTo = ({ source }: Memory): string => (/^[.~$]/.test(source.path) ? "" : folderOf(source.path));

/** The memory files that a host reads, nested ones too. A rendered file stands for its AGENTS.md, and a private one is left out. */
export function memoryFilesRead(staged: StagedChanges, host: Adapter): string[] {
  const { installRoot } = staged;
  const support = host.kinds.memory;
  const target = targetFor(host, toDestination(staged));
  const readIn = (folder: string) =>
    (support?.memory?.filesRead({ ...target, read: (path) => target.read(under(folder, path)) }) ?? []).map((path) =>
      under(folder, path),
    );
  const names = (support?.locations.project ?? []).filter((path) => !path.includes("/"));
  const folders =
    installRoot.scope === "personal" ? [""] : unique(["", ...filesNamed(installRoot.root, names).map(folderOf)]);
  const files = folders.flatMap((folder) =>
    readIn(folder).map((path) => {
      const source = findSyncSource(target.read(path) ?? "");
      return source ? under(folder, source) : relocate(host, path, installRoot.context.env);
    }),
  );
  const byPlace = new Map(files.toReversed().map((path) => [staged.placeOf(path, true), path]));
  return unique(files).filter((path) => byPlace.get(staged.placeOf(path, true)) === path && !path.includes(".local."));
}

/** One resource for what the user wrote in each file, and one for each installed block. */
export function readHostMemory(staged: StagedChanges, host: Adapter): Memory[] {
  const { scope, root } = staged.installRoot;
  const files = memoryFilesRead(staged, host);
  const ownName = scope === "personal" ? "personal" : slugify(basename(root)) || "project";
  return files.flatMap((path, index) => {
    const whole = withLf(withoutBom(textAt(staged, path) ?? ""));
    // A file that is imported and read is a resource of its own, and not inlined as well.
    const isOwnResource = (line: string) =>
      files.includes(under(folderOf(path), line.trim().replace(/^@(\.\/)?/, ""))) && line.startsWith("@");
    const handWritten = withoutBlocks(whole, path)
      .split("\n")
      .map((line) => (isOwnResource(line) ? "" : line))
      .join("\n");
    if (scope !== "personal") checkImports(staged, path, handWritten);
    const name = index === 0 ? ownName : slugify(`${ownName} ${path.replace(/\.md$/, "")}`);
    const pieces = [
      { name, text: handWritten },
      ...findBlocks(whole, path).map(({ id, text }) => ({ name: slugify(id.replace(/^memory:/, "")), text })),
    ];
    return pieces
      .filter(({ text }) => text.trim())
      .map(({ name, text }): Memory => {
        const imported = inlineProjectImports(staged, path, text).inlined;
        const bundled = imported.map((file) => ({
          path: file,
          bytes: Buffer.from(textAt(staged, file) ?? ""),
          executable: false,
        }));
        const identity = {
          urn: urnOf("memory", name),
          kind: "memory",
          name,
          scope,
          source: { path, dialect: host.id },
        } as const;
        return { ...identity, description: "", content: text, ext: {}, stakes: {}, original: text, files: bundled };
      });
  });
}
