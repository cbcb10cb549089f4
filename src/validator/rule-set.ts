import { z } from "zod/v3";
import type { Adapter } from "../model/adapter.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { messageOf } from "../model/error.js";
import { KINDS } from "../model/kind.js";
import { option } from "../session/options.js";

import { describeFlaw } from "../session/plugin-adapter.js";
import { inTime, type LoadedPlugin, pluginWarning } from "../session/plugin-loader.js";
import type { Session } from "../session/session.js";
import { NOTICES } from "./notices.js";
import { CATEGORIES, type Subject, type ValidationRule } from "./rule.js";
import { BUILT_IN_RULES } from "./rules/index.js";

/** What a plugin that exports a function is called with. */
export type PluginKit = typeof import("../session/plugin-kit.js");

/** What a plugin's file exports by default, or what the function that it exports returns. */
export interface Plugin {
  /** The version of this interface. */
  version?: 1;
  rules?: readonly ValidationRule[];
  adapters?: readonly Adapter[];
}

const severity = z.enum(["error", "warning", "info"]).optional();
const texts = z.array(z.string()).optional();

const ruleShape = z.object({
  id: z.string().regex(/^[a-z][a-z0-9/-]*$/, "Expected lower-case letters, digits, - and /"),
  summary: z.string(),
  category: z.enum(CATEGORIES),
  severity,
  kinds: z.array(z.enum(KINDS)).optional(),
  explains: texts,
  yieldsTo: texts,
  check: z.function(),
});

/** A plugin's fix is text edits only. */
function findingsShape({ document }: Subject): z.ZodTypeAny {
  const offset = z.number().int().min(0).max(document.text.length);
  const edit = z.object({ start: offset, end: offset, text: z.string() }).refine(({ start, end }) => start <= end);
  const path = z.array(z.unknown());
  const optional = z.object({ hint: z.string(), path, alsoAt: path, offset, severity, fix: z.array(edit) }).partial();
  return z.array(optional.extend({ message: z.string() }));
}

/** The built-in rules, and those of the plugins that may run here. */
export function loadRules({ plugins, diagnostics }: Session): ValidationRule[] {
  const rules = [...BUILT_IN_RULES];
  for (const plugin of plugins) {
    for (const rule of plugin.rules as ValidationRule[]) {
      const isTaken = () => [...rules, ...NOTICES].some(({ id }) => id === rule.id);
      const flaw = describeFlaw(ruleShape, rule) ?? (isTaken() && `the id "${rule.id}" is taken`);
      if (flaw) diagnostics.push(pluginWarning(plugin.file, `A rule is left out: ${flaw}.`));
      else rules.push(guarded(rule, plugin, diagnostics));
    }
  }
  return rules;
}

/** A rule that fails is reported once and then left out. */
function guarded(rule: ValidationRule, { file }: LoadedPlugin, diagnostics: Diagnostic[]): ValidationRule {
  let isBroken = false;
  const check = async (subject: Subject) => {
    try {
      const findings = isBroken ? [] : await inTime(Promise.resolve(rule.check(subject)));
      const flaw = describeFlaw(findingsShape(subject), findings);
      if (flaw) throw new Error(`check must return a list of findings (${flaw})`);
      return findings;
    } catch (error) {
      isBroken = true;
      diagnostics.push(pluginWarning(file, `The rule "${rule.id}" failed on ${subject.file}: ${messageOf(error)}`));
      return [];
    }
  };
  return { ...rule, check };
}

/** The options that add plugins to a run: `plugins` that the caller has loaded, and the project's own for this once. */
export const PLUGINS = {
  plugins: z.array(z.custom<Plugin | ((kit: PluginKit) => Plugin)>()).readonly().optional(),
  allowPlugins: option.flag,
};
