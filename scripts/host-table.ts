// Regenerates the tables of docs/hosts.md from the adapters.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hosts } from "../src/commands/hosts.js";
import { groupBy } from "../src/model/collections.js";
import { KINDS } from "../src/model/kind.js";

export const HOSTS_PAGE = join(import.meta.dirname, "../docs/hosts.md");

const row = (cells: string[]) => `| ${cells.join(" | ")} |`;
const table = (head: string[], rows: string[][]) =>
  [row(head), row(head.map(() => "---")), ...rows.map(row)].join("\n");
const code = (path?: string) => (path ? `\`${path}\`` : "none");

export async function hostsPage(page: string): Promise<string> {
  const every = (await hosts({ cwd: import.meta.dirname, env: {}, all: true })).hosts;
  const all = every.filter(({ skillsOnly }) => !skillsOnly);
  const grid = table(
    ["Host", "Checked against", ...KINDS],
    all.map(({ id, version, kinds }) => [
      code(id),
      version ?? "unverified",
      ...KINDS.map((kind) => kinds[kind].support),
    ]),
  );
  const paths = table(
    ["Host", "Kind", "Project", "Personal"],
    all.flatMap(({ label, kinds }) =>
      KINDS.filter((kind) => kinds[kind].support !== "unsupported").map((kind) => {
        const { mappedTo, paths } = kinds[kind];
        return [
          label,
          kind,
          ...(mappedTo ? [mappedTo, "the same"] : [code(paths.project[0]), code(paths.personal[0])]),
        ];
      }),
    ),
  );
  const byFolders = groupBy(
    every.filter(({ skillsOnly }) => skillsOnly),
    ({ kinds: { skill } }) => `${code(skill.paths.project[0])} | ${code(skill.paths.personal[0])}`,
  );
  const skills = table(
    ["Host", "Project", "Personal"],
    [...byFolders].map(([folders, same]) => [same.map(({ id }) => code(id)).join(", "), folders]),
  );
  return page.replace(
    /(<!-- generated: (grid|paths|skills) -->\n)[\s\S]*?(?=<!-- end -->)/g,
    (_, opening, name) => `${opening}${{ grid, paths, skills }[name]}\n`,
  );
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(HOSTS_PAGE, await hostsPage(readFileSync(HOSTS_PAGE, "utf8")));
