import { blockText, editBlocks, findBlocks } from "../../formats/blocks.js";
import { contentHash } from "../../model/hash.js";
import type { LockedOutput } from "../lock/locked-output.js";

/** A file of the user's that holds entries or blocks of ours. It is parsed once, however many of them change. */
export interface SharedFile {
  read(locked: LockedOutput): { value: unknown; hash: string } | undefined;
  /** An undefined value removes it. */
  set(locked: LockedOutput, value: unknown): void;
  render(): string;
}

/** Tells an entry or a block from the others in its file. */
export const addressOf = ({ key, item, block }: LockedOutput): string => JSON.stringify([key, item, block]);

/** A Markdown file with marked blocks. */
export class BlockFile implements SharedFile {
  private readonly blocks: Map<string, string | undefined>;
  private readonly edits = new Map<string, string | undefined>();

  constructor(
    private readonly path: string,
    private readonly text: string,
  ) {
    this.blocks = new Map(findBlocks(text, path).map((block) => [block.id, block.text]));
  }

  read({ block = "" }: LockedOutput) {
    const value = this.blocks.get(block);
    return value === undefined ? undefined : { value, hash: contentHash(value) };
  }

  set({ block = "" }: LockedOutput, value: string | undefined): void {
    this.edits.set(block, value);
    this.blocks.set(block, value && blockText(block, value));
  }

  render(): string {
    return editBlocks(this.text, this.path, this.edits);
  }
}
