import { hookEntries } from "../../formats/config-entries.js";
import { supportOf, type Vocabulary } from "../../model/adapter.js";
import { unique } from "../../model/collections.js";
import { specOf } from "../../model/field-spec.js";
import { dotted, type FieldPath, type Fields, isFields, lookUp } from "../../model/fields.js";
import { agentWith, hookOn, serverWith, skillWith } from "../example-files.js";
import { findNearMiss, isRespelling } from "../near-miss.js";
import { type Finding, FRONTMATTER_KINDS, type Subject, type ValidationRule } from "../rule.js";

export const nearMissKey: ValidationRule = {
  id: "near-miss-key",
  category: "advice",
  kinds: [...FRONTMATTER_KINDS, "hook", "mcp-server"],
  summary: "An unknown key is a slip away from one that the host reads.",
  explanation:
    "Hosts ignore a key that they do not know, so the setting is lost in silence. The schema lists the spellings that `install` rewrites, as `aliases`. Any other unknown key is no finding. `--fix` does not rename it, since the real key may grant or remove a permission.",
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

const knownByEntries = new WeakMap<Subject["entries"], Map<string, ReturnType<typeof listKnown>>>();

/** The keys of a kind: those of the file's own host, those of any host, and those that are no slip. */
function listKnown({ kind, dialect, vocabulary, adapters, entries }: Subject) {
  const elsewhere = adapters.flatMap((host) => listKeys(supportOf(host, kind)?.vocabulary));
  // Skills have one format. In another kind, a field that only other hosts have is no key of this one's.
  const ofSchema = entries.flatMap(
    ({ name, hosts }) => lookUp(hosts, dialect) ?? (kind === "skill" || !elsewhere.includes(name) ? name : []),
  );
  const known = unique([...listKeys(vocabulary), ...ofSchema]);
  const shared = kind === "skill" ? entries.flatMap(({ name, hosts = {} }) => [name, ...Object.values(hosts)]) : [];
  return { known, elsewhere, sound: new Set([...known, ...shared]) };
}

function slipsIn(fields: Fields, at: FieldPath, subject: Subject): Finding[] {
  const { dialect, violations, entries } = subject;
  const byDialect = knownByEntries.get(entries) ?? new Map<string, ReturnType<typeof listKnown>>();
  const keys = byDialect.get(dialect) ?? listKnown(subject);
  knownByEntries.set(entries, byDialect.set(dialect, keys));
  const { known, elsewhere, sound } = keys;
  const unknown = Object.keys(fields).filter((key) => !sound.has(key));
  // A misspelt key that is required is reported as missing.
  const required = violations.filter(({ type }) => type === "missing").map(({ path }) => dotted(path));
  if (unknown.length === 0 || required.includes(dotted(at))) return [];
  const absent = known.filter((key) => !(key in fields) && !required.includes(dotted([...at, key])));
  return unknown.flatMap((key): Finding[] => {
    const path = [...at, key];
    const aliased = entries.find(({ aliases }) => aliases?.includes(key));
    if (aliased) return [{ ...describeAlias(key, lookUp(aliased.hosts, dialect) ?? aliased.name, fields), path }];
    const listed = entries.find(
      ({ name, near_misses = [] }) => absent.includes(name) && near_misses.some((one) => isRespelling(key, one)),
    );
    const meant = listed?.name ?? findNearMiss(key, absent);
    if (!meant || (!listed && specOf(entries, meant)?.unlike?.includes(key))) return [];
    if (!listed && elsewhere.includes(key) && !isRespelling(key, meant)) return [];
    return [{ message: `"${key}" is not a key that the host knows.`, hint: `Did you mean "${meant}"?`, path }];
  });
}

const describeAlias = (key: string, real: string, fields: Fields): Finding =>
  Object.hasOwn(fields, real)
    ? { message: `"${key}" is another spelling of "${real}", which the file has too.`, hint: `Keep only "${real}".` }
    : { message: `"${key}" is not a key that the host knows.`, hint: `Did you mean "${real}"?` };
