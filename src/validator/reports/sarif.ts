import packageJson from "../../../package.json" with { type: "json" };
import { unique } from "../../model/collections.js";
import type { ContextOptions } from "../../model/context.js";
import { NOTICES } from "../notices.js";
import type { ValidationReport } from "../report.js";
import { BUILT_IN_RULES } from "../rules/index.js";
import { repositoryPaths } from "./repository-path.js";

const LEVELS = { error: "error", warning: "warning", info: "note" } as const;

/** In a SARIF message, brackets make a link and braces a placeholder. */
const plainText = (text: string): string => text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");

const toUri = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

function describeRule(id: string) {
  const rule = [...BUILT_IN_RULES, ...NOTICES].find((known) => known.id === id);
  if (!rule) return { id };
  const explanation = { text: rule.explanation ?? rule.summary };
  return { id, shortDescription: { text: rule.summary }, fullDescription: explanation, help: explanation };
}

/** A report as a SARIF 2.1.0 log. */
export function toSarif({ diagnostics }: ValidationReport, options: ContextOptions = {}): object {
  const place = repositoryPaths(options);
  const locate = (file: string, startLine: number, startColumn: number) => ({
    artifactLocation: { uri: toUri(place(file)) },
    region: { startLine, startColumn },
  });
  const ids = unique(diagnostics.map(({ rule }) => rule));
  const results = diagnostics.map(({ rule, severity, file, line, column, path, message, hint, category, hosts }) => ({
    ruleId: rule,
    ruleIndex: ids.indexOf(rule),
    level: LEVELS[severity],
    message: { text: plainText(hint ? `${message} ${hint}` : message) },
    locations: [{ physicalLocation: locate(file, line, column) }],
    properties: { category, hosts, path },
  }));
  const driver = { name: packageJson.name, semanticVersion: packageJson.version, rules: ids.map(describeRule) };
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, columnKind: "utf16CodeUnits", results }],
  };
}
