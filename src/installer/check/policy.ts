import { commandFor } from "../../session/install-root.js";
import { CONFIG_FILE } from "../../session/project-config.js";
import type { Session } from "../../session/session.js";
import type { Declarations } from "../declared/declarations.js";
import { refuseDeclared } from "../declared/open-declared.js";
import { viaOf } from "../lock/lockfile.js";
import type { ScopeState } from "../lock/scope-state.js";
import { findDenied } from "../policy/find-denied.js";
import { findUnmanaged } from "../policy/find-unmanaged.js";
import { refuseLocked } from "../policy/sources.js";
import { type CheckFinding, finding } from "./finding.js";

/** What breaks the policy, and the hand-made resources, which fail a check only in that way. */
export async function checkPolicy(
  session: Session,
  state: ScopeState,
  declarations: Declarations,
): Promise<CheckFinding[]> {
  const sources = declarations.all.flatMap((one) => {
    const refusal = refuseDeclared(session, one);
    if (refusal) return finding("policy", CONFIG_FILE, refusal, `Run: ${commandFor(session, `remove ${one.label}`)}`);
    const refused = declarations.membersOf(one).find(({ source }) => refuseLocked(session, source));
    if (!refused) return [];
    const plugin = viaOf(refused.source)?.plugin;
    const hint = plugin
      ? `Run: ${commandFor(session, `remove plugin:${plugin}`)}`
      : `Run ${commandFor(session, `update ${one.label} --to TAG`)}. If its ref is a tag already, ${commandFor(session, "install")} records that.`;
    const label = plugin ? `The plugin ${plugin} of ${one.label}` : one.label;
    return finding("policy", CONFIG_FILE, `${label}: ${refuseLocked(session, refused.source)}`, hint);
  });
  const denied = await findDenied(session, state);
  const unmanaged = (await findUnmanaged(session, state)).filter(
    (one) => !denied.some(({ path, name }) => path === one.path && name === one.name),
  );
  return [
    ...sources,
    ...denied.map(({ kind, name, path, message }) =>
      finding("policy", path, `The ${kind} "${name}" in ${path}: ${message}`, "Remove it."),
    ),
    ...unmanaged.map(({ kind, name, path }) =>
      finding(
        "unmanaged",
        path,
        `The ${kind} "${name}" in ${path} is hand-made.`,
        "It is neither locked nor synced.",
        "info",
      ),
    ),
  ];
}
