import { join } from "node:path";
import { type Acceptance, type AcceptOptions, acceptSurvey } from "../../commands/survey-accept.js";

import { renderFindings } from "../render/survey.js";
import { isInteractive, type Line, line, paint, print, report, shortPath } from "../terminal.js";

export async function run({ kind, json, yes, dryRun }: AcceptOptions): Promise<void> {
  let wasShown = false;
  const confirm = async (acceptance: Acceptance) => {
    if (json) return true;
    print(renderDifference(acceptance));
    wasShown = true;
    if (yes || !isInteractive()) return true;
    const prompts = await import("@clack/prompts");
    return (await prompts.confirm({ message: `Write ${acceptance.files.join(", ")}?` })) === true;
  };
  report(await acceptSurvey({ kind, dryRun, confirm }), json, (acceptance) => [
    ...(wasShown ? [] : renderDifference(acceptance)),
    ...renderOutcome(acceptance),
  ]);
}

function renderDifference({ changes, diff, needlessOverrides }: Acceptance): Line[] {
  const coloured = (text: string) => (/^[+-]/.test(text) ? paint(text.startsWith("+") ? "green" : "red", text) : text);
  return [
    ...(diff ? diff.split("\n").map(coloured) : []),
    ...renderFindings("Changes", changes),
    ...renderFindings("Overrides", needlessOverrides),
  ];
}

function renderOutcome({ kind, root, files, written }: Acceptance): Line[] {
  if (files.length === 0) return [`The last survey of ${kind} is already the accepted one.`];
  return [
    ...files.map((file) => line`${written ? "Wrote" : "Would write"} ${shortPath(join(root, file))}`),
    written ? 'Review the drafted ADR, then set its status to "accepted".' : "Nothing was written.",
  ];
}
