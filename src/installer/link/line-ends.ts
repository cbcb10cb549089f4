// With `core.autocrlf`, git would give a clone scripts that no shell can run.
import { type FileOutput, type Output, textFile } from "../../model/output.js";
import type { Resource } from "../../model/resource.js";
import type { Session } from "../../session/session.js";
import type { StagedChanges } from "../outputs/staged-changes.js";

const REASON = "# dotpack wrote this. Scripts break if git changes their line ends.\n";
const FOR_SKILLS = REASON + ["sh", "bash", "py", "rb"].map((ending) => `/skills/**/*.${ending} text eol=lf\n`).join("");

/** For a folder that holds only dotpack's files. */
export const keepBytesIn = (folder: string): FileOutput => textFile(`${folder}/.gitattributes`, `${REASON}* -text\n`);

export const isSkillsAttributes = (path: string): boolean => /^\.[\w-]+\/\.gitattributes$/.test(path);

/** A skill is copied as it is, so the file lies above the folder of skills. One that the user has there stays theirs. */
export function keepScriptsOf(
  { kind, files }: Resource,
  outputs: readonly Output[],
  { scope, ignores }: Session,
  staged: StagedChanges,
): FileOutput[] {
  const mindsLineEnds = ({ path, executable }: Resource["files"][number]) =>
    /\.(ba)?sh$/.test(path) || (executable && /\.(py|rb)$/.test(path));
  const folder =
    kind === "skill" && scope !== "personal" && /^\.[\w-]+(?=\/skills\/)/.exec(outputs[0]?.path ?? "")?.[0];
  if (!folder || !files.some(mindsLineEnds) || staged.isBlank) return [];
  const file = textFile(`${folder}/.gitattributes`, FOR_SKILLS);
  const isFree = staged.lenientText(file.path)?.startsWith(REASON.trim()) ?? true;
  return isFree && ignores.isInRepository(staged.placeOf(file.path)) ? [file] : [];
}
