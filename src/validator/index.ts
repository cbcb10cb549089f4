import type * as kit from "../session/plugin-kit.js";

export { type ScaffoldOptions, type ScaffoldReport, scaffold } from "../commands/new.js";
export { listRules, type RuleInfo, type RulesOptions, type RulesReport } from "../commands/rules.js";
export { type ValidatedResource, type ValidateOptions, type ValidationReport, validate } from "../commands/validate.js";
export type { TextEdit } from "../formats/text.js";
export {
  allowPlugins,
  listPlugins,
  type PluginChoice,
  type PluginState,
  type PluginsReport,
  revokePlugins,
} from "../session/plugin-consent.js";
export type { ValidationDiagnostic } from "./diagnose.js";
export type { FixedFile } from "./fix.js";
export { toAnnotations } from "./reports/annotations.js";
export { toSarif } from "./reports/sarif.js";
export type { Category, Example, Finding as RuleFinding, Fix, Subject, ValidationRule } from "./rule.js";
export type { Plugin } from "./rule-set.js";

/** What a plugin that exports a function is called with. */
export type PluginKit = typeof kit;
