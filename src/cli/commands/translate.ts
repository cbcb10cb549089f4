import { isUtf8 } from "node:buffer";
import { type TranslatedFile, type TranslateOptions, translate } from "../../commands/translate.js";
import { resourceToJson } from "../../model/resource-json.js";
import { interruptibly } from "../attended.js";
import { renderInstall, renderProblems } from "../render/install.js";
import { type Line, paint, print, printAside, printJson, verbatim } from "../terminal.js";

const textOf = ({ bytes }: TranslatedFile): string | undefined =>
  isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined;

/** A preview holds no secret: one that could not become a reference was refused. So its files are printed whole. */
export async function run(flags: TranslateOptions): Promise<void> {
  const { files, resources, ...result } = await interruptibly(translate, flags);
  const [only, second] = files;
  if (flags.json) {
    printJson(result, {
      resources: resources.map(resourceToJson),
      files: files.map((file) => ({ path: file.path, executable: file.executable, text: textOf(file) })),
    });
  } else if (flags.out !== undefined) print(renderInstall(result, "Wrote"));
  else {
    printAside(renderProblems(result));
    // One file into a pipe is the file itself, so that `> out.md` works.
    if (only && !second && !process.stdout.isTTY) process.stdout.write(only.bytes);
    else print(files.flatMap(renderFile));
  }
  if (!result.ok) process.exitCode = 1;
}

const renderFile = (file: TranslatedFile): Line[] => [
  paint("bold", `==> ${file.path}`),
  verbatim(textOf(file)?.replaceAll("\r\n", "\n") ?? `(${file.bytes.length} bytes, binary)`),
];
