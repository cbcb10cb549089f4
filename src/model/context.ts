import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { DotpackError } from "./error.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where a call runs. Each defaults to that of the process. */
export interface ContextOptions {
  cwd?: string;
  home?: string;
  env?: Environment;
}

export interface Context {
  cwd: string;
  /** Undefined when the environment names none. */
  home: string | undefined;
  env: Environment;
}

export function resolveContext({ cwd = process.cwd(), env = process.env, home }: ContextOptions): Context {
  // With HOME unset, Node would fall back to the account's home, which the caller did not ask for.
  const found = home ?? (process.platform === "win32" ? homedir() : env.HOME);
  return { cwd: resolve(cwd), home: found ? resolve(found) : undefined, env };
}

export function requireHome({ home }: Context): string {
  if (home) return home;
  throw new DotpackError("usage", "HOME is not set, so there is no home folder to use.", { hint: "Set HOME." });
}

/** Personal state and the cache. */
export const resolveDotpackHome = (context: Context): string =>
  context.env.DOTPACK_HOME ? resolve(context.cwd, context.env.DOTPACK_HOME) : join(requireHome(context), ".dotpack");
