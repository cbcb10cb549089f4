import { type ContextOptions, resolveContext } from "../model/context.js";
import type { Diagnostic, Severity } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { KINDS, type Kind } from "../model/kind.js";
import { unknownChoice } from "../model/suggest.js";
import type { PluginOptions } from "../session/plugin-loader.js";
import { NOTICES } from "../validator/notices.js";
import { type Category, severityOf, type ValidationRule } from "../validator/rule.js";
import { loadRuleSet } from "../validator/rule-set.js";

export interface RuleInfo extends Pick<ValidationRule, "id" | "summary" | "explanation" | "fixes" | "examples"> {
  category: Category;
  /** Unless the project says otherwise. */
  severity: Severity;
  kinds: readonly Kind[];
  /** A finding becomes an error when it stops a host from loading the file. */
  canBreak: boolean;
}

export interface RulesOptions extends ContextOptions, PluginOptions {
  /** Only this rule. */
  id?: string;
}

export interface RulesReport {
  rules: RuleInfo[];
  diagnostics: Diagnostic[];
}

export function describeRule(rule: Omit<ValidationRule, "check">): RuleInfo {
  const { id, category, summary, explanation, fixes, examples, kinds = KINDS, explains = [] } = rule;
  const canBreak = explains.length > 0;
  return { id, category, severity: severityOf(rule), kinds, canBreak, summary, explanation, fixes, examples };
}

/** Every id that dotpack reports under here, those of plugins too. */
export async function listRules(options: RulesOptions = {}): Promise<RulesReport> {
  const { rules, diagnostics } = await loadRuleSet(resolveContext(options), options);
  const all = [...rules, ...NOTICES].map(describeRule);
  const chosen = all.filter(({ id }) => options.id === undefined || id === options.id);
  if (chosen.length > 0) return { rules: chosen, diagnostics };
  const ids = all.map(({ id }) => id);
  throw new DotpackError("usage", ...unknownChoice("rule", options.id ?? "", ids));
}
