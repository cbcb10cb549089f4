import type { PluginFormat } from "../../model/plugin-format.js";

export const pluginFormat: PluginFormat = {
  manifests: [".claude-plugin/plugin.json"],
  marketplaces: [".claude-plugin/marketplace.json"],
};
