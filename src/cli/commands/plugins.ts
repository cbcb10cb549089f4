import type { PluginChoice, PluginsReport } from "../../commands/plugins.js";
import { allowPlugins, listPlugins, revokePlugins } from "../../commands/plugins.js";
import { type JsonOption, type Line, report, table } from "../terminal.js";

export const list = ({ json }: JsonOption): void => report(listPlugins(), json, render);
export const allow = (options: PluginChoice): void => report(allowPlugins(options), options.json, render);
export const revoke = (options: PluginChoice): void => report(revokePlugins(options), options.json, render);

const STATUS = {
  allowed: "allowed",
  "not-allowed": "not allowed",
  changed: "changed since you allowed it",
  missing: "not a readable file",
};

function render({ plugins }: PluginsReport): Line[] {
  if (plugins.length === 0) return ['This project names no plugins. They go under "plugins" in dotpack.yaml.'];
  const isWaiting = plugins.some(({ status }) => status === "not-allowed" || status === "changed");
  return [
    ...table(plugins.map(({ file, status }) => [file, STATUS[status]])),
    ...(isWaiting ? ["", "A plugin runs with all your rights. Read it before you run dotpack plugins allow."] : []),
  ];
}
