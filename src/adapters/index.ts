import type { Adapter } from "../model/adapter.js";
import { unique } from "../model/collections.js";
import { DotpackError } from "../model/error.js";
import { unknownChoice } from "../model/suggest.js";
import { antigravity } from "./antigravity.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { geminiCli } from "./gemini-cli.js";
import { opencode } from "./opencode.js";

/** A file that nothing marks as another host's is taken to be written for the first. */
export const BUILT_IN_ADAPTERS: readonly Adapter[] = [
  claudeCode,
  geminiCli,
  codex,
  opencode,
  copilot,
  cursor,
  antigravity,
];

/** The folder that several hosts, and other installers, have in common. */
export const SHARED_FOLDER = ".agents";

/** A name that stands for several hosts. Its `markers` show that they are in use. */
export const HOST_GROUPS = [
  {
    id: "agents-cli",
    aliases: ["agents"],
    members: [geminiCli.id, codex.id],
    markers: { project: [SHARED_FOLDER], personal: [`~/${SHARED_FOLDER}`] },
  },
];

/** For when no host's folder exists. */
export const DEFAULT_HOSTS = [claudeCode.id, geminiCli.id, codex.id];

/** Resolves names, aliases and groups. The result is in the order of `adapters`. */
export function resolveHosts(names: readonly string[], adapters: readonly Adapter[]): Adapter[] {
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
