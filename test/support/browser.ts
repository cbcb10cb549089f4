import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { openSandbox } from "./scratch.js";

function findChromium(): string {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
  const found = process.env.DOTPACK_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set DOTPACK_CHROMIUM to its path.");
  return found;
}

/** Chromium with a scratch home, and no name that it could look up. The caller closes it. */
export async function startBrowser() {
  const box = openSandbox();
  const browser = await chromium.launch({
    executablePath: findChromium(),
    env: box.env,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  return {
    /** The test fails if the page asks for anything but its own file, opens a dialog or logs a problem. */
    async open(file: string, options: BrowserContextOptions = {}) {
      const page = await browser.newPage({ offline: true, ...options });
      const address = pathToFileURL(file).href;
      const problems: string[] = [];
      page.on("request", (request) => request.url() !== address && problems.push(`asked for ${request.url()}`));
      page.on("console", (message) => problems.push(message.text()));
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("dialog", (dialog) => problems.push(`opened a dialog: ${dialog.message()}`) && dialog.dismiss());
      onTestFinished(async () => {
        await page.close();
        expect(problems).toEqual([]);
      });
      await page.goto(address);
      await page.getByRole("heading", { name: "Fields" }).waitFor();
      return page;
    },
    close: () => browser.close().finally(box.dispose),
  };
}

/** What axe finds wrong with labels, roles and contrast. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(createRequire(import.meta.url)("axe-core").source);
  const { violations } = await page.evaluate("axe.run()");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
