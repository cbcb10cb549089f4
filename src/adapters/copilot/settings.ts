import type { HostSettings } from "../../model/host-settings.js";

export const hostSettings: HostSettings = { uncarriedKeys: [], uncarriedPlaces: { project: [".github/chatmodes"] } };
