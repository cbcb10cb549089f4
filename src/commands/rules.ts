import type { z } from "zod/v3";
import type { Diagnostic } from "../model/diagnostic.js";
import { DotpackError } from "../model/error.js";
import { unknownChoice } from "../model/suggest.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import { NOTICES } from "../validator/notices.js";
import { describeRule, type RuleInfo } from "../validator/rule.js";
import { loadRules, PLUGINS } from "../validator/rule-set.js";
import { openSession } from "./open-session.js";

/** `id` picks one rule. */
const shape = defineOptions({ ...PLUGINS, id: option.text });

export type RulesOptions = z.input<typeof shape>;

export interface RulesReport {
  rules: RuleInfo[];
  diagnostics: Diagnostic[];
}

/** Every id that dotpack reports under here, those of plugins too. */
export async function listRules(given: RulesOptions = {}): Promise<RulesReport> {
  const options = readOptions(shape, given);
  const session = await openSession(options);
  const { diagnostics } = session;
  const rules = loadRules(session);
  const all = [...rules, ...NOTICES].map(describeRule);
  const chosen = all.filter(({ id }) => options.id === undefined || id === options.id);
  if (chosen.length > 0) return { rules: chosen, diagnostics };
  const ids = all.map(({ id }) => id);
  throw new DotpackError("usage", ...unknownChoice("rule", options.id ?? "", ids));
}
