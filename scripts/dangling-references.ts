// How many installs of real plugins name something that their package had, and that the installed copy cannot reach.
//   npm run sample:references -- FOLDER…
// Each folder is installed whole for each host in a scratch project, and nothing in it is run. DOTPACK_BIN names another
// build. The references are found as a model or a shell would read them, with none of dotpack's own code.
// Hooks and servers are programs, which reading cannot judge, so they are not counted.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { BIN, openSandbox } from "../test/support/scratch.js";

const HOSTS = ["claude-code", "gemini-cli", "codex"];
const PROSE_KINDS = ["skill", "agent", "command", "rule", "memory"];
const MANIFESTS = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json"];

const LINK = /\]\(<?([^)\s<>]+)>?(?:\s+"[^"]*")?\)|^\s*\[[^\]]+\]:\s+(\S+)/gm;
/** A word with a slash in it, which may start with a variable. A quote may close after the variable. */
const PATH =
  /(?<![\w/.:~$}-])(?:\$\{\w+(?::-[^}]*)?\}"?|\$\w+"?|\$\(git rev-parse[^)]*\)"?|~|[\w.-]+)(?:\/[\w.@+-]+)+/g;
const VARIABLE = /^\$(?:\{(\w+)(?::-([^}]*))?\}|(\w+)|\(git rev-parse[^)]*\))"?\/(.*)/;
const ROOT_VARIABLE = /^((CLAUDE|CODEX|COPILOT|CURSOR)_)?PLUGIN_ROOT$|^extensionPath$/;
const MENTION = /(?<![\w:-])([a-z][\w-]*):([a-z][\w-]*(?::[a-z][\w-]*)*)/g;
const PLUGIN_TOOL = /mcp__plugin_[\w-]+?__[\w*-]*/g;

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() === true;
const exists = (path: string) => existsSync(path);
const isInside = (folder: string, path: string) => !relative(folder, path).startsWith("..");

function readJson(path: string) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [String(value)];

/** What a model is shown of a file, frontmatter included. Of a memory file, only the block that is marked with `id`. */
function textOf(path: string, id: string): string {
  const text = readFileSync(path, "utf8");
  if (path.endsWith(".toml")) return textsIn(parseToml(text)).join("\n");
  const lines = text.split("\n");
  const isMarker = (line: string) => line.startsWith("<!--") && line.split(" ").includes(id);
  return lines.some(isMarker) ? lines.slice(lines.findIndex(isMarker), lines.findLastIndex(isMarker)).join("\n") : text;
}

/** The folder of the plugin that a source file is in, or the repository's. */
function pluginAround(path: string, source: string): string {
  const folder = dirname(path);
  const isPlugin = MANIFESTS.some((name) => exists(join(folder, name)));
  return isPlugin || folder.length <= source.length ? folder : pluginAround(folder, source);
}

/** Every `plugin:name` and `mcp__plugin_…__` that Claude Code would offer for these plugins, with its short name. */
function namesIn(source: string) {
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).map((path) => join(source, path));
  const listed = (readJson(join(source, ".claude-plugin/marketplace.json"))?.plugins ?? [])
    .filter((one) => typeof one.source === "string")
    .map((one) => [one.name, resolve(source, one.source)]);
  const described = files
    .filter((path) => path.endsWith("/.claude-plugin/plugin.json"))
    .map((path) => [readJson(path)?.name, dirname(dirname(path))]);
  const [resources, servers] = [new Map<string, string>(), new Map<string, string>()];
  for (const [plugin, folder] of [...listed, ...described]) {
    for (const path of files.filter((one) => one.startsWith(`${folder}/`))) {
      const [, skill, other] =
        /^skills\/([^/]+)\/SKILL\.md$|^(?:agents|commands)\/(.+)\.md$/.exec(relative(folder, path)) ?? [];
      // A skill is installed under the name in its frontmatter, which may not be its folder's.
      const own = skill && /^name:\s*["']?([\w-]+)["']?\s*$/m.exec(readFileSync(path, "utf8"))?.[1];
      if (skill ?? other) resources.set(`${plugin}:${(skill ?? other).replaceAll("/", ":")}`, own ?? skill ?? other);
    }
    const config = readJson(join(folder, ".mcp.json")) ?? {};
    const inline = readJson(join(folder, MANIFESTS[0]))?.mcpServers;
    const keys = Object.keys({ ...(config.mcpServers ?? config), ...(typeof inline === "object" && inline) });
    for (const key of keys) servers.set(`mcp__plugin_${plugin}_${key.replace(/[^\w-]/g, "_")}__`, key);
  }
  return { resources, servers };
}

interface Place {
  /** The file that holds the text. */
  file: string;
  text: string;
  /** The skill's folder, where the resource is a skill. */
  skill?: string;
  /** The plugin's root, which only the source has. */
  plugin?: string;
  project: string;
  home?: string;
  fillsSkillFolder: boolean;
}

