// What the lock and the record have in common.
import { z } from "zod/v3";
import { KINDS } from "../../model/kind.js";

export const names = z.array(z.string());

export const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "Expected a full commit id");

export const digest = z.string().regex(/^([0-9a-f]{16}|[0-9a-f]{64})$/, "Expected a digest");

export const kind = z.enum(KINDS);

export const INPUTS = {
  originalName: z.string().optional(),
  hash: digest.optional(),
  patch: z
    .object({
      path: z.string().regex(/^(\.dotpack\/)?patches\/[^/\\]+\.patch$/, "Expected a file in patches/"),
      hash: digest,
    })
    .optional(),
  plugins: names.optional(),
  settings: digest.optional(),
  needs: names.optional(),
  consents: z.object({ lossy: names.optional(), exec: z.string().optional() }).optional(),
};
