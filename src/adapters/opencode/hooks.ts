import type { Adapter } from "../../model/adapter.js";

export const hookKinds: Adapter["kinds"] = {};
