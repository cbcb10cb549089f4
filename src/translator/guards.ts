import type { Hook, HookHandler } from "../model/resource.js";
import { PLUGIN_ROOT } from "../package/script-paths.js";
import { splitAlternatives } from "./hook-matcher.js";
import { readScript, showsVeto } from "./hook-protocol.js";
import { coveredTools, NEUTRAL_SERVER_TOOLS, type ServerToolNames, toServerPatterns } from "./hook-servers.js";

/** Loosely, since a guard whose event is misspelt was meant as one all the same. */
export const precedesTool = (event: string): boolean => /^(pre|before)_?to|^PermissionRequest$/i.test(event);

/** The handlers that can veto a call to a tool of the server with this key, among them those that cannot run. */
export const guardsOf = (hook: Hook, key: string): HookHandler[] =>
  [...hook.handlers, ...(hook.broken ?? [])].filter(
    (handler) => precedesTool(handler.event) && guards(handler, hook, key),
  );

function guards(handler: HookHandler, hook: Hook, key: string): boolean {
  const parts = splitAlternatives(handler.matcher ?? ".*");
  const isSpecific = (part: string) => !/^(mcp__)?\.[*+]/.test(part);
  if (parts.some((part) => isSpecific(part) && coveredTools(part, key) !== undefined)) return true;
  const open = parts.filter((part) => !isSpecific(part));
  // A hook on every tool is most often a log, or is about the shell and files. Its script tells.
  const { text, isWhole } = readScript(handler, hook);
  if (open.length === 0 || (isWhole && !showsVeto(text) && !handler.ext.failClosed)) return false;
  if (
    open.some(
      (part) => part.startsWith("mcp") && (coveredTools(part, key) !== undefined || !/.__./.test(part.slice(5))),
    )
  )
    return true;
  const isAboutOthers = /tool_?name|\b(command|file_path)\b/i.test(text) && !/mcp/i.test(text) && !text.includes(key);
  // A script that the package lacks, or a hook that must not fail, is taken for a guard unread.
  const isTold = isWhole || text.includes(PLUGIN_ROOT) || Boolean(handler.ext.failClosed);
  return isTold && !isAboutOthers && open.some((part) => !part.startsWith("mcp"));
}

/** A name of a server's tool that the script compares with, and that the host spells otherwise. */
export function findStaleToolName(handler: HookHandler, hook: Hook, names = NEUTRAL_SERVER_TOOLS as ServerToolNames) {
  const code = readScript(handler, hook).text.replace(/^\s*(#|\/\/|\*).*/gm, "");
  if (!/tool_?name/i.test(code)) return undefined;
  return code.match(/\bmcp_[\w-]*/g)?.find((name) => {
    const neutral = name.replace(/^mcp_([^_]+)_/, "mcp__$1__");
    // With one underscore it may as well be a variable of the script.
    const isKnown = hook.servers?.some(({ key }) => coveredTools(neutral, key) !== undefined);
    if (!name.startsWith("mcp__") && !isKnown) return false;
    const spellings = neutral === "mcp__" ? [names.prefix || "-"] : toServerPatterns(neutral, names, hook.servers);
    return !spellings.every((one) =>
      new RegExp(`(^|\\W)${one.replace(/\W/g, "\\$&")}${one.endsWith("_") ? "(?!_)" : ""}`).test(code),
    );
  });
}
