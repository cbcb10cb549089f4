import type { ContextOptions } from "../../model/context.js";
import type { ValidationReport } from "../report.js";
import { repositoryPaths } from "./repository-path.js";

const COMMANDS = { error: "error", warning: "warning", info: "notice" } as const;

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);

const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** One GitHub Actions workflow command for each diagnostic. */
export function toAnnotations({ diagnostics }: ValidationReport, options: ContextOptions = {}): string[] {
  const place = repositoryPaths(options);
  return diagnostics.map(({ severity, file, line, column, rule, message, hint }) => {
    const where = `file=${escapeProperty(place(file))},line=${line},col=${column},title=${escapeProperty(`dotpack ${rule}`)}`;
    return `::${COMMANDS[severity]} ${where}::${escapeData(hint ? `${message}\n${hint}` : message)}`;
  });
}
