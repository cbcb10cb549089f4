/** How one host packages resources: what it calls a plugin or an extension. */
export interface PluginFormat {
  /** The files that make a folder one of its plugins, in the order in which it looks for them. */
  manifests: readonly string[];
  /** The files that list plugins. */
  marketplaces?: readonly string[];
}

export const manifestNamesOf = (format: PluginFormat | undefined): string[] => [
  ...(format?.manifests ?? []),
  ...(format?.marketplaces ?? []),
];
