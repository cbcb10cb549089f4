import { readFrontmatter, writeFrontmatter } from "../formats/frontmatter.js";
import { splitGlobs } from "../formats/globs.js";
import { appendMeta, takeMeta } from "../formats/meta-comment.js";
import { withLf } from "../formats/text.js";
import {
  type Emission,
  joinByScope,
  type KindLayout,
  type KindSupport,
  type Reading,
  type SourceFile,
  type Target,
  type Unit,
  unsupported,
} from "../model/adapter.js";
import { definedOnly, type Fields, isTrue, lookUp, textOf, without } from "../model/fields.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
import { textFile } from "../model/output.js";
import type { Activation, Rule } from "../model/resource.js";
import type { ByScope } from "../model/scope.js";
import { asSkill } from "./as-skill.js";
import { gradeKeys, type KeyTable } from "./extra-keys.js";
import { type Check, notText, otherFormat, runChecks, when } from "./rejections.js";

/** A host's own rule files. */
export interface RuleFormat {
  /** A scope without a folder has no rules. */
  folder: Partial<ByScope<string>>;
  /** Older files that are read and never written. */
  legacyFiles?: readonly string[];
  extension: string;
  marks?: KindLayout["marks"];
  /** The key that holds the globs. */
  globsKey: string;
  /** The fields for each way of activating that the host has. */
  activations: Partial<Record<Activation, (globs: string[]) => Fields>>;
  /** A rule that says nothing of when it applies is left to the model or the user, and is not always on. */
  isOffByDefault?: boolean;
  /** For a host whose frontmatter is not quite YAML. */
  write?(fields: Fields, body: string): string;
  /** Its further keys. */
  keys?: KeyTable["keys"];
  recognises?(file: SourceFile): boolean;
  rejects?: readonly Check[];
}

export interface RuleTable extends Pick<KindSupport<"rule">, "borrowedFolders"> {
  label: string;
  format?: RuleFormat;
  /** What a rule becomes when the host's own format cannot express it. */
  skills: KindSupport<"skill">;
  memory: KindSupport<"memory">;
}

/** An author who writes one of these means a scope, whichever host the file is for. */
export const GLOB_KEYS = ["paths", "applyTo", "globs"];
const ACTIVATION_KEYS = [...GLOB_KEYS, "alwaysApply", "trigger"];
const TRIGGERS: Record<string, Activation> = { always_on: "always", model_decision: "description", manual: "manual" };

export function ruleSupport(table: RuleTable): KindSupport<"rule"> {
  const { format, skills, memory, borrowedFolders } = table;
  const locationsIn = (scope: Target["scope"]) => {
    const own = format?.folder[scope];
    const legacy = scope === "project" ? (format?.legacyFiles ?? []) : [];
    return [...(own ? [own, ...legacy] : memory.locations[scope]), ...skills.locations[scope]];
  };
  const misnamed = when("file-name", `it reads only ${format?.extension} files`, ({ path }) => {
    return ![format?.extension ?? "", ...(format?.legacyFiles ?? [])].some((ending) => path.endsWith(ending));
  });
  return {
    mappedTo: format ? undefined : "memory block or skill",
    locations: joinByScope({ project: locationsIn("project"), personal: locationsIn("personal") }, borrowedFolders),
    borrowedFolders,
    layout: format && {
      places: joinByScope(format.folder, { project: format.legacyFiles }),
      endings: [format.extension, ...(format.legacyFiles ?? [])],
      marks: format.marks,
    },
    recognises: format?.recognises,
    read: format && ((unit) => readRule(format, unit)),
    emit(rule, target) {
      const emission = emitRule(table, rule, target);
      return { ...emission, losses: [...emission.losses, ...lostLimits(table, rule, target)] };
    },
    rejections: format
      ? runChecks([otherFormat("markdown"), notText, misnamed, ...(format.rejects ?? [])])
      : when("unsupported", "it has no rule files", () => true),
    vocabulary: { keys: ["description", ...ACTIVATION_KEYS], reads: format ? keysReadIn(format) : [] },
  };
}

const keysReadIn = ({ activations }: RuleFormat): string[] => [
  ...(activations.description ? ["description"] : []),
  ...Object.values(activations).flatMap((fieldsFor) => Object.keys(fieldsFor([]))),
];

