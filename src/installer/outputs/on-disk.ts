import { z } from "zod/v3";
import { blockText, findBlocks, putBlock, removeBlock } from "../../formats/blocks.js";
import { withSecretsHidden } from "../../formats/secrets.js";
import { decodeText } from "../../formats/text.js";
import { dotted } from "../../model/fields.js";
import { contentHash } from "../../model/hash.js";
import type { Output } from "../../model/output.js";
import { computeItemId, dropEntry, type EntryAddress, entryHash, putEntry, readEntry } from "./config-file.js";
import type { StagedChanges } from "./staged-changes.js";

export const lockedOutputShape = z
  .object({
    path: z.string().min(1),
    executable: z.literal(true).optional(),
    /** For an entry of a config file. */
    key: z.array(z.string()).min(1).optional(),
    /** For an entry that is one item of the list at `key`. */
    item: z.string().optional(),
    /** For a block of a Markdown file. */
    block: z.string().optional(),
    hash: z.string().regex(/^[0-9a-f]{64}$/),
  })
  .strict();

/** The lock's record of one output: where it is and the hash of what was written. */
export type LockedOutput = z.output<typeof lockedOutputShape>;

export function lockOutput(output: Output): LockedOutput {
  const { path } = output;
  switch (output.type) {
    case "file":
      return { path, ...(output.executable && { executable: true }), hash: contentHash(output.bytes) };
    case "entry":
      return {
        path,
        key: output.key,
        ...(output.item && { item: computeItemId(output.value) }),
        hash: entryHash(output.value),
      };
    case "block":
      return { path, block: output.id, hash: contentHash(blockText(output.id, output.text)) };
  }
}

const isEntry = (locked: LockedOutput): locked is LockedOutput & EntryAddress => locked.key !== undefined;

const toAddress = (staged: StagedChanges, locked: EntryAddress): EntryAddress => ({
  ...locked,
  isRecorded: (item) => staged.recordsItem(locked.path, item),
});

/** False for an entry or a block, whose file belongs to the user. */
export const isWholeFile = (locked: LockedOutput): boolean => !isEntry(locked) && locked.block === undefined;

/** Equal for two parts that are the same thing on disk, even through a link. */
export const identify = (staged: StagedChanges, locked: LockedOutput): string =>
  isWholeFile(locked)
    ? staged.placeOf(locked.path)
    : `${staged.placeOf(locked.path, true)}\0${JSON.stringify([locked.key, locked.item, locked.block])}`;

const texts = new WeakMap<Uint8Array, string>();

/** A file that the user shares may be a link, which is followed and stays. */
function sharedText(staged: StagedChanges, path: string): string {
  const bytes = staged.read(path, true);
  if (bytes && !texts.has(bytes)) texts.set(bytes, decodeText(bytes, path));
  return (bytes && texts.get(bytes)) ?? "";
}

function writeShared(staged: StagedChanges, path: string, text: string): void {
  const bytes = Buffer.from(text);
  texts.set(bytes, text);
  staged.write(path, bytes, undefined, true);
}

const blockIn = (staged: StagedChanges, { path, block }: LockedOutput): string | undefined =>
  findBlocks(sharedText(staged, path), path).find(({ id }) => id === block)?.text;

/** The hash of what is there now, or undefined when nothing is. */
export function currentHash(staged: StagedChanges, locked: LockedOutput): string | undefined {
  if (isWholeFile(locked)) return staged.hashOf(locked.path);
  if (isEntry(locked)) return readEntry(sharedText(staged, locked.path), toAddress(staged, locked))?.hash;
  const text = blockIn(staged, locked);
  return text === undefined ? undefined : contentHash(text);
}

const shownEntry = (value: unknown): string => `${JSON.stringify(withSecretsHidden(value), null, 2)}\n`;

/** What is there now, as text, for showing a difference. */
export function currentText(staged: StagedChanges, locked: LockedOutput): string | undefined {
  if (isEntry(locked)) {
    const entry = readEntry(sharedText(staged, locked.path), toAddress(staged, locked));
    return entry && shownEntry(entry.value);
  }
  if (!isWholeFile(locked)) return blockIn(staged, locked)?.concat("\n");
  const bytes = staged.read(locked.path);
  return bytes && Buffer.from(bytes).toString();
}

export function wantedText(output: Output): string {
  if (output.type === "file") return Buffer.from(output.bytes).toString();
  return output.type === "entry" ? shownEntry(output.value) : `${blockText(output.id, output.text)}\n`;
}

export function putOutput(staged: StagedChanges, output: Output): void {
  const { path } = output;
  if (output.type === "file") {
    staged.write(path, output.bytes, output.executable);
    return;
  }
  if (staged.read(path, true)?.length === 0) staged.kept.add(path);
  const text = sharedText(staged, path);
  const edited =
    output.type === "block"
      ? putBlock(text, path, output.id, output.text)
      : putEntry(text, toAddress(staged, lockOutput(output) as EntryAddress), output.value, staged.kept);
  writeShared(staged, path, edited);
}

/** A shared file that dotpack created goes with its last part. */
export function dropOutput(staged: StagedChanges, locked: LockedOutput): void {
  const { path, block = "" } = locked;
  if (isWholeFile(locked)) {
    staged.delete(path);
    return;
  }
  if (currentHash(staged, locked) === undefined) return;
  const text = sharedText(staged, path);
  const edited = isEntry(locked)
    ? dropEntry(text, toAddress(staged, locked), staged.kept)
    : removeBlock(text, path, block);
  const isKept = [...staged.kept].some(
    (kept) => staged.canPlace(kept) && staged.placeOf(kept, true) === staged.placeOf(path, true),
  );
  if (edited === "" && !isKept) staged.delete(path, true);
  else writeShared(staged, path, edited);
}

/** How to name a part to the user. */
export function describeOutput({ path, key, block }: LockedOutput): string {
  if (key) return `${dotted(key)} in ${path}`;
  return block === undefined ? path : `The block ${block} in ${path}`;
}
