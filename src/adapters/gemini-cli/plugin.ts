import type { PluginFormat } from "../../model/plugin-format.js";

export const pluginFormat: PluginFormat = {
  manifests: ["gemini-extension.json"],
};
