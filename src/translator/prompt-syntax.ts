import { findImports } from "../formats/imports.js";
import { unique } from "../model/collections.js";
import { type Loss, loss } from "../model/loss.js";
import type { PromptPiece } from "../model/resource.js";

/** How one host spells the placeholders in a command's prompt. What is absent, the host cannot do. */
export interface PromptSyntax {
  arguments?: string;
  /** The number that the host gives to the first argument, as in `$0` or `$1`. */
  firstPosition?: number;
  shell?: "backticks" | "braces";
  file?: "mention" | "braces";
  /** Within a shell command, it quotes the arguments for the shell. */
  escapesArguments?: boolean;
  /** It runs a prompt's shell commands without asking. */
  runsUnasked?: boolean;
  /** A position that was not given becomes empty, and so does a price such as `$20`. */
  blanksPositions?: boolean;
}

/** The spelling that most published prompts use. A host without placeholders shows it to the model as text. */
export const COMMON_SYNTAX: PromptSyntax = {
  arguments: "$ARGUMENTS",
  firstPosition: 0,
  shell: "backticks",
  file: "mention",
};

interface Match {
  start: number;
  end: number;
  piece: PromptPiece;
}

const matches = (text: string, pattern: RegExp, toPiece: (match: string[]) => PromptPiece | undefined): Match[] =>
  [...text.matchAll(pattern)].flatMap((match) => {
    const piece = toPiece(match);
    return piece ? [{ start: match.index, end: match.index + match[0].length, piece }] : [];
  });

/** `!{…}` or `@{…}`, whose braces may nest. */
function braced(text: string, trigger: string, toPiece: (inner: string) => PromptPiece): Match[] {
  const found: Match[] = [];
  for (let start = text.indexOf(trigger); start !== -1; ) {
    let end = start + trigger.length;
    let depth = 1;
    for (; end < text.length && depth > 0; end++) depth += text[end] === "{" ? 1 : text[end] === "}" ? -1 : 0;
    if (depth > 0) break;
    found.push({ start, end, piece: toPiece(text.slice(start + trigger.length, end - 1).trim()) });
    start = text.indexOf(trigger, end);
  }
  return found;
}

function argumentMatches(text: string, syntax: PromptSyntax, names: readonly string[]): Match[] {
  if (syntax.arguments === undefined) return [];
  if (syntax.firstPosition === undefined) return matches(text, /\{\{args\}\}/g, () => ({ type: "arguments" }));
  const first = syntax.firstPosition;
  const placeholder = /\$(?:ARGUMENTS\[(\d+)\]|(\d)(?!\w|[.,]\d)|([A-Za-z_]\w*))/g;
  return matches(text, placeholder, ([, indexed, digit, word = ""]) => {
    if (word === "ARGUMENTS") return { type: "arguments" };
    const index = indexed ? Number(indexed) : digit ? Number(digit) - first : names.indexOf(word);
    return index >= 0 ? { type: "position", index } : undefined;
  });
}

