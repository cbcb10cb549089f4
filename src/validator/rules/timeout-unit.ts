import { hookEntries } from "../../formats/config-entries.js";
import { type FieldPath, isFields, valueAt } from "../../model/fields.js";
import { readResource } from "../../package/read-resource.js";
import { hookOn } from "../example-files.js";
import type { Finding, Subject, ValidationRule } from "../rule.js";

export const timeoutUnit: ValidationRule = {
  id: "timeout-unit",
  category: "advice",
  kinds: ["hook", "mcp-server"],
  summary: "A hook's or server's timeout looks as if it is in the wrong unit.",
  explanation:
    "Some hosts count seconds and others milliseconds. This flags a round number of 1000 seconds or more, and less than one second.",
  yieldsTo: ["field-type"],
  examples: {
    valid: [hookOn("Stop", { timeout: 30 })],
    invalid: [
      { ".gemini/settings.json": '{ "mcpServers": { "tracker": { "command": "tracker-mcp", "timeout": 30 } } }\n' },
      hookOn("Stop", { timeout: 30000 }),
    ],
  },
  check: (subject) =>
    listTimeouts(subject).flatMap(({ path, written, isMilliseconds }): Finding[] => {
      const host = subject.adapter?.label;
      if (typeof written !== "number" || written <= 0) return [];
      if (isMilliseconds) {
        const message = `${host} counts milliseconds, so it gives up after ${written} ms.`;
        return written < 1000 ? [{ message, hint: `For ${written} seconds, write ${written * 1000}.`, path }] : [];
      }
      // 1800 and 3600 are what someone who counts seconds writes for a long job.
      if (written < 1000 || written % 500 !== 0) return [];
      const message = `${host} counts seconds, so this timeout is ${Math.round(written / 60)} minutes.`;
      return [{ message, hint: `For ${written} milliseconds, write ${Math.ceil(written / 1000)}.`, path }];
    }),
};

function listTimeouts(subject: Subject): { path: FieldPath; written: unknown; isMilliseconds: boolean }[] {
  const { kind, document, fields, vocabulary, adapters } = subject;
  if (kind === "hook") {
    return (vocabulary.timeoutUnit ? hookEntries(document) : []).map(({ at, value }) => {
      const key = isFields(value) && "timeoutSec" in value ? "timeoutSec" : "timeout";
      const isMilliseconds = key === "timeout" && vocabulary.timeoutUnit === "milliseconds";
      return { path: [...at, key], written: valueAt(value, [key]), isMilliseconds };
    });
  }
  const key = vocabulary.reads?.find((name) => name.includes("timeout") && name in fields);
  const server = key !== undefined && subject.violations.length === 0 && readResource(subject, [], "project", adapters);
  if (!key || !server || server.kind !== "mcp-server" || server.timeoutSeconds === undefined) return [];
  // The adapter gives seconds, so a number that it changed was in milliseconds.
  const isMilliseconds = !key.endsWith("_sec") && server.timeoutSeconds !== fields[key];
  return [{ path: [...subject.at, key], written: fields[key], isMilliseconds }];
}
