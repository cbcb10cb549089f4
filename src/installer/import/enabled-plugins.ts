import { z } from "zod/v3";
import { claudeCode } from "../../adapters/claude-code/index.js";
import { readOwnFile } from "../../formats/own-file.js";
import { findLayout, relocate } from "../../model/adapter.js";
import { isFields, lookUp, textOf, valueAt } from "../../model/fields.js";
import { hostScopeOf, type InstallRoot, locate } from "../../session/install-root.js";
import type { DeclaredPackage } from "../../session/project-config.js";
import { folderOf } from "../../sources/file-tree.js";
import { type Declaration, declare, localSource, remoteSource, undeclarable } from "./declaration.js";

const table = z.record(z.unknown());
const settingsShape = z.object({ enabledPlugins: table.nullish(), extraKnownMarketplaces: table.nullish() });

/** Claude Code knows this marketplace without being told. */
const BUILT_IN = {
  "claude-plugins-official": { source: { source: "github", repo: "anthropics/claude-plugins-official" } },
};

/** The shared settings of Claude Code, which hold its hooks too. */
export const pluginSettingsOf = (installRoot: InstallRoot): string =>
  relocate(
    claudeCode,
    findLayout(claudeCode, "hook")?.places[hostScopeOf(installRoot)][0] ?? "",
    installRoot.context.env,
  );

/** The plugins that Claude Code loads by itself. They are declared for the other `hosts` alone. */
export function readEnabledPlugins(installRoot: InstallRoot, hosts: readonly string[]): Declaration[] {
  const file = pluginSettingsOf(installRoot);
  const read = <Shape extends z.ZodTypeAny>(path: string, shape: Shape) =>
    readOwnFile(locate(installRoot, path) ?? "", {
      ...{ syntax: "json", version: Number.POSITIVE_INFINITY },
      ...{ shape, hint: "Mend the file." },
    });
  const settings = read(file, settingsShape);
  const enabled = Object.entries(settings?.enabledPlugins ?? {}).filter(([, isOn]) => isOn);
  // The marketplaces that one person added stay out of a project's file.
  const isHome = installRoot.scope === "personal" && enabled.length > 0;
  const added = isHome ? read(`${folderOf(file)}/plugins/known_marketplaces.json`, table) : undefined;
  const marketplaces = { ...BUILT_IN, ...added, ...settings?.extraKnownMarketplaces };
  const others = hosts.filter((id) => id !== claudeCode.id);
  return enabled.map(([id]) =>
    declare(file, id, () => {
      const [, plugin, marketplace = ""] = /^(.+)@([^@]+)$/.exec(id) ?? [];
      const source = valueAt(lookUp(marketplaces, marketplace), ["source"]);
      if (!isFields(source)) throw undeclarable("extraKnownMarketplaces does not say where its marketplace is.");
      if (others.length === 0)
        throw undeclarable(`${claudeCode.label} loads it by itself, and there is no other host.`);
      return { ...toEntry(installRoot, source), only: [`plugin:${plugin}`], hosts: others };
    }),
  );
}

function toEntry(installRoot: InstallRoot, source: Record<string, unknown>): DeclaredPackage {
  const [type, repo, url, ref, path] = [source.source, source.repo, source.url, source.ref, source.path].map(textOf);
  // `path` may name the marketplace's own file.
  const folder = path?.replace(/(^|\/)(\.[\w-]+\/)?marketplace\.json$/, "");
  const address = type === "github" ? repo : type === "git" ? url : undefined;
  if (address) return remoteSource(address, ref, folder || undefined);
  if ((type === "directory" || type === "file") && folder !== undefined) return localSource(installRoot, folder);
  throw undeclarable(`Its marketplace is of the type "${type}", which dotpack does not fetch.`);
}
