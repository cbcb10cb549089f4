import type { Adapter, KindSupport } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import type { Kind } from "../model/kind.js";
import { unknownChoice } from "../model/suggest.js";
import { antigravity } from "./antigravity.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { geminiCli } from "./gemini-cli.js";
import { opencode } from "./opencode.js";

export const BUILT_IN_ADAPTERS: readonly Adapter[] = [
  claudeCode,
  geminiCli,
  codex,
  opencode,
  copilot,
  cursor,
  antigravity,
];

/** The dialect of a file that nothing marks as another host's. */
export const DEFAULT_DIALECT = claudeCode.id;

/** A name that stands for several hosts. Its `markers` show that they are in use. */
export const HOST_GROUPS = [
  {
    id: "agents-cli",
    aliases: ["agents"],
    members: [geminiCli.id, codex.id],
    markers: { project: [".agents"], personal: ["~/.agents"] },
  },
];

/** For when no host's folder exists. */
export const DEFAULT_HOSTS = [claudeCode.id, geminiCli.id, codex.id];

/** Resolves names, aliases and groups. The result is in the order of `adapters`. */
export function resolveHosts(names: readonly string[], adapters = BUILT_IN_ADAPTERS): Adapter[] {
  const ids = names.flatMap((typed) => {
    const isNamed = ({ id, aliases = [] }: Pick<Adapter, "id" | "aliases">) =>
      [id, ...aliases].includes(typed.toLowerCase());
    const found = HOST_GROUPS.find(isNamed)?.members ?? adapters.find(isNamed)?.id;
    if (found) return found;
    const known = unique([...adapters, ...HOST_GROUPS].map(({ id }) => id));
    throw new DotpackError("usage", ...unknownChoice("host", typed, known));
  });
  return adapters.filter(({ id }) => ids.includes(id));
}

export const supportOf = <K extends Kind>(adapter: Adapter | undefined, kind: K): KindSupport<K> | undefined =>
  adapter?.kinds[kind];

/** Applies the host's home overrides to a `~/` path. */
export function relocate(adapter: Adapter, path: string, env: Readonly<Record<string, string | undefined>>): string {
  const override = adapter.homeOverrides?.find(
    ({ variable, from }) => env[variable] && (path === from || path.startsWith(`${from}/`)),
  );
  if (!override) return path;
  return `$${override.variable}${override.to ? `/${override.to}` : ""}${path.slice(override.from.length)}`;
}
