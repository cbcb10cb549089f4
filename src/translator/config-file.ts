import { parseByPath } from "../formats/read-document.js";

import type { Target } from "../model/adapter.js";
import { type Loss, loss } from "../model/loss.js";
import type { Check } from "./rejections.js";

/** dotpack can edit a config that its host refuses, such as JSON with comments. The user must hear of that. */
export function unloadableConfig(label: string, path: string, target: Target, checks: Check): Loss[] {
  const [rejection] = target.read(path) ? checks({ path, document: target.parsed(path, parseByPath) }) : [];
  const message = `${label} does not load ${path} for now, because ${rejection?.reason}. Mend that file.`;
  return rejection ? [loss("behaviour", "config", message)] : [];
}
