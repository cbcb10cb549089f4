export { type ConvertOptions, type ConvertReport, convert } from "../commands/convert.js";
export { type InitOptions, type InitReport, init } from "../commands/init.js";
export { type SyncOptions, type SyncReport, sync } from "../commands/sync.js";
export type { TargetResult, TargetState } from "./target-files.js";
