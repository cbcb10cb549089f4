import { autocompleteMultiselect, confirm, isCancel, multiselect } from "@clack/prompts";
import { type Dialog, declined } from "../installer/dialog.js";
import { unique } from "../model/collections.js";
import type { ListedResource } from "../package/select.js";
import { renderCommands, renderHeld, renderInstall } from "./render/install.js";
import { fitted, groupResources } from "./render/source-listing.js";
import { type Line, line, print } from "./terminal.js";

// A prompt holds the terminal in raw mode, and must give it back when the process is told to stop.
const stop = new AbortController();
const { signal } = stop;
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stop.abort());

function answered<Value>(answer: Value): Exclude<Value, symbol> {
  if (isCancel(answer)) throw declined();
  return answer as Exclude<Value, symbol>;
}

export async function confirmPlan(plan: readonly Line[], message: string, initialValue = true): Promise<boolean> {
  print(["", ...plan]);
  return answered(await confirm({ message, initialValue, signal }));
}

/** The prompt's frame and its checkbox. */
const MARGIN = 8;

/** A group's heading is a choice too, which stands for all its members. */
async function pickResources<Choice extends ListedResource>(choices: readonly Choice[]): Promise<Choice[]> {
  const rows = groupResources(choices).flatMap(({ title, members }) => [
    { members, label: `${title} (all ${members.length})`, words: title },
    ...members.map((one) => ({
      members: [one],
      label: `  ${one.name} [${one.kind}]  ${one.description}`,
      words: `${title} ${one.kind} ${one.name} ${one.description}`,
    })),
  ]);
  const picked = await autocompleteMultiselect({
    message: "What do you want to install?",
    options: rows.map(({ label }, value) => ({ value, label: line`${fitted(label, MARGIN)}`.text })),
    filter: (search, { value }) => {
      const words = rows[value]?.words.toLowerCase() ?? "";
      const typed = search.toLowerCase().split(" ");
      return typed.every((word) => words.includes(word));
    },
    maxItems: 14,
    required: true,
    signal,
  });
  return unique(answered(picked).flatMap((index) => rows[index]?.members ?? []));
}

export const terminalDialog: Dialog = {
  pickResources,
  async pickHosts(hosts, inUse) {
    const options = hosts.map(({ id, label }) => ({ value: id, label: line`${label}`.text }));
    return answered(await multiselect({ message: "For which hosts?", options, initialValues: [...inUse], signal }));
  },
  allow(need, results) {
    if (need === "exec") return confirmPlan(renderCommands(results), "Let your hosts run these by themselves?", false);
    const widenings = results.flatMap(({ name, host, losses }) =>
      losses
        .filter(({ grade }) => grade === "permission")
        .map(({ grade, message }) => ({ name, host, status: grade, reason: message })),
    );
    return confirmPlan(renderHeld(widenings), "Accept these wider permissions?", false);
  },
  confirm: (plan) => confirmPlan(renderInstall({ ...plan, approvals: [] }), "Go ahead?"),
};
