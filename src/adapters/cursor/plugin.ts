import type { PluginFormat } from "../../model/plugin-format.js";

export const pluginFormat: PluginFormat = {
  manifests: [".cursor-plugin/plugin.json"],
  marketplaces: [".cursor-plugin/marketplace.json"],
};
