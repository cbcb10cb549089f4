import type { Target } from "../model/adapter.js";
import { lookUp } from "../model/fields.js";
import { type Loss, loss } from "../model/loss.js";
import type { Hook, HookHandler } from "../model/resource.js";
import { mentionedPaths } from "../package/script-paths.js";
import { isGuardEvent, isToolEvent, toolsCoveredBy } from "./hook-matcher.js";

const exits = (code: number) => new RegExp(`exit(?:Code ?=)?[ (]{0,4}${code}\\b`);
const comparesToolWith = (names: string) => (script: string) =>
  /tool_?name/i.test(script) && new RegExp(`\\b(${names})\\b`).test(script);
const finds = (pattern: RegExp) => (script: string) => pattern.test(script);

/** What a hook's script may rely on. Each host's table lists those that hold there. */
const CONVENTIONS = {
  exit1: { blocks: true, isUsed: finds(exits(1)), fault: "does not block on exit code 1" },
  exit2: { blocks: true, isUsed: finds(exits(2)), fault: "is not known to block on exit code 2" },
  exit3: { blocks: true, isUsed: finds(exits(3)), fault: "does not block on exit code 3" },
  permissionDecision: { blocks: true, isUsed: finds(/permissionDecision/), fault: 'ignores "permissionDecision"' },
  decision: {
    blocks: true,
    isUsed: finds(/\bdecision\\?["']?\s{0,9}[:=]\s{0,9}\\?["']?(block|deny)/),
    fault: 'ignores "decision"',
  },
  permission: {
    blocks: true,
    isUsed: finds(/\bpermission\\?["']?\s{0,9}:\s{0,9}\\?["'](deny|ask)/),
    fault: 'ignores "permission"',
  },
  toolInput: { blocks: false, isUsed: finds(/tool_input/), fault: 'sends no "tool_input"' },
  filePath: { blocks: false, isUsed: finds(/file_path/), fault: 'sends no "file_path" for a change to a file' },
  toolArgs: { blocks: false, isUsed: finds(/toolArgs/), fault: 'sends no "toolArgs"' },
  toolCall: { blocks: false, isUsed: finds(/toolCall/), fault: 'sends no "toolCall"' },
  bashName: { blocks: false, isUsed: comparesToolWith("Bash"), fault: 'does not call its shell "Bash"' },
  writeName: { blocks: false, isUsed: comparesToolWith("Write|Edit"), fault: 'has no tool called "Write" or "Edit"' },
  snakeNames: {
    blocks: false,
    isUsed: comparesToolWith("run_shell_command|write_file"),
    fault: "has other names for its tools",
  },
};

export type Convention = keyof typeof CONVENTIONS;

export interface Protocol {
  label: string;
  /** What holds for a hook that dotpack writes for this host. */
  conventions: readonly Convention[];
  /** What also holds for a hook in the host's own spelling. */
  nativeConventions?: readonly Convention[];
  /** The ways of blocking on an event that has others than the rest. */
  blocksOn?: Readonly<Record<string, readonly Convention[]>>;
  /** Exit code 2 blocks only together with a message. */
  needsReason?: boolean;
  /** Before a tool, output that is not JSON denies the call. */
  deniesOnText?: boolean;
}

/** Marks a script that is read to judge a hook, and is not bundled with it. */
const OUTSIDE = "outside:";

const SCRIPT_IN_PLACE =
  /(?:^|[\s(;&|])(?:(~|\$HOME|\$\{HOME\})\/|\$\{CLAUDE_PROJECT_DIR\}\/|\.\/)?([\w.@+/-]+\.(?:(?:ba)?sh|py|rb|[cm]?[jt]s))\b/g;

/** The hook together with the scripts that it runs where they lie, in the project or the home. It is only to be judged. */
export function withScriptsInPlace(hook: Hook, place: Pick<Target, "scope" | "read">, home: string | undefined): Hook {
  const mentions = hook.handlers.flatMap(({ command = "" }) => [
    ...command.replace(/["']/g, "").matchAll(SCRIPT_IN_PLACE),
  ]);
  const files = mentions.flatMap(([, tilde, written = ""]) => {
    const isHome = tilde || written.startsWith(`${home}/`);
    const path = isHome && !tilde ? written.slice(`${home}/`.length) : written;
    const isReachable = (isHome || place.scope === "project") && !/^\/|\.\./.test(path);
    const text = isReachable ? place.read(isHome ? `~/${path}` : path) : undefined;
    return text ? [{ path: OUTSIDE + path, bytes: Buffer.from(text), executable: false }] : [];
  });
  return { ...hook, files: [...hook.files, ...files] };
}

/** The command and the bundled scripts that it names, and whether it runs anything beyond them. */
export function readScript({ command = "" }: HookHandler, { files }: Hook): { text: string; isWhole: boolean } {
  const paths = mentionedPaths(command).map(({ path }) => path);
  const joinTexts = (some: Hook["files"]) => some.map(({ bytes }) => Buffer.from(bytes).toString()).join("\n");
  const isInPlace = (path: string) =>
    path.startsWith(OUTSIDE) && command.replace(/["']/g, "").includes(path.slice(OUTSIDE.length));
  const named = files.filter(({ path }) => paths.includes(path) || isInPlace(path));
  // A script often leaves its verdict to a module beside it.
  const words = new Set(joinTexts(named).match(/[\w-]+/g));
  const used = files.filter(
    ({ path }) =>
      !path.startsWith(OUTSIDE) &&
      /\.(sh|py|rb|[cm]?[jt]s)$/.test(path) &&
      words.has(/([^/.]*)[^/]*$/.exec(path)?.[1] ?? ""),
  );
  const isInline = /\bexit\b|\becho\b|\bjq\b/.test(command) && paths.length === 0;
  return { text: `${command}\n${joinTexts([...named, ...used])}`, isWhole: named.length > 0 || isInline };
}

/** Whether the script shows a way of blocking. Exit code 1 is also what any failure gives, so it is no sign. */
export const showsVeto = (script: string): boolean =>
  Object.entries(CONVENTIONS).some(([name, { blocks, isUsed }]) => blocks && name !== "exit1" && isUsed(script));

export const usesConvention = (script: string, name: Convention): boolean => CONVENTIONS[name].isUsed(script);

/** What holds on this event for a hook that dotpack writes. */
export const conventionsOn = ({ conventions, blocksOn }: Protocol, event: string): readonly Convention[] =>
  lookUp(blocksOn, event) ?? conventions;

/** Conventions that a hook in some dialect can rely on. The reader records them, since only it knows the dialect. */
export const listConventions = ({ conventions, nativeConventions = [] }: Protocol): Convention[] => [
  ...conventions,
  ...nativeConventions,
];

/**
 * Where the target's payload or way of blocking differs from what the script relies on. It is read as text,
 * never run, so this finds the usual cases and not all. `made` are the conventions that a wrapper makes hold.
 */
export function protocolLosses(
  handler: HookHandler,
  hook: Hook,
  target: Protocol,
  made: readonly Convention[],
): Loss[] {
  const isGuard = isGuardEvent(handler.event);
  const holding = [...conventionsOn(target, handler.event), ...made];
  const { text, isWhole } = readScript(handler, hook);
  const coversWriting = toolsCoveredBy(handler.matcher).some((tool) => tool === "Write" || tool === "Edit");
  // Only a tool event has a tool's payload, or takes a decision about its permission.
  const isRelevant = (name: Convention) =>
    isToolEvent(handler.event)
      ? coversWriting || !["filePath", "writeName"].includes(name)
      : CONVENTIONS[name].blocks && name !== "permissionDecision";
  const lacking = (hook.conventions as Convention[]).filter((name) => !holding.includes(name) && isRelevant(name));
  const relied = lacking.filter((name) => CONVENTIONS[name].isUsed(text) && (isGuard || !CONVENTIONS[name].blocks));
  const faults = (names: Convention[]) => names.map((name) => CONVENTIONS[name].fault).join(", and ");
  const field = `hooks.${handler.event}`;
  if (relied.length > 0) {
    const effect = isGuard ? "this guard would no longer block" : "this hook would not work as written";
    return [loss(isGuard ? "permission" : "behaviour", field, `${target.label} ${faults(relied)}, so ${effect}.`)];
  }
  const differing = lacking.filter(
    (name) => name === "filePath" || (!isWhole && (isGuard || !CONVENTIONS[name].blocks)),
  );
  if (differing.length === 0) return [];
  // A guard on files that cannot be read here almost surely looks at the path.
  const isBlind = isGuard && !isWhole && handler.matcher !== undefined && differing.includes("filePath");
  const message = `${target.label} ${faults(differing)}. Check that the hook does not rely on that.`;
  return [loss(isBlind ? "permission" : "behaviour", field, message)];
}
