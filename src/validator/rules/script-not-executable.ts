import { unique } from "../../model/collections.js";
import { entriesUnder, entryAt, fileNameOf, under } from "../../sources/file-tree.js";
import { hookOn, skillSaying } from "../example-files.js";
import type { Finding, Subject, ValidationRule } from "../rule.js";
import { runScripts } from "../run-scripts.js";

const SCRIPT = /\.(sh|bash|zsh)$|^(scripts|bin)\/[^/]+$/;
const INTERPRETER =
  /(?:\b(?:bash|sh|zsh|source|python[\d.]*|node|bun|deno|tsx|ruby|perl|pwsh|php|run)(?: -\S+)*|(?:^|\s)\.) +\S*$/;
const SHEBANG = Buffer.from("#!");

const script = "#!/bin/sh\ngit diff --stat\n";

export const scriptNotExecutable: ValidationRule = {
  id: "script-not-executable",
  category: "advice",
  kinds: ["skill", "hook", "mcp-server"],
  summary: "A bundled script starts with `#!` and lacks the executable bit.",
  explanation:
    'Running it by its path fails with "permission denied". A script that is run only through an interpreter, as in `python scripts/check.py`, is no finding. Windows has no such bit, so the rule does not run there.',
  fixes: "Sets the bit.",
  examples: {
    valid: [
      { ...skillSaying("Run `scripts/stat.sh`.\n"), "skills/review/scripts/stat.sh": { executable: script } },
      { ...skillSaying("Run `sh scripts/stat.sh`.\n"), "skills/review/scripts/stat.sh": script },
    ],
    invalid: [
      { ...hookOn("Stop", { command: "${CLAUDE_PLUGIN_ROOT}/stat.sh" }), "stat.sh": script },
      { ...skillSaying("Run `scripts/stat.sh`.\n"), "skills/review/scripts/stat.sh": script },
    ],
  },
  async check(subject) {
    const { tree, folder, document } = subject;
    if (process.platform === "win32") return [];
    const relative = (path: string) => path.slice(under(folder, "").length);
    const paths = listPrograms(subject).filter((path) => entryAt(tree, path)?.executable === false);
    if (paths.length === 0) return [];
    const contents = await tree.read(paths);
    return paths.flatMap((path, index): Finding[] => {
      const bytes = contents[index];
      if (!(bytes instanceof Uint8Array) || !SHEBANG.equals(bytes.subarray(0, 2))) return [];
      const offset = Math.max(0, document.text.indexOf(relative(path)));
      const hint = "Give it the executable bit with chmod +x, and commit that.";
      const message = `${relative(path)} is a script, and is not executable.`;
      return [{ message, hint, offset, fix: { makeExecutable: path } }];
    });
  },
};

/** The files that may be run by their paths. */
function listPrograms(subject: Subject): string[] {
  const { kind, tree, folder, document } = subject;
  if (kind !== "skill") return unique(runScripts(subject).flatMap(({ file, isProgram }) => (isProgram ? file : [])));
  return entriesUnder(tree, folder)
    .map(({ path }) => path)
    .filter((path) => SCRIPT.test(path.slice(under(folder, "").length)))
    .filter((path) => !isOnlyInterpreted(fileNameOf(path), document.text));
}

/** Some mention runs it through an interpreter, and none runs it as `./…`. */
function isOnlyInterpreted(name: string, text: string): boolean {
  const leads = text
    .split(name)
    .slice(0, -1)
    .map((before) => before.slice(-200).split("\n").at(-1) ?? "");
  const isInterpreted = (lead: string) => INTERPRETER.test(lead) && !/(?<!uv |deno |bun )\brun +\S*$/.test(lead);
  return leads.some(isInterpreted) && !leads.some((lead) => !isInterpreted(lead) && /(^|[\s`])\.\/\S*$/.test(lead));
}
