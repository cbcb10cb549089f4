import type { Adapter, Target } from "../model/adapter.js";
import { type Loss, loss } from "../model/loss.js";

/** A memory file that one host needs may make another stop reading the one that it fell back on. */
export function hiddenMemory(adapter: Adapter, before: Target, after: Target): Loss[] {
  const filesRead = (now: Target) => adapter.kinds.memory?.memory?.filesRead(now) ?? [];
  const read = filesRead(after);
  const hidden = filesRead(before).filter((file) => !read.includes(file));
  const message = `${adapter.label} stops reading ${hidden.join(", ")} once ${read.join(", ")} exists, which another host needs.`;
  return hidden.length > 0 ? [loss("behaviour", "memory", message)] : [];
}
