import { relative, resolve } from "node:path";
import { type Diagnostic, fileDiagnostic, type Severity } from "../model/diagnostic.js";
import { lookUp } from "../model/fields.js";
import { unknownChoice } from "../model/suggest.js";
import { CONFIG_FILE, type ValidateConfig } from "../session/project-config.js";

/** What `dotpack.yaml` says about one file. */
export interface FileSettings {
  isIgnored: boolean;
  levelOf(rule: string): Severity | "off" | undefined;
}

export type Settings = (file: string) => FileSettings;

/** Globs are relative to the project's root, and one that matches a folder matches all that is in it. */
export async function readSettings(config: ValidateConfig, root: string, cwd: string): Promise<Settings> {
  const { rules = {}, ignore = [], overrides = [] } = config;
  if (ignore.length + overrides.length === 0) return () => ({ isIgnored: false, levelOf: (id) => lookUp(rules, id) });
  const { default: picomatch } = await import("picomatch");
  const matcher = (globs: readonly string[]) => {
    const widened = globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
    return picomatch(widened, { dot: true, nonegate: true });
  };
  const isIgnored = matcher(ignore);
  const layers = overrides.map((layer) => ({ rules: layer.rules, matches: matcher(layer.files) }));
  return (file) => {
    const path = relative(root, resolve(cwd, file)).replaceAll("\\", "/");
    const levels = Object.assign({}, rules, ...layers.filter(({ matches }) => matches(path)).map((one) => one.rules));
    return { isIgnored: isIgnored(path), levelOf: (id) => lookUp(levels, id) };
  };
}

/** A slip in a rule's id would otherwise leave the rule as it was, in silence. */
export function unknownRuleWarnings(config: ValidateConfig, known: readonly string[]): Diagnostic[] {
  const named = [config, ...(config.overrides ?? [])].flatMap(({ rules = {} }) => Object.keys(rules));
  return [...new Set(named)]
    .filter((id) => !known.includes(id))
    .map((id) => {
      const [message, { hint }] = unknownChoice("rule", id, known);
      return { ...fileDiagnostic("config", "warning", CONFIG_FILE, { message, hint }), path: `validate.rules.${id}` };
    });
}
