import type { Severity } from "../../model/diagnostic.js";

export interface DoctorFinding {
  check:
    | "missing"
    | "modified"
    | "unreadable"
    | "not-loaded"
    | "script"
    | "reference"
    | "secret"
    | "shadowed"
    | "read-twice"
    | "gate"
    | "variable"
    | "unknown-host";
  severity: Severity;
  message: string;
  hint: string;
  hosts: string[];
  /** The resources that it is about. */
  names: string[];
  paths: string[];
}
