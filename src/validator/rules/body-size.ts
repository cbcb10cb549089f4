import { estimateTokens } from "../../formats/text.js";
import { skillSaying, skillWith } from "../example-files.js";
import type { ValidationRule } from "../rule.js";

const MOST_TOKENS = 5000;

export const bodySize: ValidationRule = {
  id: "body-size",
  category: "advice",
  kinds: ["skill"],
  summary: `A skill's body is over ${MOST_TOKENS} estimated tokens.`,
  explanation:
    "The whole body enters the context whenever the skill is used, and the Agent Skills specification recommends staying below this size. Files beside it are read only when needed. The estimate is one token for four characters, and one for each character of a wide script.",
  examples: { valid: [skillWith()], invalid: [skillSaying("Check one more thing.\n".repeat(1000))] },
  check({ body, document }) {
    const tokens = estimateTokens(body);
    if (tokens <= MOST_TOKENS) return [];
    const message = `The body is about ${Math.ceil(tokens / 100) * 100} tokens, and ${MOST_TOKENS} is the most that is advised.`;
    const hint = "Move reference material into files beside it, and link to them.";
    return [{ message, hint, path: ["body"], offset: document.bodyOffset }];
  },
};
