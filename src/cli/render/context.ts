import type { HostContext } from "../../installer/doctor/context.js";
import { groupBy } from "../../model/collections.js";
import { type Line, paint, shortPath, table } from "../terminal.js";

const MOST_COSTLY = 5;

/** A row for each host, and then the costliest resources, each once. */
export function renderContext(hosts: readonly HostContext[]): Line[] {
  if (hosts.every(({ tokens }) => tokens === 0)) return [];
  const rows = hosts.map(({ host, tokens, kinds }) => [
    `  ${host}`,
    String(tokens),
    ...[kinds.memory, kinds.rule, kinds.skill, kinds.agent].map((one) =>
      one.count > 0 ? `${one.tokens} (${one.count})` : "-",
    ),
  ]);
  const costs = hosts
    .flatMap(({ host, costliest }) => costliest.map((one) => ({ ...one, host })))
    .sort((a, b) => b.tokens - a.tokens);
  // Two memory files may have one name, and the copies of anything else are one resource.
  const nameOf = ({ kind, name, path }: (typeof costs)[number]) =>
    `${kind} ${kind === "memory" && path.endsWith(name) ? shortPath(path) : name}`;
  const costliest = [...groupBy(costs, nameOf)]
    .slice(0, MOST_COSTLY)
    .map(([name, same]) => [`  ${name}`, String(same[0]?.tokens)]);
  return [
    paint("bold", "Context in each request, in estimated tokens:"),
    ...table([["  host", "total", "memory", "rules", "skills", "agents"].map((title) => paint("dim", title)), ...rows]),
    paint("bold", "Costliest:"),
    ...table(costliest),
  ];
}
