import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { COMMANDS_PAGE, commandsPage } from "../scripts/command-reference.js";
import { HOSTS_PAGE, hostsPage } from "../scripts/host-table.js";
import { createProgram } from "../src/cli/program.js";
import { PAGES, read } from "./support/manual.js";
import { ROOT, sandbox } from "./support/sandbox.js";

it("every link in the manual leads to a file", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, to]) => join(dirname(page), to)),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

it("the generated tables are current", async () => {
  const [commands, hosts] = [COMMANDS_PAGE, HOSTS_PAGE].map((page) => readFileSync(page, "utf8"));
  expect([commandsPage(commands), await hostsPage(hosts)]).toEqual([commands, hosts]);
});

it("every --help has an example", () => {
  const withInner = (command) => [command, ...command.commands.flatMap(withInner)];
  const lacking = withInner(createProgram()).filter((command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/Examples?:\n {2}.*dotpack /.test(help);
  });
  expect(lacking.map((command) => command.name())).toEqual([]);
});

it("the README's excerpt is what the command prints", () => {
  const [, command, output] = /^```console\n\$ dotpack (.*)\n([^`]*)```/m.exec(read("README.md"));
  const box = sandbox();
  cpSync(join(ROOT, "examples/release-kit"), join(box.project, "pack"), { recursive: true });
  expect(box.run(command.split(" ")).stdout).toBe(output);
});
