import { type AddedSources, type AddSourcesOptions, addSources } from "../../commands/survey-add.js";
import { type Line, line, report, shortPath, table } from "../terminal.js";

export const run = async (options: AddSourcesOptions) => report(await addSources(options), options.json, render);

function render({ corpus, isNew, sources, written }: AddedSources): Line[] {
  const rows = sources.map(({ source, path, commit, status }) => [
    status,
    `${source}${path ? `/${path}` : ""}`,
    commit?.slice(0, 7) ?? "a folder, counted as it is",
  ]);
  const isSame = sources.every(({ status }) => status === "unchanged");
  return [
    ...table(rows),
    written
      ? line`${isNew ? "Started" : "Changed"} ${shortPath(corpus)}. \`dotpack survey\` shows what that changes.`
      : isSame
        ? line`${shortPath(corpus)} has them already. \`dotpack survey --update\` moves its pins.`
        : "Nothing was written.",
  ];
}
