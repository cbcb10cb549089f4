import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutSecrets } from "../../formats/secrets.js";
import { PACKAGE_ROOT } from "../../schema/package-root.js";
import type { PageData } from "./page-data.js";
import { toPageData } from "./page-view.js";
import type { SurveyReport } from "./result.js";

/** Direction overrides and control characters could disguise a name. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * One file that fetches nothing. Surveyed text enters it only as JSON, which the code in `browser/` draws as text.
 * `home` is the folder whose schemas and ADRs the survey used.
 */
export function renderPage(report: SurveyReport, home: string): string {
  const built = (name: string) => readFileSync(join(PACKAGE_ROOT, "dist/report", name), "utf8");
  const script = built("script.js");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<link rel="icon" href="data:,">
<title>dotpack census</title>
<style>${built("style.css")}</style>
</head>
<body>
<noscript>This report needs JavaScript. <code>dotpack survey --json</code> prints the same counts.</noscript>
<div id="report"></div>
<script type="application/json" id="data">${toJson(toPageData(report, home))}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** With every text masked, and no `<` that could end the element. */
function toJson(data: PageData): string {
  const shown = (text: string) => withoutSecrets(text.replaceAll("\r\n", "\n")).replace(UNPRINTABLE, "\ufffd");
  const json = JSON.stringify(data, (_key, value) => (typeof value === "string" ? shown(value) : value));
  return json.replaceAll("<", "\\u003c");
}
