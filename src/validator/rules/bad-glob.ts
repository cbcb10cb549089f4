import { ruleWith } from "../example-files.js";
import type { Finding, ValidationRule } from "../rule.js";
import { globsIn } from "../rule-globs.js";

export const badGlob: ValidationRule = {
  id: "bad-glob",
  category: "schema",
  kinds: ["rule", "skill"],
  summary: "A glob is malformed, or cannot match a file of the project.",
  explanation: "The rule then never applies, and no host says so.",
  yieldsTo: ["field-type"],
  examples: {
    valid: [ruleWith("globs: src/**/*.{ts,tsx}, app/[[]id]/*.ts")],
    invalid: [
      ruleWith('globs: "src/**/*.{ts,tsx"'),
      ruleWith('globs: ["src/[a-z.ts"]'),
      ruleWith("globs: ../lib/*.ts"),
    ],
  },
  check: ({ fields }) =>
    globsIn(fields).flatMap(({ glob, path }): Finding[] => {
      const flaw = findFlaw(glob);
      const hint = "Write it from the project's root, as in src/**/*.{ts,tsx}.";
      return flaw ? [{ message: `The glob "${glob}" ${flaw}.`, hint, path }] : [];
    }),
};

function findFlaw(glob: string): string | undefined {
  if (/^(\.\.|~|[A-Za-z]:)[\\/]/.test(glob)) return "leaves the project";
  if (/\w\\[\w*]/.test(glob)) return "has a backslash, which escapes a character and does not part folders";
  let depth = 0;
  for (let at = 0; at < glob.length; at++) {
    if (glob[at] === "\\") at++;
    else if (glob[at] === "[") {
      at = glob.indexOf("]", at + 2);
      if (at === -1) return 'has a "[" that is never closed';
    } else if (glob[at] === "{") depth++;
    else if (glob[at] === "}" && --depth < 0) return 'has a "}" that was never opened';
  }
  return depth > 0 ? 'has a "{" that is never closed' : undefined;
}
