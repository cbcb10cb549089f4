import { isUtf8 } from "node:buffer";
import { type TranslatedFile, type TranslateOptions, translate } from "../../commands/translate.js";
import { formatOf } from "../../formats/read-document.js";
import { isSecretValue, withoutSecrets, withSecretsHidden } from "../../formats/secrets.js";
import type { Resource } from "../../model/resource.js";
import { resourceToJson } from "../../model/resource-json.js";

import { interruptibly } from "../attended.js";
import { renderInstall, renderProblems } from "../render/install.js";
import { type Line, paint, print, printAside, printJson } from "../terminal.js";

const textOf = ({ bytes }: TranslatedFile): string | undefined =>
  isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined;

export async function run(flags: TranslateOptions): Promise<void> {
  const result = await interruptibly(translate, flags);
  const shown = result.files.map(withoutItsSecrets);
  const [only, second] = shown;
  if (flags.json) {
    const files = shown.map((file) => ({ path: file.path, executable: file.executable, text: textOf(file) }));
    const isConfig = ({ kind }: Resource) => kind === "hook" || kind === "mcp-server";
    const resources = result.resources.map((one) =>
      isConfig(one) ? withSecretsHidden(resourceToJson({ ...one, original: "" })) : resourceToJson(one),
    );
    printJson({ ...result, resources, files });
  } else if (flags.out !== undefined) print(renderInstall(result, "Wrote"));
  else {
    printAside(renderProblems(result));
    const isMasked = shown.some(({ bytes }, index) => Buffer.compare(bytes, result.files[index]?.bytes ?? bytes) !== 0);
    if (isMasked) printAside(["What looks like a secret is printed as <secret>. --out DIR writes the real values."]);
    // One file into a pipe is the file itself, so that `> out.md` works.
    if (only && !second && !process.stdout.isTTY) process.stdout.write(only.bytes);
    else print(shown.flatMap(renderFile));
  }
  if (!result.ok) process.exitCode = 1;
}

const renderFile = (file: TranslatedFile): Line[] => [
  paint("bold", `==> ${file.path}`),
  textOf(file)?.replaceAll("\r\n", "\n") ?? `(${file.bytes.length} bytes, binary)`,
];

/** A secret in a config is never printed. With --out the file gets it. */
function withoutItsSecrets(file: TranslatedFile): TranslatedFile {
  const text = textOf(file);
  if (text === undefined || formatOf(file.path) === "markdown" || /\/(skills|commands|agents)\//.test(file.path))
    return file;
  const hidden = text.replace(
    /([\w-]{1,100})"? ?[:=] "((?:[^"\\\n]|\\.){1,5000})"/g,
    (pair, name: string, value: string) =>
      isSecretValue(name, value) ? pair.replace(`"${value}"`, '"<secret>"') : pair,
  );
  return { ...file, bytes: Buffer.from(withoutSecrets(hidden)) };
}
