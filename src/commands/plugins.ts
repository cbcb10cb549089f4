import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { z } from "zod/v3";
import { applyNow } from "../installer/apply/exclusive.js";
import { type ContextOptions, resolveContext, resolveDotpackHome } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { lookUp } from "../model/fields.js";
import { unknownChoice } from "../model/suggest.js";
import { defineOptions, option, readOptions } from "../session/options.js";
import {
  consentPaths,
  consentsFolder,
  findProject,
  type PluginState,
  readConsents,
  readPlugins,
  selfIgnoring,
} from "../session/plugin-consent.js";
import { CONFIG_FILE } from "../session/project-config.js";

const choiceShape = defineOptions({ files: option.paths.optional() });

/** `files` defaults to all of the project's plugins. */
export type PluginChoice = z.input<typeof choiceShape>;

export interface PluginsReport {
  project: string;
  plugins: PluginState[];
}

export function listPlugins(options: ContextOptions = {}): PluginsReport {
  const context = resolveContext(readOptions(defineOptions({}), options));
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

function changeConsents(given: PluginChoice, change: (allowed: Map<string, string>, plugin: PluginState) => void) {
  const options = readOptions(choiceShape, given);
  const context = resolveContext(options);
  const { project, plugins } = listPlugins(context);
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
  const stored = { version: 1, projects: { ...projects, [project]: Object.fromEntries(allowed) } };
  const [place = "", ...former] = consentPaths(context);
  applyNow(resolveDotpackHome(context), [
    selfIgnoring(consentsFolder(context)),
    { place, bytes: Buffer.from(`${JSON.stringify(stored, null, 2)}\n`) },
    ...former.filter((one) => existsSync(one)).map((one) => ({ place: one, bytes: undefined })),
  ]);
  return listPlugins(context);
}