function readRule(format: RuleFormat, { path, document, fields: own }: Unit): Reading<"rule"> {
  const { body, fields: meta } = takeMeta(withLf(document.body));
  const fields = { ...without(meta, ACTIVATION_KEYS), ...own };
  const description = textOf(fields.description) ?? "";
  const globs =
    [format.globsKey, ...GLOB_KEYS].map((key) => splitGlobs(fields[key])).find((list) => list.length > 0) ?? [];
  const isLegacy = format.legacyFiles?.some((file) => path.endsWith(file));
  const isOff = fields.alwaysApply === false || (format.isOffByDefault && !isLegacy);
  const coversAll = format.globsKey === "applyTo" && globs.some((glob) => /^\*\*(\/\*)?$/.test(glob));
  const implied = globs.length > 0 ? "glob" : isOff ? (description ? "description" : "manual") : "always";
  const activation =
    isTrue(fields.alwaysApply) || coversAll ? "always" : (lookUp(TRIGGERS, String(fields.trigger)) ?? implied);
  const ext = without(fields, ["description", ...ACTIVATION_KEYS]);
  return {
    description,
    content: body,
    activation,
    globs: coversAll ? [] : globs,
    ext,
    stakes: gradeKeys(ext, { keys: format.keys ?? {} }),
  };
}

const lostLimits = ({ label }: RuleTable, { source, stakes }: Rule, { host }: Target): Loss[] =>
  Object.entries(source.dialect === host ? {} : stakes).map(([key, grade]) =>
    loss(
      grade,
      key,
      `${label} cannot apply "${key}", so ${grade === "permission" ? "the limit that it sets is gone" : "it has no effect"}.`,
    ),
  );

function emitRule({ label, format, skills, memory }: RuleTable, rule: Rule, target: Target): Emission {
  const own = format && emitOwnFormat(format, rule, target);
  if (own) return own;
  if (rule.activation === "description" || rule.activation === "manual") {
    const isManual = rule.activation === "manual";
    const skill = asSkill(rule, isManual, appendMeta(rule.content, rule.ext), {});
    const { losses, ...emission } = skills.emit(skill, target);
    const how = isManual ? "by hand, so this is the explicit-only" : "by their description, so this is the";
    const message = `${label} has no rules that apply ${how} skill "${skill.name}".`;
    return { ...emission, losses: [loss("note", "activation", message), ...losses] };
  }
  if (!memory.emitSection || memory.locations[target.scope].length === 0) {
    return unsupported(`${label} has no file for a rule in ${target.scope} scope.`);
  }
  const scope = rule.activation === "glob" ? `${scopeNote(rule.globs)}\n\n` : "";
  const carried = definedOnly({ description: rule.description || undefined, ...rule.ext });
  const text = appendMeta(scope + rule.content.trimStart(), carried);
  const section = memory.emitSection(`rule:${rule.name}`, text, target);
  const losses: Loss[] = Object.keys(carried).map((key) =>
    loss("note", key, `${label} has no rule files. "${key}" is kept in a dotpack:meta comment.`),
  );
  if (scope) {
    const message = `${label} cannot limit a rule to ${rule.globs.join(", ")}: it would be always on, with a line that names its files.`;
    losses.push(loss("permission", "globs", message));
  }
  return { ...section, losses: [...losses, ...section.losses] };
}

/** Tells the model a rule's scope where the host cannot enforce it. */
export const scopeNote = (globs: readonly string[]): string =>
  `Applies only to files matching: ${globs.map((glob) => `\`${glob}\``).join(", ")}`;

/** Undefined when the format has no folder in this scope, or cannot say when the rule applies. */
function emitOwnFormat(format: RuleFormat, rule: Rule, target: Target): Emission | undefined {
  const folder = format.folder[target.scope];
  const activate = format.activations[rule.activation];
  if (!folder || !activate) return undefined;
  const path = `${folder}/${rule.name}${format.extension}`;
  const isOwn = rule.source.dialect === target.host && rule.source.path.endsWith(format.extension);
  const isForeign = (key: string) => ACTIVATION_KEYS.includes(key) && !keysReadIn(format).includes(key);
  if (isOwn && !Object.keys(readFrontmatter(rule.original).fields).some(isForeign)) {
    return { outputs: [textFile(path, rule.original)], losses: [] };
  }
  // On such a host a description is what turns a rule over to the model.
  const hidesDescription = rule.activation === "manual" && rule.description !== "";
  const description = rule.description || undefined;
  const shown = hidesDescription ? undefined : description;
  const fields = definedOnly({ description: shown, ...activate(rule.globs), ...rule.ext });
  const body = appendMeta(rule.content, hidesDescription ? { description } : {});
  const isUnused = rule.activation === "always" && rule.globs.length > 0;
  return {
    outputs: [textFile(path, (format.write ?? writeFrontmatter)(fields, body))],
    losses: lossIf(isUnused, "note", "globs", "The rule is always on, so its globs have no effect and are left out."),
  };
}
