import type { HostSettings } from "../../model/host-settings.js";
import { HOME } from "./names.js";

export const hostSettings: HostSettings = {
  uncarriedKeys: ["permission", "tools", "agent", "command", "instructions", "plugin"],
  uncarriedPlaces: {
    project: [".opencode/plugins", ".opencode/tools"],
    personal: [`${HOME}/plugins`, `${HOME}/tools`],
  },
};
