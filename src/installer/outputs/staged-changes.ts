import { type Dirent, lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { readIfPresent } from "../../formats/own-file.js";
import { decodeText } from "../../formats/text.js";
import { DotpackError, messageOf, systemCodeOf } from "../../model/error.js";
import { contentHash } from "../../model/hash.js";
import { memoise } from "../../model/memoise.js";
import { isInside } from "../../model/paths.js";
import { type InstallRoot, locate } from "../../session/install-root.js";
import { folderOf } from "../../sources/file-tree.js";
import type { FileChange } from "../apply/journal.js";
import type { LockedOutput } from "../lock/locked-output.js";
import { type Lock, listAllLocked } from "../lock/lockfile.js";
import { Backups } from "./backups.js";
import { ConfigFile } from "./config-file.js";
import { indexEntries } from "./entry-identity.js";
import { formOfFile } from "./forms.js";
import { addressOf, BlockFile, type SharedFile } from "./shared-file.js";

/** One change to one file, with its final bytes. */
export interface Write extends FileChange {
  /** An output's path. */
  path: string;
}

const MOST_LINKS = 40;

/** The hash of a link or folder that stands where a file is wanted. It equals that of no content. */
const NOT_A_FILE = "not a file";

export interface StagingOptions {
  lock?: Lock;
  /** Pretends that the disk is empty. */
  isBlank?: boolean;
  /** The hosts' folders and files. No link below one of them is followed out of them all. */
  locations?: readonly string[];
}

/** The disk as it would be after the writes made so far. It changes nothing itself. */
export class StagedChanges {
  private readonly changes = new Map<string, Write>();

  private readonly realPlaces = new Map<string, string>();

  private readonly places = new Map<string, string>();
  private readonly droppedLinks = new Set<string>();
  private readonly escapes = new Map<string, boolean>();
  private readonly checkedFolders = new Set<string>();
  private readonly sharedFiles = new Map<string, SharedFile>();
  /** The path of each shared file whose edits are not yet among the changes, by its place. */
  private readonly unrendered = new Map<string, string>();
  readonly formOf = memoise((bytes: Uint8Array, path: string) => formOfFile(path, bytes));
  private readonly decode = memoise((bytes: Uint8Array) => Buffer.from(bytes).toString());
  private readonly recordedForms = memoise(() => {
    const outputs = this.options.lock ? listAllLocked(this.options.lock) : [];
    return new Map(outputs.flatMap((one) => (one.form && !one.block ? [[one.path, one]] : [])));
  });
  private readonly recordedEntries = memoise(() => indexEntries(this.options.lock?.resources ?? {}));
  /** What was there, and empty, before dotpack wrote into it. */
  readonly kept: Set<string>;
  readonly backups: Backups;
  /** The first name seen of each file that has several, by its inode. */
  private readonly hardLinks = new Map<string, string>();
  private readonly modes = new Map<string, Pick<Write, "mode" | "modeLimit">>();

  constructor(
    readonly installRoot: InstallRoot,
    private readonly options: StagingOptions = {},
  ) {
    this.kept = new Set(options.lock?.kept);
    this.backups = new Backups(installRoot, (path, followLink) => {
      const place = this.placeOf(path, followLink);
      const stats = this.stat(place);
      if (stats?.isSymbolicLink()) return { bytes: Buffer.from(this.real(place)), isLink: true };
      return { bytes: this.readDisk(place), executable: ((stats?.mode ?? 0) & 0o100) !== 0 };
    });
  }

  get isBlank(): boolean {
    return this.options.isBlank === true;
  }

  canPlace(path: string): boolean {
    return !path.startsWith("$") || locate(this.installRoot, path) !== undefined;
  }

  /** Links among the folders are always followed: how users arrange them is theirs. */
  placeOf(path: string, followLink = false): string {
    const place = this.places.get(path) ?? this.findPlace(path);
    this.places.set(path, place);
    return followLink ? this.real(place) : place;
  }

  private findPlace(path: string): string {
    const [, folder, name] = /^(.+)\/([^/\\]*[^/\\.])$/.exec(path) ?? [];
    if (folder && name && this.canPlace(path)) return joinChild(this.placeOf(folder, true), name);
    const place = locate(this.installRoot, path);
    if (place === undefined) {
      const variable = path.split("/")[0]?.slice(1);
      const hint = `Set ${variable} as it was for the install.`;
      throw new DotpackError("conflict", `${path} cannot be found, because ${variable} is not set.`, { hint });
    }
    return joinChild(this.real(dirname(place)), basename(place));
  }

  read(path: string, followLink = false): Uint8Array | undefined {
    const place = this.placeOf(path, followLink);
    this.render(place);
    const change = this.changes.get(place);
    return change ? change.bytes : this.readDisk(place);
  }

  /** The text of a file or of what it links to. A file that is not UTF-8 is an error. */
  text(path: string): string | undefined {
    const bytes = this.read(path, true);
    return bytes && decodeText(bytes, path);
  }

  /** For text that is only looked at. A `~/` path is read in any scope, since a user's settings hold in each. */
  lenientText(path: string): string | undefined {
    const { scope, context } = this.installRoot;
    const isOutside = path.startsWith("~/") && scope !== "personal";
    const bytes = isOutside
      ? context.home && this.readDisk(this.real(join(context.home, path.slice(2))))
      : this.read(path, true);
    return bytes ? this.decode(bytes) : undefined;
  }

  /** The file that holds an entry or a block. It may be a link, which is followed and stays. */
  shared({ path, key }: LockedOutput): SharedFile {
    const place = this.placeOf(path, true);
    const recorded = (entry: LockedOutput) => this.recordedEntries().get(`${entry.path} ${addressOf(entry)}`);
    const open = (text = "") =>
      key ? new ConfigFile(path, text, this.kept, recorded) : new BlockFile(path, text, this.options.lock);
    const file = this.sharedFiles.get(place) ?? open(this.text(path));
    this.sharedFiles.set(place, file);
    return file;
  }

  /** Sets an entry or a block. An undefined value removes it. */
  edit(locked: LockedOutput, value: unknown): void {
    const place = this.placeOf(locked.path, true);
    if (this.readDisk(place)?.length === 0) this.kept.add(locked.path);
    this.shared(locked).set(locked, value);
    this.unrendered.set(place, locked.path);
  }

  /** A shared file that dotpack created goes with its last entry or block. */
  private render(place: string): void {
    const path = this.unrendered.get(place);
    if (path === undefined) return;
    const text = this.sharedFiles.get(place)?.render() ?? "";
    const stays = () => this.keptPlaces().has(place) || (this.stat(place)?.nlink ?? 1) > 1;
    if (text === "" && !stays()) this.delete(path, true);
    else this.write(path, Buffer.from(text), undefined, true);
  }

  private keptPlaces(): Set<string> {
    return new Set([...this.kept].flatMap((path) => (this.canPlace(path) ? this.placeOf(path, true) : [])));
  }

  hashOf(path: string): string | undefined {
    const bytes = this.read(path);
    const place = this.placeOf(path);
    if (!bytes) return !this.changes.has(place) && this.stat(place) ? NOT_A_FILE : undefined;
    return contentHash(bytes);
  }

  /** The lock's record of a whole file that a formatter has gone over since. */
  findReformatted(path: string): LockedOutput | undefined {
    const recorded = this.recordedForms().get(path);
    const bytes = recorded && !this.changes.has(this.placeOf(path)) ? this.read(path) : undefined;
    return bytes && contentHash(bytes) !== recorded?.hash && this.formOf(bytes, path) === recorded?.form
      ? recorded
      : undefined;
  }

  isExecutable(path: string): boolean {
    const place = this.placeOf(path);
    return this.changes.get(place)?.executable ?? ((this.stat(place)?.mode ?? 0) & 0o100) !== 0;
  }

  exists(path: string): boolean {
    return this.stat(this.placeOf(path)) !== undefined;
  }

  isFolder(path: string): boolean {
    return this.stat(this.placeOf(path))?.isDirectory() === true;
  }

  /**
   * What no overwriting can get past: a link out of the hosts' folders, a folder where a file is wanted, or a file
   * where a folder is. The files at the places in `leaving` are about to be deleted.
   */
  obstacleTo(path: string, followLink = false, leaving: ReadonlySet<string> = new Set()): string | undefined {
    const place = this.placeOf(path, followLink);
    if (this.leavesHostFolders(followLink ? path : folderOf(path))) return `a link leads it out to ${place}`;
    if (this.stat(place)?.isDirectory()) return holdsOnly(place, leaving) ? undefined : `${place} is a folder`;
    let folder = dirname(place);
    while (!this.stat(folder) && dirname(folder) !== folder) folder = dirname(folder);
    return this.stat(folder)?.isDirectory() === false && !leaving.has(folder) ? `${folder} is not a folder` : undefined;
  }

  /** A link at or above a host's folder is the user's arrangement. One below it must stay among those folders. */
  leavesHostFolders(path: string): boolean {
    const { locations = [] } = this.options;
    if (!this.escapes.has(path)) {
      const isBelow = locations.some((location) => path.startsWith(`${location}/`)) && !locations.includes(path);
      const real = isBelow ? this.placeOf(path, true) : undefined;
      const holdsIt = (location: string) =>
        this.canPlace(location) && isInside(this.placeOf(location, true), real ?? "");
      const isLink = real !== undefined && real !== this.placeOf(path);
      this.escapes.set(path, isLink ? !locations.some(holdsIt) : isBelow && this.leavesHostFolders(folderOf(path)));
    }
    return this.escapes.get(path) === true;
  }

  /** Deletes a link to a folder, so that what is written below its path no longer goes through it. */
  dropLink(path: string): void {
    const place = this.placeOf(path);
    this.delete(path);
    this.droppedLinks.add(place);

    for (const cache of [this.places, this.realPlaces, this.escapes]) cache.clear();
  }

  write(path: string, bytes: Uint8Array, executable?: boolean, followLink = false): void {
    const place = this.placeOf(path, followLink);
    this.noteEmptyFolder(folderOf(path));
    this.stage({ path, place, bytes, executable, isCopy: !followLink });
  }

  /** For a file that is written: the mode if it is new, and the most that its mode may allow. */
  setMode(path: string, followLink: boolean, mode: Pick<Write, "mode" | "modeLimit">): void {
    const place = this.placeOf(path, followLink);
    this.modes.set(place, { ...this.modes.get(place), ...mode });
  }

  /** What is on the disk, for the journal's last look. */
  expectedAt(place: string): Uint8Array | null {
    return this.readDisk(place) ?? null;
  }

  delete(path: string, followLink = false): void {
    this.stage({ path, place: this.placeOf(path, followLink), bytes: undefined });
  }

  private stage(write: Write): void {
    this.changes.set(write.place, write);
    this.sharedFiles.delete(write.place);
    this.unrendered.delete(write.place);
  }

  /** Only what differs from the disk. */
  writes(): Write[] {
    for (const place of this.unrendered.keys()) this.render(place);
    const differing = [...this.changes.values()].filter(({ place, bytes, executable }) => {
      const stats = this.stat(place);
      if (!bytes || !stats) return Boolean(bytes) !== Boolean(stats) || this.droppedLinks.has(place);
      const before = this.readDisk(place);
      const isModeKept = executable === undefined || executable === ((stats.mode & 0o100) !== 0);
      return !before || Buffer.compare(before, bytes) !== 0 || !isModeKept;
    });
    return differing.map((write) => ({
      ...write,
      ...this.modes.get(write.place),
      expected: this.expectedAt(write.place),
    }));
  }

  /** The folders that the deletions may leave empty, deepest first. */
  foldersToPrune(): string[] {
    const keptPlaces = this.keptPlaces();
    const inUse = new Set<string>();
    for (const { place, bytes } of this.changes.values()) {
      for (let folder = dirname(place); bytes && !inUse.has(folder); folder = dirname(folder)) inUse.add(folder);
    }
    const folders = new Set<string>();
    for (const { path, bytes } of this.changes.values()) {
      for (let folder = folderOf(path); !bytes && folder !== "" && folder !== "~"; folder = folderOf(folder)) {
        const place = this.placeOf(folder);
        const stays = keptPlaces.has(place) || inUse.has(place) || this.leavesHostFolders(folder);
        if (stays || folders.has(place) || this.stat(place)?.isDirectory() === false) break;
        if (this.stat(place)) folders.add(place);
      }
    }
    return [...folders].sort((a, b) => b.length - a.length);
  }

  private noteEmptyFolder(folder: string): void {
    if (folder === "" || folder === "~" || this.checkedFolders.has(folder)) return;
    this.checkedFolders.add(folder);
    const place = this.placeOf(folder, true);
    if (!this.stat(place)) this.noteEmptyFolder(folderOf(folder));
    else if (this.stat(place)?.isDirectory() && readdirSync(place).length === 0) this.kept.add(folder);
  }

  private readonly readDisk = memoise((place: string) =>
    this.stat(place)?.isFile() ? readIfPresent(place) : undefined,
  );

  private stat(place: string): Stats | undefined {
    return this.droppedLinks.has(place) ? undefined : this.statDisk(place);
  }

  private readonly statDisk = memoise((place: string): Stats | undefined => {
    const parent = dirname(place);
    return !this.options.isBlank && (parent === place || this.stat(parent)?.isDirectory()) ? lstat(place) : undefined;
  });

  /** Like `realpath`, for places that need not exist yet. Hard links to one file have one answer too. */
  real(place: string, linksFollowed = 0): string {
    const known = this.realPlaces.get(place);
    if (known !== undefined) return known;
    if (linksFollowed > MOST_LINKS) {
      throw new DotpackError("unsafe", `${place} is a link that loops.`, { hint: "Remove or mend the link." });
    }
    const parent = dirname(place);
    let real = parent === place ? place : joinChild(this.real(parent, linksFollowed), basename(place));
    const stats = this.stat(real);
    if (stats?.isSymbolicLink()) real = this.real(resolve(dirname(real), readlinkSync(real)), linksFollowed + 1);
    else if (stats?.isFile() && stats.nlink > 1) {
      const { dev, ino } = lstatSync(real, { bigint: true });
      real = this.hardLinks.get(`${dev} ${ino}`) ?? real;
      this.hardLinks.set(`${dev} ${ino}`, real);
    }
    this.realPlaces.set(place, real);
    return real;
  }
}

/** `join` without its normalising, which a large install would repeat many thousands of times. */
const joinChild = (folder: string, name: string): string => (folder.endsWith(sep) ? folder : folder + sep) + name;

function holdsOnly(folder: string, files: ReadonlySet<string>): boolean {
  const children = files.size > 0 ? readdirSync(folder, { withFileTypes: true }) : [];
  const goes = (child: Dirent, place = join(folder, child.name)) =>
    child.isDirectory() ? holdsOnly(place, files) : files.has(place);
  return children.length > 0 && children.every((child) => goes(child));
}

function lstat(place: string): Stats | undefined {
  try {
    return lstatSync(place, { throwIfNoEntry: false });
  } catch (error) {
    const hint = systemCodeOf(error) === "ENAMETOOLONG" ? "Use a shorter name." : "Check its permissions.";
    throw new DotpackError("unreadable", `Cannot look at ${place}: ${messageOf(error)}`, { hint, cause: error });
  }
}
