import { jsonSchemaText, zodAsJsonSchema } from "../../src/schema/json-schema.js";
import { projectConfigShape } from "../../src/session/project-config.js";
import { NOTICES } from "../../src/validator/notices.js";
import { ruleIndex, rulePage } from "../../src/validator/reports/rule-page.js";
import { describeRule } from "../../src/validator/rule.js";
import { BUILT_IN_RULES } from "../../src/validator/rules/index.js";

/** What `npm run docs:rules` writes, by path. */
export function generatedFiles(): Record<string, string> {
  const rules = [...BUILT_IN_RULES, ...NOTICES].map(describeRule);
  return {
    ...Object.fromEntries(rules.map((rule) => [`docs/rules/${rule.id}.md`, rulePage(rule)])),
    "docs/rules/README.md": ruleIndex(rules),
    "schema/json/dotpack-config.json": jsonSchemaText(zodAsJsonSchema(projectConfigShape, "dotpack.yaml")),
  };
}