/** `names` are the command's named arguments, in order. */
export function parsePrompt(text: string, syntax: PromptSyntax, names: readonly string[] = []): PromptPiece[] {
  const shell = (inner: string): PromptPiece => ({
    type: "shell",
    ...(syntax.escapesArguments && inner.includes(syntax.arguments ?? "") && { escapesArguments: true }),
    command: parsePrompt(inner, { ...syntax, shell: undefined, file: undefined }, names),
  });
  const file = (path: string): PromptPiece => ({ type: "file", path });
  const mentions =
    syntax.file === "mention" ? findImports(text).filter(({ path }) => /^\.\.?\/|\.[a-z]\w*$/i.test(path)) : [];
  const all = [
    ...(syntax.shell === "backticks"
      ? matches(text, /(?<!\S)!`([^`]{1,4000})`/g, ([, inner = ""]) => shell(inner))
      : []),
    ...(syntax.shell === "braces" ? braced(text, "!{", shell) : []),
    ...(syntax.file === "braces" ? braced(text, "@{", file) : []),
    ...mentions
      .filter(({ path }) => !path.includes("$"))
      .map(({ start, end, path }) => ({ start, end, piece: file(path) })),
    ...argumentMatches(text, syntax, names),
  ];
  const pieces: PromptPiece[] = [];
  let done = 0;
  for (const { start, end, piece } of all.sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    if (start > done) pieces.push({ type: "text", text: text.slice(done, start) });
    pieces.push(piece);
    done = end;
  }
  return done < text.length ? [...pieces, { type: "text", text: text.slice(done) }] : pieces;
}

const flattened = (pieces: readonly PromptPiece[]): PromptPiece[] =>
  pieces.flatMap((piece) => (piece.type === "shell" ? [piece, ...piece.command] : [piece]));

/** The prompt in a host's spelling. Text that the host would take for a placeholder is kept from being one. */
export function renderPrompt(pieces: readonly PromptPiece[], syntax: PromptSyntax, label: string) {
  const notes = new Set<string>();
  const positions = unique(flattened(pieces).flatMap((piece) => (piece.type === "position" ? piece.index : [])));
  const lacks = (what: string, spelled: string) => {
    notes.add(`${label} does not fill in ${what}: the model sees the placeholder as text.`);
    return spelled;
  };
  const position = (index: number): string => {
    if (syntax.firstPosition !== undefined) return `$${index + syntax.firstPosition}`;
    if (!syntax.arguments) return lacks("arguments", `$${index}`);
    notes.add(`${label} has no positional arguments, so the model is given them all.`);
    return positions.length === 1 && index === 0 ? syntax.arguments : `<argument ${index + 1}>`;
  };
  const shell = (inner: readonly PromptPiece[]): string => {
    const command = inner.map((piece) => (piece.type === "text" ? piece.text : spell(piece))).join("");
    if (!syntax.shell) return lacks("the output of commands", `!\`${command}\``);
    const fits = syntax.shell === "braces" ? isBalanced(command) : !command.includes("`");
    if (!fits || command.includes("<argument ")) {
      notes.add(`A shell command cannot be written for ${label}, so the model is asked to run it.`);
      return asText(`(run: ${command})`, syntax, notes);
    }
    if (syntax.runsUnasked) notes.add(`${label} runs the prompt's shell commands without asking.`);
    return syntax.shell === "braces" ? `!{${command}}` : `!\`${command}\``;
  };
  const spell = (piece: PromptPiece): string => {
    if (piece.type === "text") return asText(piece.text, syntax, notes);
    if (piece.type === "arguments") return syntax.arguments ?? lacks("arguments", "$ARGUMENTS");
    if (piece.type === "position") return position(piece.index);
    if (piece.type === "shell") {
      if (piece.escapesArguments && syntax.shell && !syntax.escapesArguments)
        notes.add(`${label} puts the arguments into a shell command as they are typed, without quoting them.`);
      return shell(piece.command);
    }
    if (!syntax.file) return lacks("files", `@${piece.path}`);
    return syntax.file === "braces" ? `@{${piece.path}}` : `@${piece.path}`;
  };
  const spelled: string[] = [];
  for (const piece of pieces) {
    const needsGap =
      piece.type === "shell" ? syntax.shell === "backticks" : piece.type === "file" && syntax.file === "mention";
    spelled.push((needsGap && /\S/.test(spelled.at(-1)?.at(-1) ?? "") ? " " : "") + spell(piece));
  }
  const losses: Loss[] = [...notes].map((message) => loss("behaviour", "body", message));
  return { text: spelled.join(""), losses };
}

function isBalanced(command: string): boolean {
  let depth = 0;
  for (const character of command) {
    depth += character === "{" ? 1 : character === "}" ? -1 : 0;
    if (depth < 0) return false;
  }
  return depth === 0;
}

function asText(text: string, syntax: PromptSyntax, notes: Set<string>): string {
  const backticks = syntax.runsUnasked ? /!(?=`)/g : /(?<!\S)!(?=`)/g;
  const trigger = syntax.shell === "braces" ? /[!@](?=\{)|\{\{(?=args\}\})/g : syntax.shell && backticks;
  const escaped = trigger ? text.replace(trigger, "$& ") : text;
  if (escaped !== text) notes.add("A space was put into text that the host would have taken for a placeholder.");
  if (syntax.blanksPositions && /\$\d/.test(text))
    notes.add("The host takes text such as $20 for an argument, and blanks it.");
  else if (syntax.firstPosition !== undefined && argumentMatches(text, syntax, []).length > 0)
    notes.add("The host takes text such as $1 for an argument, and fills it in.");
  return escaped;
}
