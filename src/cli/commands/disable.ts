import * as commands from "../../commands/disable.js";
import { attended } from "../attended.js";
import { renderInstall, renderProblems } from "../render/install.js";
import { renderWithdrawn } from "../render/withdrawn.js";
import { report } from "../terminal.js";

export const disable = async (options: commands.DisableOptions) =>
  report(await attended(commands.disable, options), options.json, (result) => {
    const lines = [...renderProblems(result), ...renderWithdrawn(result, "Disabled", "disable")];
    return lines.length > 0 ? lines : ["No host has a copy to take away."];
  });

export const enable = async (options: commands.DisableOptions) =>
  report(await attended(commands.enable, options), options.json, (result) => renderInstall(result, "Enabled"));
