// The pieces from which each command's options are put together. An option is named as its flag is, in camel case.
import { z } from "zod/v3";
import type { Environment } from "../model/context.js";
import { DotpackError } from "../model/error.js";
import { dotted, isFields } from "../model/fields.js";
import { unknownChoice } from "../model/suggest.js";

const texts = z.array(z.string()).readonly();

export const option = {
  flag: z.boolean().optional(),
  text: z.string().optional(),
  /** A list, or one text with commas, as on the command line. */
  words: z.union([texts, z.string().transform((all): string[] => all.match(/[^,\s](?:[^,]*[^,\s])?/g) ?? [])]),
  /** A list, or one path, which may hold a comma. */
  paths: z.union([texts, z.string().transform((path) => [path])]),
  callback: <Call>() => z.custom<Call>((value) => typeof value === "function", "Expected a function").optional(),
  object: <Value>() => z.custom<Value>(isFields, "Expected an object").optional(),
};

/** Every call takes these. It always returns what `json` would print. */
const COMMON = {
  cwd: option.text,
  home: option.text,
  env: option.object<Environment>(),
  json: option.flag,
  signal: option.object<AbortSignal>(),
};

export const SCOPE = { scope: option.text, global: option.flag };

/** A call asks only through the functions that it is given, and with `yes` it asks nothing. */
export const WRITING = { yes: option.flag, dryRun: option.flag, force: option.flag };

export const CONSENT = { allowLossy: option.flag, allowExec: option.flag };

/** `onFetch` is called before a repository is opened, with its address. */
export const FETCHING = { onFetch: option.callback<(location: string) => void>() };

export const HOSTS = { host: option.words.optional(), hosts: option.words.optional() };

export const KIND_FILTER = { kind: option.words.optional(), kinds: option.words.optional() };

export const defineOptions = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ ...COMMON, ...shape }).strict();

/** Checks a call's options before anything else is done. `host` and `kind` are added to `hosts` and `kinds`. */
export function readOptions<Shape extends z.AnyZodObject>(shape: Shape, given: unknown): z.output<Shape> {
  const { data: options, error } = shape.safeParse(given);
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
  if (issue?.code === "unrecognized_keys") {
    throw new DotpackError("usage", ...unknownChoice("option", issue.keys[0] ?? "", Object.keys(shape.shape)));
  }
  if (!options) {
    const what = issue?.path.length ? `The option "${dotted(issue.path)}" is` : "The options are";
    throw new DotpackError("usage", `${what} not valid: ${issue?.message}.`, {
      hint: "docs/library.md lists the options.",
    });
  }
  for (const one of ["host", "kind"]) {
    if (options[one] && `${one}s` in shape.shape) options[`${one}s`] = [...(options[`${one}s`] ?? []), ...options[one]];
  }
  return options;
}
