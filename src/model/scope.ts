import { DotpackError } from "./error.js";
import { unknownChoice } from "./suggest.js";

export const SCOPES = ["project", "personal", "workspace"] as const;
export type Scope = (typeof SCOPES)[number];

/** To a host, a workspace is a project. */
export type HostScope = "project" | "personal";

export type ByScope<Value> = Record<HostScope, Value>;

export function parseScope(typed: string): Scope {
  const scope = typed === "user" ? "personal" : SCOPES.find((known) => known === typed);
  if (!scope) throw new DotpackError("usage", ...unknownChoice("scope", typed, SCOPES));
  return scope;
}
