import type { BundledFile } from "../model/resource.js";

/** What a resource refers to in its package. */
export interface References {
  /** By their paths in the source. */
  files: BundledFile[];
}
