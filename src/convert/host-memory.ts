import { basename } from "node:path";
import { findBlocks, withoutBlocks } from "../formats/blocks.js";
import { findSyncSource } from "../formats/sync-marker.js";
import { withLf, withoutBom } from "../formats/text.js";
import type { StagedChanges } from "../installer/outputs/staged-changes.js";
import { toDestination } from "../installer/plan/plan-requests.js";
import { findInProject } from "../installer/resolve/project-files.js";
import { checkImports, inlineProjectImports } from "../installer/resolve/project-imports.js";
import { type Adapter, relocate } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { urnOf } from "../model/kind.js";
import { slugify } from "../model/name.js";
import type { Memory } from "../model/resource.js";
import { isPrivateFile } from "../package/source-document.js";
import type { Session } from "../session/session.js";
import { folderOf, under } from "../sources/file-tree.js";

import { targetFor } from "../translator/emit.js";

/** The memory files that a host reads, nested ones too. A rendered file stands for its AGENTS.md, and a private one is left out. */
export function memoryFilesRead(session: Session, staged: StagedChanges, host: Adapter): string[] {
  const support = host.kinds.memory;
  const destination = toDestination(staged);
  const target = targetFor(host, destination);
  const readIn = (folder: string) => {
    const within = targetFor(host, { ...destination, read: (path) => destination.read(under(folder, path)) });
    const present = support?.locations[within.scope].filter((path) => within.read(path) !== undefined) ?? [];
    return (support?.memory?.filesRead(within) ?? present).map((path) => under(folder, path));
  };
  const names = (support?.locations.project ?? []).filter((path) => !path.includes("/"));
  const folders = session.scope === "personal" ? [""] : unique(["", ...findInProject(session, names).map(folderOf)]);
  const files = folders.flatMap((folder) =>
    readIn(folder).map((path) => {
      const source = findSyncSource(target.read(path) ?? "");
      return source ? under(folder, source) : relocate(host, path, session.context.env);
    }),
  );
  const byPlace = new Map(files.toReversed().map((path) => [staged.placeOf(path, true), path]));
  return unique(files).filter((path) => byPlace.get(staged.placeOf(path, true)) === path && !isPrivateFile(path));
}

/** One resource for what the user wrote in each file, and one for each installed block. */
export function readHostMemory(staged: StagedChanges, host: Adapter, files: readonly string[]): Memory[] {
  const { scope, root } = staged.installRoot;

  const ownName = scope === "personal" ? "personal" : slugify(basename(root)) || "project";
  return files.flatMap((path, index) => {
    const whole = withLf(withoutBom(staged.text(path) ?? ""));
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
          bytes: Buffer.from(staged.text(file) ?? ""),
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
