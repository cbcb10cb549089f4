import type { Adapter } from "../model/adapter.js";
import type { Context } from "../model/context.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { messageOf } from "../model/error.js";
import { isFields, isText } from "../model/fields.js";
import { KINDS } from "../model/kind.js";
import { availableAdapters } from "../session/available.js";
import { inTime, type LoadedPlugin, type PluginOptions, pluginWarning } from "../session/plugin-loader.js";
import { NOTICES } from "./notices.js";
import { CATEGORIES, type Finding, type Subject, type ValidationRule } from "./rule.js";
import { BUILT_IN_RULES } from "./rules/index.js";

/** What a plugin's file exports by default, or what the function that it exports returns. */
export interface Plugin {
  /** The version of this interface. */
  version?: 1;
  rules?: readonly ValidationRule[];
  adapters?: readonly Adapter[];
}

export interface RuleSet {
  rules: ValidationRule[];
  adapters: readonly Adapter[];
  /** Warnings about plugins. More are added if a plugin fails while it is used. */
  diagnostics: Diagnostic[];
}

/** The built-in rules and hosts, and those of the plugins that may run here. */
export async function loadRuleSet(context: Context, options: PluginOptions): Promise<RuleSet> {
  const { adapters, plugins, diagnostics } = await availableAdapters(context, options);
  const rules = [...BUILT_IN_RULES];
  for (const plugin of plugins) {
    for (const rule of plugin.rules) {
      const flaw = findFlaw(rule, [...rules, ...NOTICES]);
      if (flaw) diagnostics.push(pluginWarning(plugin.file, `A rule is left out: ${flaw}.`));
      else rules.push(guarded(rule as ValidationRule, plugin, diagnostics));
    }
  }
  return { rules, adapters, diagnostics };
}

const isOneOf = (choices: readonly string[], value: unknown): boolean => isText(value) && choices.includes(value);

const isSeverity = (value: unknown): boolean => value === undefined || isOneOf(["error", "warning", "info"], value);

function findFlaw(rule: unknown, taken: readonly { id: string }[]): string | undefined {
  if (!isFields(rule) || !isText(rule.id) || !/^[a-z][a-z0-9/-]*$/.test(rule.id)) {
    return 'it needs an "id" of lower-case letters, digits, - and /';
  }
  const { id, check, summary, category, severity, kinds = [], explains = [], yieldsTo = [] } = rule;
  if (taken.some((other) => other.id === id)) return `the id "${id}" is taken`;
  if (typeof check !== "function" || !isText(summary)) return `"${id}" needs a "summary" and a "check" function`;
  if (!isOneOf(CATEGORIES, category)) return `the "category" of "${id}" must be ${CATEGORIES.join(", ")}`;
  if (!isSeverity(severity)) return `the "severity" of "${id}" must be error, warning or info`;
  if (!Array.isArray(explains) || !Array.isArray(yieldsTo)) return `"explains" and "yieldsTo" of "${id}" must be lists`;
  const hasKinds = Array.isArray(kinds) && kinds.every((kind) => isOneOf(KINDS, kind));
  return hasKinds ? undefined : `the "kinds" of "${id}" must be a list of ${KINDS.join(", ")}`;
}

/** A rule that fails is reported once and then left out. */
function guarded(rule: ValidationRule, { file }: LoadedPlugin, diagnostics: Diagnostic[]): ValidationRule {
  let isBroken = false;
  const check = async (subject: Subject) => {
    try {
      const findings = isBroken ? [] : await inTime(Promise.resolve(rule.check(subject)));
      if (Array.isArray(findings) && findings.every((one) => isFinding(one, subject))) return findings;
      throw new Error("check must return a list of findings, each with a message, and with any edits inside the text");
    } catch (error) {
      isBroken = true;
      diagnostics.push(pluginWarning(file, `The rule "${rule.id}" failed on ${subject.file}: ${messageOf(error)}`));
      return [];
    }
  };
  return { ...rule, check };
}

/** A plugin's fix is text edits only. */
function isFinding(value: unknown, { document }: Subject): value is Finding {
  if (!isFields(value)) return false;
  const { message, hint = "", path = [], alsoAt = [], offset = 0, severity, fix = [] } = value;
  const isOffset = (at: unknown): at is number =>
    Number.isInteger(at) && Number(at) >= 0 && Number(at) <= document.text.length;
  const isEdit = (edit: unknown) =>
    isFields(edit) && isOffset(edit.start) && isOffset(edit.end) && edit.start <= edit.end && isText(edit.text);
  const hasPlace = Array.isArray(path) && Array.isArray(alsoAt) && isOffset(offset);
  return isText(message) && isText(hint) && hasPlace && isSeverity(severity) && Array.isArray(fix) && fix.every(isEdit);
}
