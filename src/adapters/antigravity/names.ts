import type { ToolNames } from "../../translator/tool-names.js";

export const label = "Antigravity";

export const HOME = "~/.gemini/config";

export const at = (name: string) => ({ project: `.agents/${name}`, personal: `${HOME}/${name}` });

/** A name that it does not know can hang an agent, so only documented ones are written. */
export const toolNames: ToolNames = {
  of: {
    Read: ["view_file"],
    Write: ["write_to_file"],
    Edit: ["replace_file_content"],
    Bash: ["run_command"],
    Grep: ["grep_search"],
    Glob: ["find_by_name", "list_dir"],
    Agent: ["invoke_subagent"],
  },
  aliases: { multi_replace_file_content: ["Edit"] },
};
