import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeFrontmatter } from "../formats/frontmatter.js";
import { type ContextOptions, resolveContext } from "../model/context.js";
import { DotpackError, messageOf } from "../model/error.js";
import { type Kind, parseKind } from "../model/kind.js";
import { MAX_NAME_LENGTH, slugify } from "../model/name.js";

export interface ScaffoldOptions extends ContextOptions {
  kind: string;
  name: string;
  /** The package's folder. Defaults to the working folder. */
  folder?: string;
  description?: string;
  /** The headings that the survey found commonest for a kind, in order. */
  sections?(kind: Kind): readonly string[];
  dryRun?: boolean;
  /** Replaces a file that exists. */
  force?: boolean;
}

export interface ScaffoldReport {
  kind: Kind;
  name: string;
  /** The resource's file, as the user would name it. */
  file: string;
  text: string;
  dryRun: boolean;
}

interface Starter {
  name: string;
  description: string;
  body: string;
}

const MOST_SECTIONS = 5;

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** The layout of a plugin, which discovery and the installer both understand. */
const TEMPLATES: Record<Kind, (draft: Starter) => [path: string, text: string]> = {
  skill: ({ name, description, body }) => [`skills/${name}/SKILL.md`, writeFrontmatter({ name, description }, body)],
  agent: ({ name, description, body }) => [`agents/${name}.md`, writeFrontmatter({ name, description }, body)],
  command: ({ name, description, body }) => [
    `commands/${name}.md`,
    writeFrontmatter({ description }, `${body}\nThe user's request: $ARGUMENTS\n`),
  ],
  memory: ({ body }) => ["AGENTS.md", body.trimStart()],
  rule: ({ name, description, body }) => [
    `rules/${name}.md`,
    writeFrontmatter({ description, paths: ["src/**"] }, body),
  ],
  hook: ({ name, description }) => {
    const handler = { type: "command", command: `echo ${name} ran`, timeout: 30 };
    return [
      "hooks/hooks.json",
      json({ description, hooks: { PostToolUse: [{ matcher: "Write|Edit", hooks: [handler] }] } }),
    ];
  },
  "mcp-server": ({ name }) => [
    ".mcp.json",
    json({ mcpServers: { [name]: { type: "http", url: "http://localhost:3000/mcp" } } }),
  ],
};

/** The survey tells which sections are common, and not their order: what introduces goes first, and asides last. */
const placeOf = (label: string): number =>
  /overview|role|purpose|when to use/.test(label) ? -1 : /mistakes|references|contributing/.test(label) ? 1 : 0;

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Writes the start of a resource, which passes `validate --strict`. */
export function scaffold(options: ScaffoldOptions): ScaffoldReport {
  const { name, folder = ".", dryRun = false } = options;
  const kind = parseKind(options.kind);
  const slug = slugify(name);
  if (!slug || slug !== name) {
    const hint = `Use up to ${MAX_NAME_LENGTH} lower-case letters, digits and single hyphens${slug && `, as in ${slug}`}.`;
    throw new DotpackError("usage", `"${name}" cannot be the name of a ${kind}.`, { hint });
  }
  const description = options.description?.trim() || `Say what ${name} does, and when it should be used.`;
  const sections = (options.sections?.(kind) ?? []).slice(0, MOST_SECTIONS).sort((a, b) => placeOf(a) - placeOf(b));
  const parts =
    sections.length > 0
      ? sections.map((label) => `## ${capitalised(label)}\n\nWrite this section, or remove it.`)
      : ["Write the instructions here."];
  const body = `\n# ${capitalised(name.replaceAll("-", " "))}\n\n${parts.join("\n\n")}\n`;
  const [path, text] = TEMPLATES[kind]({ name, description, body });
  const file = join(folder, path);
  const place = resolve(resolveContext(options).cwd, file);
  if (existsSync(place) && !options.force) {
    throw new DotpackError("conflict", `${file} already exists.`, {
      hint: "Edit it, or name another folder with --dir. --force replaces it.",
    });
  }
  if (!dryRun) write(place, text);
  return { kind, name, file, text, dryRun };
}

function write(place: string, text: string): void {
  try {
    mkdirSync(dirname(place), { recursive: true });
    writeFileSync(place, text);
  } catch (cause) {
    throw new DotpackError("write-failed", `Cannot write ${place}: ${messageOf(cause)}`, {
      hint: "Check that you may write there.",
      cause,
    });
  }
}
