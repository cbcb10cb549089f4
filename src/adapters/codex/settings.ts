import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = {
  uncarriedKeys: ["approval_policy", "sandbox_mode", "skills.config"],
  uncarriedPlaces: { project: [".codex/rules"], personal: ["~/.codex/rules"] },
};
