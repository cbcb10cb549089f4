import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = { uncarriedKeys: [] };