/** Where a reader at `place` could take a path to lead. */
function targets(word: string, isLink: boolean, place: Place): string[] {
  const [isVariable, braced, fallback, bare, rest] = VARIABLE.exec(word) ?? [];
  const below = (bases: (string | false | undefined)[], path: string) =>
    bases.flatMap((base) => (base ? resolve(base, path) : []));
  if (isVariable) {
    const name = braced ?? bare;
    const base =
      name === undefined
        ? place.project
        : ROOT_VARIABLE.test(name)
          ? place.plugin
          : name === "CLAUDE_SKILL_DIR"
            ? place.fillsSkillFolder && place.skill
            : name === "HOME"
              ? place.home
              : /_PROJECT_DIR$/.test(name) && place.project;
    return below([base || (fallback && resolve(place.project, fallback))], rest);
  }
  if (word.startsWith("~/")) return below([place.home], word.slice(2));
  if (isLink) return below([place.file.endsWith(".toml") && place.skill, dirname(place.file)], word);
  return below([dirname(place.file), place.skill, place.plugin, place.project], word);
}

function pathsIn(text: string) {
  const links = [...text.matchAll(LINK)]
    .map((match) => (match[1] ?? match[2]).replace(/[#?].*/, "").replaceAll("%20", " "))
    .filter((word) => word && !/^([a-z]+:|\/)/i.test(word));
  const words = [...text.replace(LINK, "]").matchAll(PATH)].map(([word]) => word.replace(/(?<=\w)\.+$/, ""));
  return [...links.map((word) => ({ word, isLink: true })), ...words.map((word) => ({ word, isLink: false }))];
}

/** Files that any project has. A text that names one with no variable means the user's, not the package's. */
const USERS_OWN =
  /(^|\/)(README|CLAUDE|AGENTS|GEMINI|CHANGELOG|CONTRIBUTING)\.md$|(^|\/)(package|settings(\.local)?|plugin|marketplace|hooks)\.json$|^(\.\/)?\.github\//;

/** The paths in a copy that lead nowhere, though they led to something of the package in the original. */
function danglingPaths(copy: Place, original: Place, source: string): string[] {
  const written = new Set(pathsIn(original.text).map(({ word }) => word));
  const meant = (word: string, isLink: boolean) => {
    // A bare path may as well be the user's, so it counts only if it is a file of this very plugin.
    const isLoose = !isLink && !/^(\$|\.\.\/)/.test(word);
    if (isLoose && USERS_OWN.test(word)) return [];
    return targets(word, isLink, original).filter(
      (path) => isInside((isLoose && original.plugin) || source, path) && (isLoose ? isFile : exists)(path),
    );
  };
  const lost = [...written].flatMap((word) => meant(word, false)).map((path) => basename(path));
  return pathsIn(copy.text)
    .filter(({ word, isLink }) => {
      if (targets(word, isLink, copy).some(exists)) return false;
      // A path that the install wrote is dangling if it stands for one that the package had.
      return meant(word, isLink).length > 0 || (!written.has(word) && lost.includes(basename(word)));
    })
    .map(({ word }) => word);
}

/** A plugin's name for a thing dangles if it is left as it was, or if the thing was not installed. */
function danglingNames(copy: Place, original: Place, names: ReturnType<typeof namesIn>, installs): string[] {
  const plain = (name: string) => name.toLowerCase().replace(/[^a-z\d]+/g, "-");
  const namedIn = (text: string) => [
    ...[...text.matchAll(MENTION)].map(([word]) => ({ word, short: names.resources.get(word) })),
    ...[...text.matchAll(PLUGIN_TOOL)].map(([word]) => ({
      word,
      short: [...names.servers].find(([start]) => word.startsWith(start))?.[1],
    })),
  ];
  const isInstalled = (short: string) => installs.some(({ name }) => `-${plain(name)}`.endsWith(`-${plain(short)}`));
  const isCalled = (word: string) => installs.some(({ name }) => name.replaceAll("/", ":") === word);
  return [
    ...namedIn(copy.text).filter(({ word, short }) => short && !isCalled(word)),
    ...namedIn(original.text).filter(({ short }) => short && !isInstalled(short)),
  ].map(({ word }) => word);
}

/** The installs of one repository for one host, each with what dangles and whether dotpack said so. */
function measure(source: string, host: string) {
  const box = openSandbox();
  try {
    const options = { cwd: box.project, env: box.env, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
    execFileSync("git", ["init", "--quiet"], options);
    const args = ["install", source, "--all", "--allow-exec", "--host", host, "--json"];
    const { stdout, stderr } = spawnSync(process.execPath, [resolve(process.env.DOTPACK_BIN ?? BIN), ...args], options);
    const { results, diagnostics = [] } = stdout ? JSON.parse(stdout) : { results: undefined };
    if (!results) throw new Error(`${source} was not installed for ${host}: ${stdout}${stderr}`);
    const packages = readJson(join(box.project, "dotpack.lock"))?.packages ?? [];
    const records = Object.assign({}, ...packages.map(({ resources }) => resources));
    const installs = results.filter(({ status }) => status === "installed");
    const names = namesIn(source);

    const inProse = ({ kind }) => PROSE_KINDS.includes(kind);
    const rows = installs.filter(inProse).map(({ kind, name, paths, losses }) => {
      const id = `${kind}:${name}`;
      const main = join(source, records[id].path);
      const entry = paths
        .filter((path) => basename(path) === "SKILL.md" && !path.includes("/dotpack/"))
        .sort((a, b) => a.length - b.length);
      const own = entry.find((path) => basename(dirname(path)) === name.replaceAll("/", "-")) ?? entry[0];
      // A skill that became a command names the folder of its files, as a host does for a skill.
      const beside = paths.map((path) => /.*\/dotpack\/skills\/[^/]+/.exec(path)?.[0]).find(Boolean);
      const isTold = beside && textOf(paths[0], id).includes(relative(box.project, beside));
      const skill = isTold ? beside : own && dirname(own);
      const origin = kind === "skill" ? dirname(main) : undefined;
      const prose = paths.filter((path) => /\.(md|toml)$/.test(path) && isFile(path));
      const dangling = prose.flatMap((file) => {
        const inSkill = origin && skill && isInside(skill, file) && join(origin, relative(skill, file));
        const original = inSkill || (originalOf(file, pluginAround(main, source)) ?? main);
        const copy = {
          file,
          text: textOf(file, id),
          skill,
          project: box.project,
          home: box.home,
          fillsSkillFolder: host === "claude-code",
        };
        const plugin = pluginAround(main, source);
        const text = isFile(original) ? textOf(original, id) : "";
        const was = { file: original, text, skill: origin, plugin, project: source, fillsSkillFolder: true };
        return [...danglingPaths(copy, was, source), ...danglingNames(copy, was, names, installs)];
      });
      const about = diagnostics.filter((one) =>
        JSON.stringify(one).includes(origin ? `${relative(source, origin)}/` : records[id].path),
      );
      const said = [...losses, ...about].map(({ message, hint = "" }) => `${message} ${hint}`).join("\n");
      const unique = [...new Set<string>(dangling)];
      // Only a message that names a dangling reference, its file or its variable reports it.
      const isNamed = (word: string) =>
        [basename(word), /^\$\{?(\w+)/.exec(word)?.[1]].some((part) => part && said.includes(part));
      return { id, dangling: unique, isReported: unique.some(isNamed) };
    });
    return { rows, refused: results.filter(inProse).length - rows.length };
  } finally {
    box.dispose();
  }
}

/** The package's file that a brought-along copy is of: the longest end of its path that the plugin has. */
function originalOf(file: string, plugin: string): string | undefined {
  const parts = file.split("/");
  return parts
    .slice(0, -1)
    .map((_, index) => join(plugin, ...parts.slice(index)))
    .find(isFile);
}

const sources = process.argv.slice(2).map((folder) => resolve(folder));
if (sources.length === 0) throw new Error("Name one or more folders that hold plugins.");
const lines: [string, ...number[]][] = [];
for (const source of sources) {
  const runs = HOSTS.map((host) => ({ host, ...measure(source, host) }));
  const rows = runs.flatMap(({ host, rows }) => rows.map((row) => ({ host, ...row })));
  const misses = rows.filter(({ dangling }) => dangling.length > 0);
  for (const { host, id, dangling, isReported } of misses) {
    const more = dangling.length > 3 ? ` and ${dangling.length - 3} more` : "";
    console.log(
      `${basename(source)} ${host} ${id} (${isReported ? "reported" : "silent"}): ${dangling.slice(0, 3).join(", ")}${more}`,
    );
  }
  const refused = runs.reduce((sum, run) => sum + run.refused, 0);
  lines.push([
    basename(source),
    rows.length,
    refused,
    misses.length,
    misses.filter(({ isReported }) => isReported).length,
  ]);
}
const totals = [1, 2, 3, 4].map((column) => lines.reduce((sum, line) => sum + Number(line[column]), 0));
const head = ["Repository", "Installs", "Not installed", "With a dangling reference", "Of those, reported"];
console.log();
for (const line of [head, head.map(() => "---"), ...lines, ["All", ...totals]]) console.log(`| ${line.join(" | ")} |`);
console.log(`\n${((100 * totals[2]) / totals[0]).toFixed(1)}% of installs have a dangling reference.`);
