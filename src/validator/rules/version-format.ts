import { quoteYaml } from "../../formats/yaml.js";
import { dotted, isText, valueAt } from "../../model/fields.js";
import { skillWith } from "../example-files.js";
import { type Finding, FRONTMATTER_KINDS, type ValidationRule } from "../rule.js";

const VERSION = /^v?\d{1,9}(\.\d{1,9}){1,2}([-+][\w.+-]{1,100})?$/;

export const versionFormat: ValidationRule = {
  id: "version-format",
  category: "advice",
  kinds: FRONTMATTER_KINDS,
  summary: "`version` is not a version number, or YAML would change it.",
  explanation:
    "No host reads it, but catalogues compare versions. Without quotes, YAML reads `1.10` as the number 1.1.",
  fixes: "Quotes a version that YAML would change.",
  yieldsTo: ["field-type"],
  examples: {
    valid: [skillWith("version: 1.2.0"), skillWith("metadata:", '  version: "1.10"')],
    invalid: [skillWith("version: 1.10"), skillWith("version: latest")],
  },
  check: ({ document }) =>
    [["version"], ["metadata", "version"]].flatMap((path): Finding[] => {
      const [meant, parsed] = [valueAt(document.fields, path), valueAt(document.strictFields, path)];
      if (meant === undefined || meant === null) return [];
      if (!isText(meant) || !VERSION.test(meant)) {
        const hint = "Write it as major.minor.patch, as in 1.2.0.";
        return [{ message: `"${dotted(path)}" is not a version number.`, hint, path }];
      }
      const span = typeof parsed === "number" && String(parsed) !== meant && document.locate(path);
      if (!span) return [];
      const fix = [{ start: span.start, end: span.end, text: quoteYaml(meant) }];
      const message = `YAML reads the version ${meant} as the number ${parsed}.`;
      return [{ message, hint: "Put it in double quotes.", path, fix }];
    }),
};
