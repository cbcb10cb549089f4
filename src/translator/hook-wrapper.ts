import { shellWord } from "../formats/shell.js";
import { isTrue, textOf } from "../model/fields.js";
import { type Loss, loss, lossIf } from "../model/loss.js";
import type { Hook, HookHandler } from "../model/resource.js";
import { isGuardEvent, isToolEvent, matchesAll } from "./hook-matcher.js";
import { type Convention, conventionsOn, type Protocol, readScript, usesConvention } from "./hook-protocol.js";

/** What a script around a hook's command does for it, because the new host does not. */
export interface Wrapper {
  /** A failure, a timeout or an answer that is not JSON blocks. It has this many seconds. */
  failsClosedAfter?: number;
  /** Every refusal becomes exit code 2 with a message. */
  blocks: boolean;
  /** The field of the tool's input that the script reads at the top of the payload. */
  lifted?: "command" | "file_path";
  /** The hook runs only for a shell command that holds one of these words. */
  only?: string;
}

const DEFAULT_SECONDS = 60;

/** The host's own timeout lets the call through, so it must come after the wrapper's. */
export const SPARE_SECONDS = 5;

interface Wrapping {
  wrapper?: Wrapper;
  made: Convention[];
  losses: Loss[];
}

export function planWrapper(handler: HookHandler, hook: Hook, target: Protocol): Wrapping {
  const { event, authored, ext, timeoutSeconds = DEFAULT_SECONDS } = handler;
  const { text, isWhole } = readScript(handler, hook);
  const holding = conventionsOn(target, event);
  const isGuard = isGuardEvent(event);
  const canBlock = isGuard && holding.includes("exit2");
  const failsClosed = isTrue(ext.failClosed);
  const answersOtherwise =
    hook.conventions.includes("permission") &&
    !holding.includes("permission") &&
    (!isWhole || usesConvention(text, "permission") || /\bcontinue\W{1,9}false/i.test(text));
  const blocks = canBlock && (failsClosed || answersOtherwise);
  const { losses, ...input } = planInput(handler, isWhole ? text : undefined, target);

  const field = `hooks.${authored.event}`;
  const open = `${target.label} cannot block on this event when a hook fails, so "failClosed" is gone.`;
  const asks = `${target.label} cannot ask the user for this guard, so it blocks where it would have asked.`;
  const failsClosedAfter = blocks && failsClosed ? timeoutSeconds : undefined;
  return {
    wrapper: blocks || input.lifted ? { blocks, failsClosedAfter, ...input } : undefined,
    made: blocks ? ["permission"] : [],
    losses: [
      ...losses,
      ...lossIf(failsClosed && !blocks, isGuard ? "permission" : "behaviour", `${field}.failClosed`, open),
      ...lossIf(blocks && /\bpermission\W{1,9}ask/.test(text), "behaviour", field, asks),
    ],
  };
}

/** An event for one tool has that tool's input at the top of its payload, and tries its matcher on that input. */
function planInput(
  { event, matcher, authored }: HookHandler,
  script: string | undefined,
  { label, conventions }: Protocol,
) {
  const losses: Loss[] = [];
  if (!isToolEvent(event) || /tool|permission/i.test(authored.event)) return { losses };
  const field = `hooks.${authored.event}`;
  const written = textOf(authored.handler.matcher);
  const only = matcher === "Bash" && /^[\w |-]+$/.test(written ?? "") ? written : undefined;
  if (!matchesAll(written) && !only && !matcher?.split("|").includes(written ?? ""))
    losses.push(
      loss(
        "permission",
        `${field}.matcher`,
        `${label} cannot apply "${written}", so the hook would run on every call.`,
      ),
    );
  const reads = (names: string) => new RegExp(`[."'](${names})\\b`).test(script ?? "");
  const [own, others] =
    matcher === "Bash" ? (["command", "output"] as const) : (["file_path", "content|edits"] as const);
  const isOfServer = matcher?.startsWith("mcp");
  if (isOfServer ? reads("tool_name") : reads(others) || (own === "file_path" && !conventions.includes("filePath"))) {
    const message = `${label} sends another payload than ${authored.event} has, so this hook would not work as written.`;
    losses.push(loss(isGuardEvent(event) ? "permission" : "behaviour", field, message));
  }
  const isRead =
    (script === undefined && (isGuardEvent(event) || own === "file_path")) ||
    only !== undefined ||
    new RegExp(`\\b${own}\\b`).test(script ?? "");
  return { losses, only, lifted: !isOfServer && isRead ? own : undefined };
}

const WITH_REASON = "|| { [ $? = 2 ] || exit 1; echo 'A guard blocked this.' >&2; exit 2; }";

/** What must follow a guard's command, so that the host does not misread what it prints, or that it prints nothing. */
export function findEnding(
  handler: HookHandler,
  hook: Hook,
  { needsReason, deniesOnText }: Protocol,
): string | undefined {
  if (!isGuardEvent(handler.event)) return undefined;
  const { text } = readScript(handler, hook);
  if (needsReason && usesConvention(text, "exit2") && !/>&2|stderr|console\.error/i.test(text)) return WITH_REASON;
  const printsText = /\b(echo|printf?|console\.log)\b(?!.*(>|stderr|\|))/.test(text);
  const answers = /decision|permission|hookSpecificOutput|\bcontinue\W{1,9}false/i.test(text);
  return deniesOnText && isToolEvent(handler.event) && printsText && !answers ? ">&2" : undefined;
}

/** A bash script that runs the command as `wrapper` says. */
export function wrapperScript(command: string, { failsClosedAfter: seconds, blocks, lifted, only }: Wrapper): string {
  const lift = String.raw`field=$(grep -oE '"${lifted}" *: *"(\\.|[^"\\])*"' <<<"$input" | head -n 1)
[ -z "$field" ] || input="{$field,${"${input#*\\{}"}"`;
  const run = `folder=$(mktemp -d) || exit 2
trap 'rm -rf "$folder"' EXIT
block() { { echo "$1"; cat "$folder/out" "$folder/err"; } >&2; exit 2; }
set -m
(hook) <<<"$input" >"$folder/out" 2>"$folder/err" &
job=$!`;
  const timer = `(sleep ${seconds}; kill -9 -- "-$job") >/dev/null 2>&1 &
timer=$!`;
  const failClosed = String.raw`kill -- "-$timer" 2>/dev/null
[ "$status" = 0 ] || [ "$status" = 2 ] || block "A guard failed, so the call is blocked."
[ "$status" = 2 ] || tr -d ' \t\r\n' <"$folder/out" | cat - <(echo) | grep -qE '^(\{.*\})?$' || block "A guard gave no valid answer."`;
  const answer = `refusal='"permission" *: *"(deny|ask)"|"continue" *: *false'
if [ "$status" = 2 ] || grep -qE "$refusal" "$folder/out"; then block "A guard blocked this."; fi
cat "$folder/out"; cat "$folder/err" >&2
exit "$status"`;
  const steps = [
    `# Runs a hook as the host that it was written for would.\nhook() {\n${command}\n}\ninput=$(cat)`,
    lifted && lift,
    only && `grep -qE -e ${shellWord(only)} <<<"\${field#*:}" || exit 0`,
    ...(blocks
      ? [run, seconds && timer, 'set +m\nwait "$job" 2>/dev/null\nstatus=$?', seconds && failClosed, answer]
      : ['hook <<<"$input"']),
  ];
  return steps.filter(Boolean).join("\n");
}
