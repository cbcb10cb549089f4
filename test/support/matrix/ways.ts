// The ways in which the plugins reach a host.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeTree } from "../scratch.js";
import type { Names } from "./behaviours.js";
import { ANSWERS, marketplace, PLUGIN_NAMES } from "./plugins.js";

/** Puts the plugins in place. `results` are those of `install --json`, and `session` is added to the host's session. */
export type Way = (host: string, box) => { names: Names; results: object[]; session?: object };

/** The control: Claude Code loads the plugins itself, for a user who has accepted their default settings. */
export const asOwnPlugins: Way = (_, box) => {
  const source = box.pack(marketplace({ hasCrlf: false }));
  const configs = Object.entries(ANSWERS).map(([name, options]) => [`${name}@inline`, { options }]);
  writeTree(box.home, { ".claude/settings.json": JSON.stringify({ pluginConfigs: Object.fromEntries(configs) }) });
  const inKit = (name: string) => `kit:${name}`;
  return {
    names: { skill: inKit, agent: inKit, command: (name) => ({ typed: `/${inKit(name)}` }) },
    results: [],
    session: { plugins: PLUGIN_NAMES.map((name) => join(source, "plugins", name)) },
  };
};

export const byInstall: Way = (host, box) => {
  const source = box.pack(marketplace({ hasCrlf: true }));
  const { results } = box.run(["install", source, "--all", "--allow-exec", "--host", host, "--json"]).json;
  // Nothing that is installed may lean on its source.
  rmSync(source, { recursive: true });
  const command = (name: string) => {
    const { paths = [] } = results.find((one) => one.kind === "command" && one.name === name) ?? {};
    const skill = paths.find((path) => path.endsWith(`/${name}/SKILL.md`));
    return {
      typed: host === "codex" ? `$${name}` : `/${name}`,
      // Copilot expands no command without a terminal, so the model reads the file that it would have been given.
      steps: host === "copilot" && skill ? [{ read: skill }] : [],
      folder: skill && dirname(skill),
    };
  };
  return { names: { skill: (name) => name, agent: (name) => name, command }, results };
};
