import type { Diagnostic, Severity } from "../../model/diagnostic.js";

export interface CheckFinding {
  check:
    | "config"
    | "lock"
    | "missing"
    | "modified"
    | "unreadable"
    | "added"
    | "stale"
    | "sync"
    | "policy"
    | "unmanaged";
  severity: Severity;
  path: string;
  message: string;
  hint: string;
}

export const finding = (
  check: CheckFinding["check"],
  path: string,
  message: string,
  hint: string,
  severity: Severity = "error",
): CheckFinding => ({
  check,
  severity,
  path,
  message,
  hint,
});

export const fromDiagnostic =
  (check: CheckFinding["check"]) =>
  ({ severity, file, message, hint }: Diagnostic): CheckFinding =>
    finding(check, file, message, hint, severity);
