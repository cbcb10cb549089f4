import { hookEntries } from "../../formats/config-entries.js";
import { supportOf, type Vocabulary } from "../../model/adapter.js";
import { dotted, type FieldPath, type Fields, isFields } from "../../model/fields.js";
import { agentWith, hookOn, serverWith, skillWith } from "../example-files.js";
import { findNearMiss, isRespelling } from "../near-miss.js";
import { type Finding, FRONTMATTER_KINDS, type Subject, type ValidationRule } from "../rule.js";

/** Authors use these as information, though each is one letter from a real key. */
const COMMON_WORDS = ["mode", "agents", "models", "path", "skill", "contact", "content", "contexts"];

export const nearMissKey: ValidationRule = {
  id: "near-miss-key",
  category: "advice",
  kinds: [...FRONTMATTER_KINDS, "hook", "mcp-server"],
  summary: "An unknown key is a slip away from one that the host reads.",
  explanation:
    "Hosts ignore a key that they do not know, so the setting is lost in silence. Any other unknown key is no finding. `--fix` does not rename it, since the real key may grant or remove a permission.",
  explains: ["unknown-key"],
  examples: {
    valid: [skillWith("allowed-tools: Read", "author: Ada", "mode: quick")],
    invalid: [
      hookOn("Stop", { timout: 30 }),
      serverWith({ evn: {} }),
      skillWith("allowed_tools: Read"),
      skillWith("disable-model-invokation: true"),
      agentWith("allowed-tools: Read"),
    ],
  },
  check: (subject) =>
    (subject.kind === "hook" ? hookEntries(subject.document) : [{ at: subject.at, value: subject.fields }]).flatMap(
      ({ at, value }) => (isFields(value) ? slipsIn(value, at, subject) : []),
    ),
};

const listKeys = ({ keys, reads }: Vocabulary = {}): readonly string[] => keys ?? reads ?? [];

function slipsIn(fields: Fields, at: FieldPath, { kind, vocabulary, violations, adapters }: Subject): Finding[] {
  const known = listKeys(vocabulary);
  const unknown = Object.keys(fields).filter((key) => !known.includes(key));
  // A misspelt key that is required is reported as missing.
  const required = violations.filter(({ type }) => type === "missing").map(({ path }) => dotted(path));
  if (unknown.length === 0 || required.includes(dotted(at))) return [];
  const absent = known.filter((key) => !(key in fields) && !required.includes(dotted([...at, key])));
  const elsewhere = adapters.flatMap((host) => listKeys(supportOf(host, kind)?.vocabulary));
  return unknown.flatMap((key): Finding[] => {
    const isMeantAsLimit = kind === "agent" && isRespelling(key, "allowed-tools") && absent.includes("tools");
    const meant = isMeantAsLimit ? "tools" : findNearMiss(key, absent);
    const isOwnWord = elsewhere.includes(key) || COMMON_WORDS.includes(key);
    if (!meant || (isOwnWord && !isMeantAsLimit && !isRespelling(key, meant))) return [];
    const message = `"${key}" is not a key that the host knows.`;
    return [{ message, hint: `Did you mean "${meant}"?`, path: [...at, key] }];
  });
}
