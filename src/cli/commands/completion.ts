import type { Command, Option } from "commander";
import { BUILT_IN_ADAPTERS, HOST_GROUPS } from "../../adapters/index.js";
import { DotpackError } from "../../model/error.js";
import { lookUp } from "../../model/fields.js";
import { KINDS } from "../../model/kind.js";
import { SCOPES } from "../../model/scope.js";
import { unknownChoice } from "../../model/suggest.js";
import { type JsonOption, report } from "../terminal.js";

const HOSTS = [...BUILT_IN_ADAPTERS, ...HOST_GROUPS].map(({ id }) => id);

/** By the name of an option's or a command's argument. */
const VALUES: Record<string, readonly string[]> = {
  host: HOSTS,
  kind: KINDS,
  scope: SCOPES,
  shell: ["bash", "zsh", "fish"],
};

const valuesFor = (name = ""): readonly string[] => lookUp(VALUES, name.replace(/s$/, "")) ?? [];

const listValues = (option: Option): readonly string[] =>
  option.argChoices ?? valuesFor(/<(\w+)/.exec(option.flags)?.[1]);

const listNames = (command: Command): string[] => [command.name(), ...command.aliases()];

const listOptions = (command: Command): Option[] => [command, ...command.commands].flatMap(({ options }) => options);

const wordsAfter = (command: Command): string[] => [
  ...command.commands.map((inner) => inner.name()),
  ...valuesFor(command.registeredArguments[0]?.name()),
];

/** Each script is made from the commands' own declarations, so it cannot fall behind them. */
function bash({ commands }: Command): string {
  const cases = commands.flatMap((command) => {
    const pattern = (ends: string[]) => listNames(command).flatMap((name) => ends.map((end) => `${name}:${end}`));
    const options = listOptions(command);
    const flags = options.map(({ long }) => long).join(" ");
    const valueCase = (option: Option) =>
      `    ${pattern([option.long ?? [], option.short ?? []].flat()).join("|")}) words="${listValues(option).join(" ")}" ;;`;
    return [
      ...options.filter(({ required }) => required).map(valueCase),
      `    ${pattern(["*"]).join("|")}) [[ $word == -* ]] && words="${flags} --help" || words="${wordsAfter(command).join(" ")}" ;;`,
    ];
  });
  return `_dotpack() {
  local word=\${COMP_WORDS[COMP_CWORD]} words=""
  if ((COMP_CWORD == 1)); then words="${commands.map((command) => command.name()).join(" ")}"; else case "\${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD-1]}" in
${cases.join("\n")}
  esac; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _dotpack dotpack`;
}

function fish({ commands }: Command): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = commands.flatMap((command) => {
    const within = `complete -c dotpack -n '__fish_seen_subcommand_from ${listNames(command).join(" ")}'`;
    const taking = (option: Option) =>
      listValues(option).length > 0 ? ` -x -a '${listValues(option).join(" ")}'` : option.required ? " -r" : "";
    return [
      `complete -c dotpack -f -n __fish_use_subcommand -a ${command.name()} -d ${quoted(command.description())}`,
      ...(wordsAfter(command).length > 0 ? [`${within} -a '${wordsAfter(command).join(" ")}'`] : []),
      ...listOptions(command).map((one) => `${within} -l ${one.name()}${taking(one)} -d ${quoted(one.description)}`),
    ];
  });
  return lines.join("\n");
}

const SCRIPTS: Record<string, (program: Command) => string> = {
  bash,
  zsh: (program) =>
    `autoload -U +X compinit bashcompinit && { (( $+functions[compdef] )) || compinit; } && bashcompinit\n${bash(program)}`,
  fish,
};

export function run(program: Command, shell: string, flags: JsonOption): void {
  const scriptFor = lookUp(SCRIPTS, shell);
  if (!scriptFor) throw new DotpackError("usage", ...unknownChoice("shell", shell, Object.keys(SCRIPTS)));
  report({ shell, script: scriptFor(program) }, flags.json, ({ script }) => [script]);
}
