// The user's answers to a plugin's settings. They are an input of what is installed, as the source is.
import { sortedByKey } from "../../model/collections.js";
import { lookUp } from "../../model/fields.js";
import { shortHash } from "../../model/hash.js";
import { CONFIG_FILE } from "../../session/project-config.js";
import type { Session } from "../../session/session.js";
import type { Pin } from "../lock/lockfile.js";
import { describePatchDrift } from "./patches.js";

/** Undefined where `dotpack.yaml` has no answer for any of these plugins. */
export function digestAnswers({ scopeConfig }: Session, plugins: readonly string[] = []): string | undefined {
  const answers = plugins
    .toSorted()
    .flatMap((name) => Object.entries(sortedByKey(lookUp(scopeConfig.settings, name) ?? {})));
  return answers.length > 0 ? shortHash(JSON.stringify(answers)) : undefined;
}

/** What the project itself has changed of a resource's inputs since they were locked: its settings or its patch. */
export const describeOwnDrift = (session: Session, pin: Pin): string | undefined =>
  digestAnswers(session, pin.plugins) === pin.settings
    ? describePatchDrift(session, pin)
    : `locked with other settings than ${CONFIG_FILE} has.`;
