/** One word for a POSIX shell, taken literally. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Literal text for use between double quotes. */
export const forDoubleQuotes = (text: string): string => text.replace(/[\\"$`]/g, "\\$&");

/** One word in which `${NAME}` and `${NAME:-default}` are expanded, and nothing else is. */
export function shellWordWithVariables(word: string): string {
  const pieces = word.split(/(\$\{\w+(?::-[^{}]*)?\})/);
  if (pieces.length === 1) return shellWord(word);
  const withLiteralDefault = (reference: string) =>
    reference.replace(/(?<=:-).*(?=\}$)/s, (text) => (/[$`"'\\~]/.test(text) ? `"${forDoubleQuotes(text)}"` : text));
  return `"${pieces.map((piece, index) => (index % 2 === 1 ? withLiteralDefault : forDoubleQuotes)(piece)).join("")}"`;
}

/**
 * Replaces matches in a command line with an expression written for double quotes, and quotes it as its place
 * needs, so that a path with spaces stays one word.
 */
export function substitute(command: string, pattern: RegExp, expressionFor: (match: string) => string): string {
  let quote = "";
  // Within `$(…)` quoting starts afresh.
  const outer: string[] = [];
  let scanned = 0;
  return command.replace(new RegExp(pattern.source, "g"), (match: string, ...rest: unknown[]) => {
    const offset = rest.find((value) => typeof value === "number") as number;
    for (; scanned < offset; scanned++) {
      const character = command[scanned];
      if (character === "\\" && quote !== "'") scanned++;
      else if (character === "(" && (quote === "" || (quote === '"' && command[scanned - 1] === "$"))) {
        outer.push(quote);
        quote = "";
      } else if (character === ")" && !quote) quote = outer.pop() ?? "";
      else if (character === quote) quote = "";
      else if (!quote && (character === '"' || character === "'")) quote = character;
    }
    const expression = expressionFor(match);
    return quote === '"' ? expression : `${quote}"${expression}"${quote}`;
  });
}
