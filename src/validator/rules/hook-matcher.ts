import { hookEntries } from "../../formats/config-entries.js";
import { isFields, textOf } from "../../model/fields.js";
import { isToolEvent } from "../../translator/hook-matcher.js";
import { hookOn } from "../example-files.js";
import { findNearMiss } from "../near-miss.js";
import type { Finding, Subject, ValidationRule } from "../rule.js";

export const hookMatcher: ValidationRule = {
  id: "hook-matcher",
  category: "advice",
  kinds: ["hook"],
  summary: "A hook's matcher is no regular expression, or names a tool that its host does not have.",
  explanation:
    "The hook then never runs. Each host has its own tool names, so a matcher copied from another seldom fits.",
  examples: {
    valid: [
      hookOn("PreToolUse", {}, "Write|Edit|mcp__db__.*"),
      hookOn("PreToolUse", {}, "Bash|exec_command"),
      hookOn("SessionStart", {}, "startup"),
    ],
    invalid: [hookOn("PreToolUse", {}, "Write|Edti"), hookOn("PreToolUse", {}, "(Write")],
  },
  check: (subject) =>
    hookEntries(subject.document).flatMap(({ at, event, value, group }): Finding[] => {
      const matcher = textOf(group?.matcher ?? (isFields(value) ? value.matcher : undefined));
      if (!matcher || matcher === "*") return [];
      const path = [...(group ? at.slice(0, -2) : at), "matcher"];
      if (!compiles(matcher)) {
        const message = `The matcher "${matcher}" is not a regular expression.`;
        return [{ message, hint: 'Write it as in "Write|Edit".', path }];
      }
      // Only a matcher of plain names can be checked, and on other events it matches something else than a tool.
      const isOnTools = isToolEvent(event) || /Tool$/.test(event);
      const names = isOnTools && /^[\w|]+$/.test(matcher) ? matcher.split("|") : [];
      const unknown = names.filter((one) => isUnknown(one, subject));
      const tools = subject.vocabulary.tools ?? [];
      // Beside a name that works, one that is no slip is there for another host.
      const name = unknown.find((one) => unknown.length === names.length || findNearMiss(one, tools));
      if (!name) return [];
      const guess = findNearMiss(name, tools);
      const hint = guess ? `Did you mean "${guess}"?` : `Its tools include ${tools.slice(0, 5).join(", ")}.`;
      return [{ message: `${subject.adapter?.label} has no tool called "${name}".`, hint, path }];
    }),
};

/** The pattern is compiled and never run, since a file's own pattern could take very long. */
function compiles(pattern: string): boolean {
  try {
    return new RegExp(pattern) instanceof RegExp;
  } catch {
    return false;
  }
}

/** Some hosts match any part of a name. Of others, not every tool is known. */
function isUnknown(name: string, { vocabulary: { tools = [], isTool }, adapter }: Subject): boolean {
  const hasWholeList =
    adapter?.kinds.agent?.vocabulary?.tools !== undefined && !adapter.kinds.agent.vocabulary.isTool?.("?");
  return hasWholeList && !name.startsWith("mcp_") && !isTool?.(name) && !tools.some((tool) => tool.includes(name));
}
