import { mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod/v3";
import { readOwnFile } from "../formats/own-file.js";
import { type Context, type ContextOptions, resolveContext, resolveDotpackHome } from "../model/context.js";
import { DotpackError, messageOf } from "../model/error.js";
import { lookUp } from "../model/fields.js";
import { sha256 } from "../model/hash.js";
import { unknownChoice } from "../model/suggest.js";
import { findProjectRoot } from "../sources/project-root.js";
import { CONFIG_FILE, readProjectConfig } from "./project-config.js";

export interface PluginState {
  /** As dotpack.yaml names it. */
  file: string;
  /** `changed`: other content was allowed under this name. */
  status: "allowed" | "not-allowed" | "changed" | "missing";
  sha256?: string;
}

export interface PluginsReport {
  project: string;
  plugins: PluginState[];
}

export interface PluginChoice extends ContextOptions {
  /** Defaults to all of the project's plugins. */
  files?: readonly string[];
}

/** By the project's real path, then by the plugin's name: the hash of the content that may run. */
const consentShape = z.object({ version: z.literal(1), projects: z.record(z.record(z.string())) });

const consentPath = (context: Context): string => join(resolveDotpackHome(context), "allowed-plugins.json");

function readConsents(context: Context): z.output<typeof consentShape>["projects"] {
  if (!context.home && !context.env.DOTPACK_HOME) return {};
  const format = {
    syntax: "json",
    version: 1,
    shape: consentShape,
    hint: "Delete it, and allow the plugins again.",
  } as const;
  return readOwnFile(consentPath(context), format)?.projects ?? {};
}

const findProject = (context: Context): string => realpathSync(findProjectRoot(context.cwd));

/** The project's plugins, with the very bytes that were hashed. None of them is run. */
export function readPlugins(context: Context): (PluginState & { bytes?: Buffer })[] {
  const project = findProject(context);
  const allowed = lookUp(readConsents(context), project);
  return [...new Set(readProjectConfig(project).plugins)].map((file) => {
    const bytes = regularFileAt(resolve(project, file));
    if (!bytes) return { file, status: "missing" };
    const [now, then] = [sha256(bytes), lookUp(allowed, file)];
    return { file, bytes, sha256: now, status: now === then ? "allowed" : then ? "changed" : "not-allowed" };
  });
}

/** A package could name a device or a pipe, which a read would never finish. */
function regularFileAt(path: string): Buffer | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export function listPlugins(options: ContextOptions = {}): PluginsReport {
  const context = resolveContext(options);
  return { project: findProject(context), plugins: readPlugins(context).map(({ bytes: _, ...state }) => state) };
}

/** Lets plugins run in this project, for as long as their content stays the same. */
export function allowPlugins(options: PluginChoice = {}): PluginsReport {
  return changeConsents(options, (allowed, { file, sha256: hash }) => {
    if (!hash)
      throw new DotpackError("not-found", `The plugin ${file} is not a readable file.`, {
        hint: `Check ${CONFIG_FILE}.`,
      });
    allowed.set(file, hash);
  });
}

export const revokePlugins = (options: PluginChoice = {}): PluginsReport =>
  changeConsents(options, (allowed, { file }) => allowed.delete(file));

function changeConsents(options: PluginChoice, change: (allowed: Map<string, string>, plugin: PluginState) => void) {
  const context = resolveContext(options);
  const { project, plugins } = listPlugins(options);
  if (plugins.length === 0) {
    throw new DotpackError("not-found", "This project names no plugins.", {
      hint: `List them under "plugins" in ${CONFIG_FILE}.`,
    });
  }
  const names = plugins.map(({ file }) => file);
  const chosen = options.files?.map((typed) => {
    const plugin = plugins.find(({ file }) => file === typed || resolve(project, file) === resolve(context.cwd, typed));
    if (!plugin) throw new DotpackError("not-found", ...unknownChoice("plugin", typed, names));
    return plugin;
  });
  const projects = readConsents(context);
  const allowed = new Map(Object.entries(lookUp(projects, project) ?? {}).filter(([file]) => names.includes(file)));
  for (const plugin of chosen?.length ? chosen : plugins) change(allowed, plugin);
  writeConsents(consentPath(context), { ...projects, [project]: Object.fromEntries(allowed) });
  return listPlugins(options);
}

function writeConsents(file: string, projects: object): void {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, `${JSON.stringify({ version: 1, projects }, null, 2)}\n`);
    renameSync(draft, file);
  } catch (cause) {
    const hint = "Check that you may write there, or set DOTPACK_HOME.";
    throw new DotpackError("write-failed", `Cannot write ${file}: ${messageOf(cause)}`, { hint, cause });
  }
}
