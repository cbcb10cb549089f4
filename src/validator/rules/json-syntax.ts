import { hookOn } from "../example-files.js";
import { isRefused, type ValidationRule } from "../rule.js";
import { findFaults } from "../shared-repairs.js";

export const jsonSyntax: ValidationRule = {
  id: "json-syntax",
  category: "host",
  kinds: ["hook", "mcp-server"],
  summary: "A config file has comments or trailing commas, and its host reads only strict JSON.",
  explanation: "Such a host ignores the whole file. Where the host accepts comments, they are no finding.",
  explains: ["loose-json"],
  examples: {
    valid: [hookOn("Stop")],
    invalid: [
      {
        "hooks/hooks.json":
          '{\n  // Run the tests.\n  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "npm test" }] }] }\n}\n',
      },
    ],
  },
  check: (subject) =>
    isRefused(subject, ({ cause }) => cause === "loose-json") ? findFaults(subject, "loose-json") : [],
};
