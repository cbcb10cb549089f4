import type { SourceFile } from "../../model/adapter.js";
import { isFields } from "../../model/fields.js";
import { GIT_ROOT } from "../../package/script-paths.js";
import { hookSupport } from "../../translator/hook.js";
import { sameEvents } from "../../translator/hook-table.js";
import { when } from "../../translator/rejections.js";
import { at, label, toolNames } from "./names.js";

const hasHooksKey = ({ document }: SourceFile): boolean => isFields(document.fields.hooks);

export const hooks = hookSupport({
  label,
  file: at("hooks.json"),
  scripts: at("dotpack"),
  layout: "named",
  events: {
    ...sameEvents("PreToolUse", "PostToolUse", "Stop"),
    PreModelRequest: "PreInvocation",
    PostModelRequest: "PostInvocation",
  },
  tools: toolNames,
  timeoutUnit: "seconds",
  projectRoot: GIT_ROOT,
  conventions: ["decision", "toolCall"],
  // Its decision is "deny", and the usual "block" lets the call through.
  blocksOn: { PreToolUse: ["toolCall"] },
  recognises: (file) => !hasHooksKey(file),
  rejects: [when("layout", "it reads events only under a name of their own", hasHooksKey)],
});
