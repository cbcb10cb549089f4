import { type Proposals, type ProposeOptions, proposeSources } from "../../commands/survey-discover.js";
import { plural } from "../../model/collections.js";
import { type Line, line, paint, report, shortPath, table } from "../terminal.js";

export const run = async (options: ProposeOptions) => report(await proposeSources(options), options.json, render);

const render = ({ kinds, file }: Proposals): Line[] => [
  ...kinds.flatMap(({ kind, matches, incomplete, sources }) => [
    paint("bold", `${kind}: ${plural(sources.length, "proposal")} from ${plural(matches, "match", "matches")}`),
    ...(incomplete ? ["  GitHub's search ran out of time, so there may be more."] : []),
    ...table(sources.map(({ repo, commit, path }) => [`  ${repo}`, commit.slice(0, 7), path])),
  ]),
  "",
  ...(file
    ? [
        line`Try them: dotpack survey --corpus ${shortPath(file)}`,
        "The corpus is unchanged. Read each file and its licence, then copy in the ones you want.",
      ]
    : ["Nothing was found from an owner that the corpus lacks. --query searches for something else."]),
];
