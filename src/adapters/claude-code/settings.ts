import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = {
  privateFile: ".claude/settings.local.json",
  uncarriedKeys: ["permissions", "sandbox", "enabledPlugins"],
};
