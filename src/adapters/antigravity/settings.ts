import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = {
  files: { personal: ["~/.gemini/antigravity-cli/settings.json"] },
  understood: ["permissions.allow"],
  restricting: ["permissions"],
  uncarriedKeys: ["permissions.allow"],
};
