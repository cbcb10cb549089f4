import { holdsSecret } from "../../formats/secrets.js";
import { supportOf } from "../../model/adapter.js";
import { isText, without } from "../../model/fields.js";
import { slugify } from "../../model/name.js";
import { isUsableName } from "../../package/repair.js";
import { DESCRIPTION, frontmatter, skillOf, skillWith } from "../example-files.js";
import type { Subject, ValidationRule } from "../rule.js";
import { findRepair } from "../shared-repairs.js";

/** The specification's rule: lower-case letters of any script and digits, with single hyphens between. */
const isSpecified = (name: string): boolean => !/[_.]|--|-$/.test(name);

export const nameSlug: ValidationRule = {
  id: "name-slug",
  category: "schema",
  severity: "warning",
  kinds: ["skill", "agent"],
  summary: "The name is not a slug of lower-case letters, digits and hyphens.",
  explanation:
    "The name becomes a file name and something that users type. A name that is a path is always an error. Where an agent's own host takes its identity from the file name, `name` is a title and may hold anything.",
  fixes: "Changes the name to the slug that the installer would use, unless another resource has it.",
  explains: ["invalid-field"],
  yieldsTo: ["name-length"],
  examples: {
    valid: [skillWith(), { ".github/agents/reviewer.agent.md": frontmatter(["name: Code Reviewer", DESCRIPTION]) }],
    invalid: [skillOf("name: Review", DESCRIPTION), skillOf("name: ../review", DESCRIPTION)],
  },
  check(subject) {
    const { kind } = subject;
    const { name } = subject.fields;
    if (!isText(name) || !name.trim()) return [];
    if (isUsableName(kind, name) && (kind === "agent" || isSpecified(name))) return [];
    const isTitle = kind === "agent" && !needsName(subject);
    // A title such as "CI/CD expert" is no path.
    const isPath = isTitle && /\s/.test(name) ? /^[\\/]|\.\.[\\/]/.test(name) : /[\\/]|^\.\.?$/.test(name);
    if (isTitle && !isPath) return [];
    // As a slug, a secret would no longer be seen to be one, and would be printed.
    const slug = holdsSecret(name) ? "" : slugify(name);
    const message = `The name "${name}" is ${isPath ? "a path" : "not a slug"}.`;
    const hint = `Use lower-case letters, digits and single hyphens${slug && `, as in "${slug}"`}.`;
    const fix = subject.isSlugTaken() ? undefined : findRepair(subject, "name");
    return [{ message, hint, path: ["name"], severity: isPath ? "error" : undefined, fix }];
  },
};

/** Asks the file's own host whether it would load the file without a name. */
function needsName({ adapter, kind, path, document }: Subject): boolean {
  const fields = without(document.fields, ["name"]);
  const nameless = { path, document: { ...document, fields, strictFields: fields } };
  const rejections = supportOf(adapter, kind)?.rejections(nameless);
  return rejections?.some((one) => one.path[0] === "name") ?? true;
}
