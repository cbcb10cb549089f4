import { z } from "zod/v3";
import { dotted } from "../../model/fields.js";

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
export type LockedOutput = z.output<typeof lockedOutputShape> & {
  /** A digest that stays the same when a formatter goes over it. The lock stores each once, by the start of its hash. */
  form?: string;
};

/** False for an entry or a block, whose file belongs to the user. */
export const isWholeFile = (locked: LockedOutput): boolean => locked.key === undefined && locked.block === undefined;

/** How to name a part to the user. */
export function describeOutput({ path, key, block }: LockedOutput): string {
  if (key) return `${dotted(key)} in ${path}`;
  return block === undefined ? path : `The block ${block} in ${path}`;
}
