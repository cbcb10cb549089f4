import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = {
  disabledSkills: ["skills", "disabled"],
  uncarriedKeys: ["tools.exclude", "tools.core", "tools.allowed", "excludeTools", "coreTools", "agents.overrides"],
  uncarriedPlaces: { project: [".gemini/policies"], personal: ["~/.gemini/policies", "~/.gemini/extensions"] },
};
