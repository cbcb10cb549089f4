import { join, resolve } from "node:path";
import { type Context, requireHome, resolveDotpackHome } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import type { FieldSpecs } from "../model/field-spec.js";
import { listAncestors } from "../model/paths.js";
import type { HostScope } from "../model/scope.js";
import { SCOPES, type Scope } from "../model/scope.js";
import { findProjectRoot } from "../sources/project-root.js";
import { readConfigFile } from "./config-file.js";
import { CONFIG_FILE } from "./project-config.js";

/** One scope on one machine. */
export interface InstallRoot {
  scope: Scope;
  /** What the hosts' folders are under: the project, the workspace or the home. */
  root: string;
  /** Where `dotpack.lock` and `dotpack.yaml` are. */
  stateFolder: string;
  context: Context;
  /** Set for the scope that a run writes to. */
  fieldSpecs?: FieldSpecs;
}

export function resolveScope(context: Context, scope: Scope): InstallRoot {
  if (scope === "personal")
    return { scope, root: requireHome(context), stateFolder: resolveDotpackHome(context), context };
  const root = scope === "project" ? findProjectRoot(context.cwd) : requireWorkspace(context);
  return { scope, root, stateFolder: root, context };
}

/** The other scopes that a host started here would read as well. */
export function listOtherRoots({ scope, context }: InstallRoot): InstallRoot[] {
  const exists = { project: true, personal: context.home, workspace: findWorkspace(context) };
  return SCOPES.filter((other) => other !== scope && exists[other]).map((other) => resolveScope(context, other));
}

const findWorkspace = ({ cwd, env }: Context) =>
  listAncestors(cwd).find((folder) => readConfigFile(folder, env).config.workspace);

function requireWorkspace(context: Context): string {
  const root = findWorkspace(context);
  if (root) return root;
  throw new DotpackError("not-found", `No folder at or above ${context.cwd} is a workspace.`, {
    hint: `Put "workspace: true" in a ${CONFIG_FILE} at the workspace's root.`,
  });
}

/** The place on this machine for an output's path. Undefined when the path starts with a variable that is not set. */
export function locate({ root, context }: InstallRoot, path: string): string | undefined {
  const [first = "", ...rest] = path.split("/");
  if (first === "~") return join(root, ...rest);
  if (!first.startsWith("$")) return join(root, path);
  const folder = context.env[first.slice(1)];
  return folder ? resolve(context.cwd, folder, ...rest) : undefined;
}

const SCOPE_FLAGS = { project: "", personal: " -g", workspace: " --scope workspace" };

/** A command for a hint, which acts on this scope when it is typed as shown. */
export const commandFor = ({ scope }: Pick<InstallRoot, "scope">, words: string): string =>
  `dotpack ${words}${SCOPE_FLAGS[scope]}`;

/** To a host, a workspace is a project. */
export const hostScopeOf = ({ scope }: InstallRoot): HostScope => (scope === "personal" ? "personal" : "project");
