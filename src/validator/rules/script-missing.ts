import { hookOn } from "../example-files.js";
import type { ValidationRule } from "../rule.js";
import { missingScripts } from "../run-scripts.js";

const hook = hookOn("Stop", { command: "sh ${CLAUDE_PLUGIN_ROOT}/scripts/check.sh" });

export const scriptMissing: ValidationRule = {
  id: "script-missing",
  category: "advice",
  severity: "error",
  kinds: ["hook", "mcp-server"],
  summary: "A hook or server runs a file that its package does not have.",
  explanation:
    "The command fails each time, and a guard that fails does not block. Scripts below a plugin-root variable are checked, and so is the script that a project's own hook or server starts, unless it lies in a folder that a build fills.",
  examples: { valid: [{ ...hook, "scripts/check.sh": "npm test\n" }], invalid: [hook] },
  check(subject) {
    const hint = "Add the file, or mend the path.";
    return missingScripts(subject).map(({ file, path }) => ({ message: `${file} is not in the package.`, hint, path }));
  },
};
