import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../formats/text.js";
import { KINDS, type Kind } from "../../model/kind.js";
import { findSchemaFile, schemaPathIn } from "../../schema/find-schema.js";
import { PACKAGE_ROOT } from "../../schema/package-root.js";
import { findProjectRoot } from "../../sources/project-root.js";

export interface Adr {
  number: number;
  /** Empty when the file lacks its heading. */
  title: string;
  /** Such as `accepted`, `proposed` or `superseded by 14`. Empty when the file gives none. */
  status: string;
  /** From the folder that holds `adr/`. Absolute for a shipped one that is seen from a project. */
  path: string;
  text: string;
}

/** The project, where it has schemas or decisions about them, else dotpack itself. Many projects have an adr/ about other things. */
export function findAdrRoot(cwd: string): string {
  const isAboutSchemas = (root: string) =>
    existsSync(join(root, "schema/evidence")) ||
    listOwnSchemas(root).length > 0 ||
    readAdrs(root).some(({ text }) => /^Evidence:/m.test(text));
  return [cwd, findProjectRoot(cwd)].find(isAboutSchemas) ?? PACKAGE_ROOT;
}

export const listOwnSchemas = (root: string): Kind[] =>
  KINDS.filter((kind) => findSchemaFile(kind, root).file === schemaPathIn(root, kind));

function adrFilesIn(root: string): string[] {
  const names = existsSync(join(root, "adr", ".")) ? readdirSync(join(root, "adr")) : [];
  return names.filter((name) => /^\d+-.*\.md$/.test(name)).sort();
}

export const readAdrs = (root: string): Adr[] =>
  adrFilesIn(root).map((name) => {
    const file = join(root, "adr", name);
    const text = decodeText(readFileSync(file), file);
    return {
      number: Number.parseInt(name, 10),
      title: /^\uFEFF?# (?:\d+\. )?(.*)/.exec(text)?.[1]?.trim() ?? "",
      status: /^Status: *(.*)/m.exec(text)?.[1]?.trim() ?? "",
      path: `adr/${name}`,
      text,
    };
  });

/** A superseded or rejected record describes the past, so its counts are no longer checked. */
export const isInForce = ({ status }: Adr): boolean => !/^(superseded|rejected)/i.test(status);

/** A project's decisions add to the shipped ones, and replace those of the same number. */
export function adrsSeenFrom(root: string): Adr[] {
  const own = readAdrs(root);
  const shipped = readAdrs(PACKAGE_ROOT)
    .filter(({ number }) => !own.some((adr) => adr.number === number))
    .map((adr) => ({ ...adr, path: join(PACKAGE_ROOT, adr.path) }));
  return [...shipped, ...own].sort((a, b) => a.number - b.number);
}
