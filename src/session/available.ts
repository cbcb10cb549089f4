import { BUILT_IN_ADAPTERS } from "../adapters/index.js";
import type { Adapter } from "../model/adapter.js";
import type { Context } from "../model/context.js";
import type { Diagnostic } from "../model/diagnostic.js";
import { type LoadedPlugin, loadPlugins, type PluginOptions, pluginWarning } from "./plugin-loader.js";

export interface AvailableAdapters {
  adapters: readonly Adapter[];
  plugins: LoadedPlugin[];
  /** A warning for each plugin that is not allowed or is broken. More are added if one fails while it is used. */
  diagnostics: Diagnostic[];
}

/** The adapters that a call in this place may use: the built-in ones, then those of the project's plugins. */
export async function availableAdapters(context: Context, options: PluginOptions = {}): Promise<AvailableAdapters> {
  const { plugins, diagnostics } = await loadPlugins(context, options, () => import("./plugin-kit.js"));
  const adapters = [...BUILT_IN_ADAPTERS];
  for (const { file, adapters: offered } of plugins) {
    for (const adapter of offered) {
      const { admit } = await import("./plugin-adapter.js");
      adapters.push(...admit(adapter, adapters, (message) => diagnostics.push(pluginWarning(file, message))));
    }
  }
  return { adapters, plugins, diagnostics };
}
